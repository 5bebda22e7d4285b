// The engine: it holds the state and the machine code, and answers the calls that the code makes.
#include <algorithm>
#include <cstring>
#include <exception>
#include <utility>

#include "base/errors.h"
#include "cpu/code_cache.h"
#include "cpu/codegen/codegen.h"
#include "cpu/cpu.h"
#include "cpu/home.h"
#include "cpu/interruptions.h"
#include "cpu/sampler.h"
#include "cpu/tiles.h"
#include "os/cache.h"

namespace lusine::cpu {
namespace {

Objects objects_for(const Plan& plan, threads::Pool& threads) {
  if (plan.machine.code_cache.empty() || plan.sites) return codegen::compile(plan, threads);
  const os::Cache cache(plan.machine.code_cache);
  const std::string key = code_key(plan);
  if (auto found = cache.find(key)) return std::move(*found);
  Objects objects = codegen::compile(plan, threads);
  cache.keep(key, objects);
  return objects;
}

class Engine final : public ir::Engine {
 public:
  Engine(std::shared_ptr<const ir::Program> program, const Options& options, const Machine& machine)
      : program_(std::move(program)),
        call_native_(options.call_native),
        plan_(*program_, machine, options.profile),
        threads_(options.threads),
        state_(plan_),
        tiles_(plan_, state_, threads_),
        objects_(objects_for(plan_, threads_)),
        code_(objects_),
        threaded_(std::ranges::any_of(plan_.routines, [](const auto& each) { return each->schedule.divided; })) {
    state_.head() = {.engine = this,
                     .interrupt = &interrupt_,
                     .call_native = answer<&Engine::call_native>,
                     .share = answer<&Engine::share>,
                     .defer = answer<&Engine::defer>,
                     .flush = answer<&Engine::flush>};
    if (plan_.sites) sampler_.emplace(*plan_.sites, codegen::find_marks(objects_, code_));
    objects_.clear();
  }

  std::string device() const override { return describe(plan_.machine); }

  void reset() override {
    state_.reset();
    fault_.reset();
    interruption_.reset();
  }

  ir::Outcome start() override {
    tiles_.claim_memory();
    return run(Stage::start, 1);
  }

  ir::Outcome step(std::int64_t most) override { return run(Stage::step, most); }
  ir::Outcome measure() override { return run(Stage::measure, 1); }

  void interrupt(bool wanted) noexcept override { interrupt_ = wanted ? 1 : 0; }

  std::optional<std::vector<ir::TimeSpent>> profile() override {
    if (!sampler_) return std::nullopt;
    return sampler_->profile();
  }

