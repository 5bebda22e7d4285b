#include "rigid_glue/module.h"

#include <map>
#include <utility>
#include <variant>

#include "base/errors.h"
#include "rigid_glue/bound_world.h"
#include "rigid_glue/terms.h"

namespace lusine::rigid_glue {
namespace {

using AnyWorld = std::variant<BoundWorld<2>, BoundWorld<3>>;

class RigidModule : public native::Module {
 public:
  explicit RigidModule(native::Host host) : host_(std::move(host)) {}

  void call(const ir::Native& site, ir::State& state) override {
    native::Call call(host_, site, state);
    AnyWorld*& bound = sites_[&site];
    if (bound == nullptr) {
      const std::size_t dimensions = call.numbers("world.gravity").size();
      require_terms(site, call.verb(), dimensions);
      bound = &world_at(call.table("world.bodies").count, dimensions == 2);
    }
    std::visit([&](auto& world) { world.serve(call); }, *bound);
  }

  void publish() override {
    for (auto& [key, bound] : worlds_) std::visit([](auto& world) { world.publish(); }, bound);
  }

  // A world that is not state is gone by the end of the stage that made it.
  void save(io::CheckpointWriter& checkpoint) const override {
    checkpoint.add("rigid/layout", {}, {latest_layout});
    for (const ir::StatePart& part : host_.program->state) {
      const auto found = worlds_.find(part.variable);
      if (found == worlds_.end()) continue;
      Archive archive("rigid/" + part.name);
      int dimensions = found->second.index() == 0 ? 2 : 3;
      archive["dimensions"].exchange(dimensions);
      std::visit([&](auto& world) { world.exchange(archive); }, found->second);
      archive.move_into(checkpoint);
    }
  }

  void restore(const io::Checkpoint& checkpoint) override {
    const std::int64_t layout = checkpoint.whole("rigid/layout");
    if (layout > latest_layout) checkpoint.refuse("its rigid bodies are from a later version of Lusine");
    for (const ir::StatePart& part : host_.program->state) {
      const std::string name = "rigid/" + part.name;
      if (!part.capacity || checkpoint.find(name + "/dimensions") == nullptr) continue;
      Archive archive(name, &checkpoint, static_cast<int>(layout));
      std::visit([&](auto& world) { world.exchange(archive); },
                 world_at(part.variable, checkpoint.number(name + "/dimensions") == 2));
    }
  }

 private:
  AnyWorld& world_at(ir::VariableId key, bool flat) {
    AnyWorld& world = worlds_.contains(key) ? worlds_.at(key)
                      : flat                ? worlds_.emplace(key, BoundWorld<2>(host_.threads)).first->second
                                            : worlds_.emplace(key, BoundWorld<3>(host_.threads)).first->second;
    if (flat != (world.index() == 0)) throw Refusal("the saved world of rigid bodies has other dimensions");
    return world;
  }

  native::Host host_;
  std::map<const ir::Native*, AnyWorld*> sites_;  // The calls that have met their terms.
  // By their count of bodies. One function both saves and restores a world, so saving does not take it as const.
  mutable std::map<ir::VariableId, AnyWorld> worlds_;
};

}  // namespace

std::unique_ptr<native::Module> make_module(const native::Host& host) { return std::make_unique<RigidModule>(host); }

}  // namespace lusine::rigid_glue
