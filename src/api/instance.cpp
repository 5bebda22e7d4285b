#include "api/instance.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.h"
#include "runtime/checkpoint.h"
#include "runtime/widgets.h"

namespace lusine::api {
namespace {

bool is_held(const std::shared_ptr<Loan>& loan) { return loan.use_count() > 1; }

bool writes_unseen(const Loan& loan) { return loan.target().writable && !loan.mirrored(); }

void require_writable(const Target& target) {
  if (target.writable) return;
  if (target.reported) throw Refusal(fmt::format("cannot write `{}`: the solver only reports it", target.name));
  throw Refusal(target.measured ? fmt::format("cannot write `{}`: it is a result of `measure`", target.name)
                                : fmt::format("`{}` is a setting; change it with `set`", target.name));
}

}  // namespace

Instance::Instance(const check::Source& source, const runtime::Options& options, bool history)
    : simulation_(std::make_shared<runtime::Simulation>(source, options)),
      catalogue_(simulation_->program()),
      history_(*simulation_, history) {
  simulation_->start();
}

void Instance::synchronised(const std::function<void()>& work, bool changes) {
  if (loans_.empty()) return work();
  collect();
  try {
    work();
    if (std::ranges::any_of(loans_, [](const auto& loan) { return loan.first->measured; })) simulation_->engine();
  } catch (...) {
    refresh(changes);
    throw;
  }
  refresh(changes);
}

void Instance::collect() {
  for (auto each = loans_.begin(); each != loans_.end();) {
    // Asked first, since another thread may write and then let go.
    const bool held = is_held(each->second);
    const bool written = each->second->collect();
    written_ = written_ || written;
    if (written || writes_unseen(*each->second)) simulation_->touch();
    each = held ? std::next(each) : loans_.erase(each);
  }
}

void Instance::refresh(bool all) {
  for (const auto& [target, loan] : loans_) {
    if (all || target->measured) loan->refresh();
  }
}

void Instance::begin_again() {
  simulation_->restart();
  written_ = false;
  fingerprints_.clear();
  simulation_->start();
  for (const auto& [target, loan] : loans_) {
    if (writes_unseen(*loan)) fingerprints_[target] = fingerprint(*target);
  }
}

void Instance::resume(const std::filesystem::path& checkpoint, std::span<const check::Override> changed) {
  runtime::resume_checkpoint(*simulation_, checkpoint, changed);
  written_ = true;
  history_.keep_only_rings();
}

bool Instance::edited() const {
  return written_ ||
         std::ranges::any_of(fingerprints_, [&](const auto& was) { return fingerprint(*was.first) != was.second; });
}

std::size_t Instance::fingerprint(const Target& target) const {
  const ir::Program& program = simulation_->program();
  const auto rows = static_cast<std::size_t>(live_rows(*engine_, *target.collection));
  std::string parts;
  for (const ir::ColumnId column : target.field->columns) {
    const std::size_t bytes = rows * ir::size_of(program.columns[ir::at(column)].type, program.precision);
    parts += std::to_string(std::hash<std::string_view>{}({static_cast<const char*>(engine_->data(column)), bytes}));
  }
  return std::hash<std::string>{}(parts);
}

const std::string* Instance::borrowed() const {
  const auto held = std::ranges::find_if(loans_, [](const auto& loan) { return is_held(loan.second); });
  return held == loans_.end() ? nullptr : &held->first->name;
}

ir::Engine& Instance::engine_for(const Target& target) {
  if (engine_ == nullptr || target.measured) engine_ = &simulation_->engine();
  return *engine_;
}

Entry Instance::entry(const Target& target) {
  Entry entry = describe(simulation_->program(), target.name, target.format());
  entry.writable = target.writable;
  if (target.quantity != nullptr) {
    entry.role = target.quantity->setting ? Role::setting : Role::state;
    return entry;
  }
  entry.role = Role::column;
  const ir::Collection& collection = *target.collection;
  entry.extent.assign(collection.extent.begin(), collection.extent.begin() + std::max(collection.rank, 1));
  if (collection.count != ir::VariableId::none)
    look([&] { entry.extent = {live_rows(engine_for(target), collection)}; });
  return entry;
}

std::vector<double> Instance::read(const Target& target) {
  if (target.quantity != nullptr && target.quantity->setting) return simulation_->read(*target.quantity);
  std::vector<double> values;
  look([&] {
    if (target.quantity == nullptr) {
      values = simulation_->read(*target.field, 0, simulation_->rows(*target.collection));
      return;
    }
    const std::vector<double> variables = engine_for(target).variables();
    for (const ir::VariableId id : target.quantity->variables) {
      values.push_back(variables[ir::at(id)] * target.format().scale);
    }
  });
  return values;
}

void Instance::write(const Target& target, std::span<const double> values) {
  require_writable(target);
  // Copied first, since the values may be in a borrowed column.
  const std::vector<double> held = held_values(simulation_->program(), target, values);
  change([&] {
    ir::Engine& engine = engine_for(target);
    const std::size_t width = runtime::components(target.format());
    const std::size_t rows = target.field != nullptr ? live_rows(engine, *target.collection) : 1;
    if (held.size() != rows * width) {
      throw Refusal(
          fmt::format("cannot write {} numbers to `{}`, which has {}", held.size(), target.name, rows * width));
    }
    std::vector<double> column(rows);
    for (std::size_t component = 0; component < width && rows > 0; ++component) {
      for (std::size_t row = 0; row < rows; ++row) column[row] = held[row * width + component];
      if (target.field != nullptr) {
        engine.write(target.field->columns[component], 0, column);
      } else {
        engine.set(target.quantity->variables[component], column[0]);
      }
    }
    written_ = true;
    simulation_->touch();
  });
}

std::pair<std::shared_ptr<Loan>, std::int64_t> Instance::lend(const Target& target) {
  if (target.field == nullptr) throw Refusal(fmt::format("`{}` is not a column of a collection", target.name));
  // Held from here, so that `look` does not drop a mirror that is about to be lent again.
  std::shared_ptr<Loan> loan = loans_.contains(&target) ? loans_.at(&target) : nullptr;
  std::int64_t rows = 0;
  look([&] {
    ir::Engine& engine = engine_for(target);
    rows = live_rows(engine, *target.collection);
    if (loan) return;
    loan = std::make_shared<Loan>(simulation_, engine, target);
    loans_.emplace(&target, loan);
    if (simulation_->steps() == 0 && writes_unseen(*loan) && !fingerprints_.contains(&target)) {
      fingerprints_[&target] = fingerprint(target);
    }
  });
  return {std::move(loan), rows};
}

}  // namespace lusine::api