  std::vector<double> variables() override {
    std::vector<double> values(program_->variables.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = state_.get(ir::VariableId(i));
    return values;
  }

  double get(ir::VariableId variable) override { return state_.get(variable); }
  void set(ir::VariableId variable, double value) override { state_.set(variable, value); }

  void read(ir::ColumnId column, std::int64_t first, std::span<double> values) override {
    state_.read(column, first, values);
  }

  void write(ir::ColumnId column, std::int64_t first, std::span<const double> values) override {
    state_.write(column, first, values);
  }

  void* data(ir::ColumnId column) override { return state_.data(column); }

  void* bring_home(ir::ColumnId column) {
    std::byte* const home = reinterpret_cast<std::byte*>(&state_.head()) + plan_.layout.columns[at(column)];
    auto* const away = static_cast<std::byte*>(data(column));
    if (away == home) return home;
    const std::span<Slot> places = state_.slots().subspan(program_->variables.size());
    const auto lodger = std::ranges::find(places, static_cast<void*>(home), from_slot<void*>) - places.begin();
    const ir::Column& moved = program_->columns[at(column)];
    const std::size_t bytes = ir::rows(moved.extent) * ir::size_of(moved.type, program_->precision);
    if (program_->columns.at(lodger).kept) {
      std::swap_ranges(away, away + bytes, home);
    } else {
      std::memcpy(home, away, bytes);
    }
    std::swap(places[at(column)], places[lodger]);
    return home;
  }

 private:
  // An exception cannot unwind through compiled code, so it waits here while the stage ends.
  template <auto Member, typename... Arguments>
  static std::int32_t answer(Head* head, Arguments... arguments) noexcept {
    auto& engine = *static_cast<Engine*>(head->engine);
    try {
      return (engine.*Member)(arguments...) ? 0 : 1;
    } catch (...) {
      engine.exception_ = std::current_exception();
      return 1;
    }
  }

  bool call_native(std::int32_t native) {
    if (!call_native_) throw Failure("nothing provides the module " + program_->natives[native].name);
    if (sampler_ && plan_.sites) sampler_->charge(plan_.sites->of(program_->natives[native].place));
    call_native_(native, *this);
    if (sampler_) sampler_->charge(0);
    return true;
  }

  bool share(std::int32_t launch, KernelCode code, const Slot* arguments, std::int32_t begin, std::int32_t end,
             Slot* partials) {
    Alarm& alarm = state_.head().alarm;
    alarm = run_chunks(plan_, {&plan_.launches[launch], code, arguments}, {begin, end}, partials, threads_);
    return alarm.fault == Alarm::silent;
  }

  bool defer(std::int32_t launch, KernelCode code, const Slot* arguments, std::int64_t steps) {
    return accept(tiles_.defer({&plan_.launches[launch], code, arguments}, steps));
  }

  bool flush() { return accept(tiles_.flush()); }

  bool accept(const std::optional<LateFault>& late) {
    if (!late) return true;
    fault_ = late->fault;
    steps_ = late->steps;
    return false;
  }

  ir::Outcome run(Stage stage, std::int64_t most) {
    steps_ = 0;
    if (interruption_ && interruption_->whole) interruption_.reset();
    const auto work = [&] { threaded_ ? threads_.enter([&] { execute(stage, most); }) : execute(stage, most); };
    if (!fault_ && !interruption_) sampler_ ? sampler_->watch(work) : work();
    if (exception_) std::rethrow_exception(std::exchange(exception_, nullptr));
    const bool stopped = program_->stop != ir::VariableId::none && state_.get(program_->stop) != 0;
    return {stage == Stage::step ? steps_ : 0, stopped, fault_, interruption_};
  }

  void execute(Stage stage, std::int64_t most) {
    const std::int64_t finished = code_.stage(stage)(&state_.head(), most);
    // Kernels still in the queue come before whatever ended the stage.
    flush();
    const Alarm alarm = std::exchange(state_.head().alarm, {});
    if (fault_) return;
    steps_ = finished;
    if (alarm.fault == Alarm::interrupted) {
      interruption_ = locate_interruption(plan_, stage, alarm);
    } else if (alarm.fault != Alarm::silent) {
      fault_ = explain(alarm);
    }
  }

  ir::RaisedFault explain(const Alarm& alarm) const {
    if (alarm.launch < 0) return {ir::FaultId(alarm.fault), alarm.values};
    const Launch& launch = plan_.launches[alarm.launch];
    std::vector<Slot> columns;
    for (const ir::ColumnId column : launch.bindings.columns) columns.push_back(to_slot(state_.data(column)));
    const auto rows = static_cast<std::int32_t>(ir::rows(plan_.routine(launch).kernel.extent));
    return diagnose(plan_, launch, alarm, columns.data(), {0, rows});
  }

  std::shared_ptr<const ir::Program> program_;
  std::function<void(int, ir::Engine&)> call_native_;
  Plan plan_;
  threads::Pool threads_;
  cpu::State state_;
  Tiles tiles_;
  Objects objects_;  // Until the code is loaded.
  codegen::LoadedCode code_;
  std::optional<Sampler> sampler_;
  bool threaded_;

  std::int64_t steps_ = 0;
  std::optional<ir::RaisedFault> fault_;
  std::optional<ir::Interruption> interruption_;
  std::atomic<std::int32_t> interrupt_ = 0;
  std::exception_ptr exception_;
};

}  // namespace

std::unique_ptr<ir::Engine> make_engine(std::shared_ptr<const ir::Program> program, const Options& options,
                                        const Machine& machine) {
  return std::make_unique<Engine>(std::move(program), options, machine);
}

std::unique_ptr<ir::Engine> make_engine(std::shared_ptr<const ir::Program> program, const Options& options) {
  return make_engine(std::move(program), options, this_machine());
}

void* bring_home(ir::Engine& engine, ir::ColumnId column) {
  auto* const own = dynamic_cast<Engine*>(&engine);
  return own != nullptr ? own->bring_home(column) : nullptr;
}

std::string emit_llvm(const ir::Program& program) { return codegen::print(Plan(program, this_machine())); }

}  // namespace lusine::cpu
