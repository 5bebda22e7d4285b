#include "runtime/simulation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <utility>

#include "base/errors.h"
#include "cpu/cpu.h"
#include "gpu/gpu.h"
#include "io/files.h"
#include "os/memory.h"
#include "runtime/memory.h"
#include "runtime/printing.h"
#include "runtime/widgets.h"
#include "threads/threads.h"

namespace lusine::runtime {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point begin) { return std::chrono::duration<double>(Clock::now() - begin).count(); }

bool sizes_a_collection(const ir::Interface& interface, std::string_view name) {
  return std::ranges::any_of(interface.collections, [&](const ir::Collection& collection) {
    return name == collection.name + ".file" || (collection.rank > 0 && name == collection.name + ".extent");
  });
}

// What the engine is to hold for a setting's SI value.
double held_value(const ir::Program& program, const ir::Quantity& setting, double value) {
  const ir::Format& format = setting.format;
  if (!std::isfinite(value)) throw Refusal(fmt::format("the setting `{}` must be finite", setting.name));
  if (format.kind != ir::Kind::real) {
    // The rules for whole numbers, flags and choices are those for typed text.
    const auto choices = std::ssize(format.kind == ir::Kind::text ? program.texts : format.choices);
    const bool listed = format.kind == ir::Kind::text || format.kind == ir::Kind::enumeration;
    if (!listed) return ir::parse_setting({.kind = format.kind}, fmt::format("{}", value))[0];
    if (value == std::floor(value) && value >= 0 && value < static_cast<double>(choices)) return value;
    throw Refusal(fmt::format("the setting `{}` has no choice number {}", setting.name, value));
  }
  const double held = value / format.scale;
  const bool single = program.precision == ir::Precision::single;
  const double least = single ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
  const double most = single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  if (value != 0 && (std::abs(held) < least || std::abs(held) > most)) {
    throw Refusal(fmt::format("{} does not fit {} precision as `{}`; give the program scales in `lusine.options`",
                              units::format_value(value, format.unit), name(program.precision), setting.name));
  }
  return single ? static_cast<float>(held) : held;
}

std::string fault_message(const ir::Program& program, const ir::RaisedFault& raised) {
  const ir::Fault& fault = program.faults[ir::at(raised.fault)];
  std::string message = fault.message;
  std::size_t at = 0;
  for (std::size_t index = 0; index < std::min(fault.values.size(), raised.values.size()); ++index) {
    at = message.find("{}", at);
    if (at == std::string::npos) break;
    ir::Format format = fault.values[index];
    format.shape.clear();
    const double value = raised.values[index] * format.scale;
    const std::string shown = show(program, format, {&value, 1});
    message.replace(at, 2, shown);
    at += shown.size();
  }
  return message;
}

std::string render_at(const ir::Program& program, syntax::Place place, std::string message,
                      std::vector<syntax::Note> notes = {}) {
  static const syntax::Sources none;
  return syntax::render(program.sources ? *program.sources : none,
                        {.place = place, .message = std::move(message), .notes = std::move(notes)});
}

Interrupted interrupted(const ir::Program& program, const ir::Interruption& interruption, const std::string& moment) {
  if (interruption.loops.empty()) return {"the run was interrupted " + moment, interruption.whole};
  std::vector<syntax::Note> notes;
  for (const syntax::Place& loop : std::span(interruption.loops).subspan(1))
    notes.push_back({loop, "inside this loop"});
  notes.push_back({.message = "the state is incomplete, so the run has no results"});
  return {render_at(program, interruption.loops[0], "the run was interrupted in this loop, " + moment, notes), false};
}

bool records(const ir::Widget& widget) { return widget.ring && widget.ring->capacity > 0; }

}  // namespace

std::string_view name(Backend backend) { return backend == Backend::cpu ? "cpu" : "gpu"; }

std::string_view name(ir::Precision precision) { return precision == ir::Precision::single ? "single" : "double"; }

check::Options compiler_options(const Options& options) {
  check::Options compiler = options.compiler;
  if (options.backend == Backend::gpu) compiler.default_precision = ir::Precision::single;
  return compiler;
}

Simulation::Simulation(const check::Source& source, const Options& options) : backend_(options.backend) {
  const Clock::time_point begin = Clock::now();
  program_ = driver::compile(source, compiler_options(options), options.warn);
  attach(options);
  compile_seconds_ = seconds_since(begin);
}

Simulation::Simulation(std::shared_ptr<const ir::Program> program, const Options& options)
    : program_(std::move(program)), backend_(options.backend) {
  const Clock::time_point begin = Clock::now();
  attach(options);
  compile_seconds_ = seconds_since(begin);
}

Simulation::~Simulation() = default;

void Simulation::attach(const Options& options) {
  require_room(*program_, os::memory_limit());
  available_modules_ = options.modules;
  if (!program_->log.printouts.empty()) print_ = options.print;
  files_ = io::or_disk(options.compiler.files);
  delivered_.resize(interface().widgets.size());
  earliest_.resize(interface().widgets.size());
  if (backend_ == Backend::gpu) {
    if (options.profile) {
      throw Refusal(
          "a GPU does not tell where in a shader its time goes; profile with `--backend cpu --precision single`, which "
          "runs the same loops");
    }
    engine_ = gpu::make_engine(program_);
    return;
  }
  threads_ = options.threads > 0 ? options.threads : threads::usual_count();
  const auto call = [this](int native, ir::Engine& engine) { call_native(native, engine); };
  engine_ = cpu::make_engine(program_, {.threads = threads_, .profile = options.profile, .call_native = call});
}

void Simulation::call_native(int native, ir::Engine& engine) {
  const ir::Native& call = program_->natives[native];
  const std::string_view module = std::string_view(call.name).substr(0, call.name.find('.'));
  try {
    auto instance = modules_.find(module);
    if (instance == modules_.end()) {
      const auto make = available_modules_.find(module);
      if (make == available_modules_.end()) throw Refusal(fmt::format("there is no native module `{}`", module));
      instance = modules_.emplace(module, make->second({program_.get(), threads_, files_})).first;
    }
    instance->second->call(call, engine);
  } catch (const Refusal& refusal) {
    throw Refusal(render_at(*program_, call.place, refusal.what()));
  } catch (const Failure& failure) {
    throw Failure(render_at(*program_, call.place, failure.what()));
  }
}

void Simulation::restart() {
  withdraw_interrupt();
  // A simulation that has not started is as new, and resetting a large one is not free.
  if (!started_) return;
  modules_.clear();
  engine_->reset();
  for (const auto& [variable, value] : changed_settings_) engine_->set(variable, value);
  variables_.reset();
  std::ranges::fill(delivered_, 0);
  std::ranges::fill(earliest_, 0);
  watchers_.clear();
  steps_ = 0;
  started_ = measured_ = stopped_ = false;
  fault_ = nullptr;
}

void Simulation::start() {
  if (std::exchange(started_, true)) return;
  perform(Stage::start);
  deliver_samples();
}

std::int64_t Simulation::step(std::int64_t most) {
  start();
  if (fault_) std::rethrow_exception(fault_);
  const std::int64_t before = steps_;
  while (steps_ - before < most && !stopped()) {
    const Clock::time_point begin = Clock::now();
    std::int64_t batch = std::min(most - (steps_ - before), room_in_rings());
    for (const auto& [due, watcher] : watchers_) batch = std::clamp<std::int64_t>(due - steps_, 1, batch);
    const auto account = [&] {
      step_seconds_ += seconds_since(begin);
      deliver_samples();
    };
    try {
      perform(Stage::step, batch);
    } catch (const Interrupted& interruption) {
      if (interruption.whole) account();
      throw;
    }
    account();
    for (auto& [due, watcher] : watchers_) {
      if (due <= steps_) due = watcher();
    }
  }
  return steps_ - before;
}

void Simulation::measure() {
  start();
  if (!measured_ && !fault_) perform(Stage::measure);
}

ir::Outcome Simulation::run_stage(Stage stage, std::int64_t most) {
  const ir::Log& log = program_->log;
  if (print_ && stage == Stage::start) engine_->set(log.wanted, 1);
  const auto publish = [&] {
    for (const auto& [name, module] : modules_) module->publish();
  };
  ir::Outcome outcome;
  try {
    outcome = stage == Stage::start  ? engine_->start()
              : stage == Stage::step ? engine_->step(most)
                                     : engine_->measure();
  } catch (...) {
    publish();
    throw;
  }
  publish();
  if (!print_) return outcome;
  if (const std::string lines = take_printed(*program_, *engine_); !lines.empty()) print_(lines);
  if (outcome.stopped && engine_->variables()[ir::at(log.paused)] != 0) {
    for (const ir::VariableId flag : {log.paused, program_->stop}) engine_->set(flag, 0);
    outcome.stopped = false;
  }
  return outcome;
}

void Simulation::perform(Stage stage, std::int64_t most) {
  variables_.reset();
  measured_ = stage == Stage::measure;
  try {
    const ir::Outcome outcome = run_stage(stage, most);
    if (stage == Stage::step) steps_ += outcome.steps;
    stopped_ = stopped_ || outcome.stopped;
    if (outcome.interruption) {
      withdraw_interrupt();
      const std::string when = outcome.interruption->whole ? fmt::format("after step {}", steps_) : moment(stage);
      throw interrupted(*program_, *outcome.interruption, when);
    }
    if (!outcome.fault) return;
    const ir::Fault& fault = program_->faults[ir::at(outcome.fault->fault)];
    const std::string text = render_at(*program_, fault.place, fault_message(*program_, *outcome.fault),
                                       {{.message = "the run stopped " + moment(stage)}});
    if (fault.refusal) throw Refusal(text);
    throw Failure(text);
  } catch (const Interrupted& interruption) {
    if (!interruption.whole) fault_ = std::current_exception();
    throw;
  } catch (...) {
    fault_ = std::current_exception();
    throw;
  }
}

std::string Simulation::moment(Stage stage) const {
  if (stage == Stage::step) return fmt::format("in step {}", steps_ + 1);
  return steps_ == 0 ? "before the first step" : fmt::format("while measuring after step {}", steps_);
}

const ir::Quantity& Simulation::setting(std::string_view name) const { return ir::find_setting(interface(), name); }

const ir::Quantity& Simulation::quantity(std::string_view name) const { return ir::find_quantity(interface(), name); }

Change Simulation::set(std::string_view name, std::string_view text) {
  if (sizes_a_collection(interface(), name)) return Change::structural;
  const ir::Quantity& found = setting(name);
  if (found.format.kind == ir::Kind::text) {
    const auto known = std::ranges::find(program_->texts, text);
    if (known == program_->texts.end()) return Change::structural;
    return set(found, std::vector{static_cast<double>(known - program_->texts.begin())});
  }
  std::vector<double> values;
  try {
    values = ir::parse_setting(found.format, text);
  } catch (const Refusal& refusal) {
    throw Refusal(fmt::format("cannot set `{}`: {}", found.name, refusal.what()));
  }
  return set(found, values);
}

Change Simulation::set(const ir::Quantity& setting, std::span<const double> values) {
  if (!setting.setting) throw Refusal(fmt::format("`{}` is not a setting", setting.name));
  if (values.size() != components(setting.format)) {
    throw Refusal(fmt::format("the setting `{}` takes {} values, not {}", setting.name, components(setting.format),
                              values.size()));
  }
  std::vector<double> held;
  for (const double value : values) held.push_back(held_value(*program_, setting, value));
  if (setting.structural) {
    const bool same = std::ranges::equal(setting.variables, held, {}, [&](ir::VariableId id) { return variable(id); });
    return same ? Change::made : Change::structural;
  }
  for (std::size_t index = 0; index < held.size(); ++index) {
    engine_->set(setting.variables[index], held[index]);
    changed_settings_[setting.variables[index]] = held[index];
  }
  touch();
  return Change::made;
}

double Simulation::variable(ir::VariableId variable) {
  if (!variables_) variables_ = engine_->variables();
  return (*variables_)[ir::at(variable)];
}

std::vector<double> Simulation::read(const ir::Quantity& quantity) {
  if (!quantity.setting) measure();
  if (quantity.variables.at(0) == program_->steps) return {static_cast<double>(steps_)};
  std::vector<double> values;
  for (const ir::VariableId id : quantity.variables) values.push_back(variable(id) * quantity.format.scale);
  return values;
}

std::vector<double> Simulation::read(const ir::Property& property) {
  if (const auto* constant = std::get_if<ir::Constant>(&property)) return constant->values;
  if (const auto* quantity = std::get_if<ir::Quantity>(&property)) return read(*quantity);
  const auto& column = std::get<ir::ColumnProperty>(property);
  return read(column.field, 0, rows(interface().collections[column.collection]));
}

std::int64_t Simulation::rows(const ir::Collection& collection) {
  const std::int64_t capacity = ir::rows(collection.extent);
  if (collection.count == ir::VariableId::none) return capacity;
  measure();
  return std::clamp<std::int64_t>(static_cast<std::int64_t>(variable(collection.count)), 0, capacity);
}

std::vector<double> Simulation::read(const ir::Field& field, std::int64_t first, std::int64_t count) {
  for (const ir::ColumnId column : field.columns) {
    const std::int64_t size = ir::rows(program_->columns[ir::at(column)].extent);
    if (first >= 0 && count >= 0 && count <= size - first) continue;
    throw Refusal(fmt::format("cannot read {} rows of `{}` from row {}: it has {}", count, field.name, first, size));
  }
  measure();
  return read_rows(field, first, count);
}

std::vector<double> Simulation::read_rows(const ir::Field& field, std::int64_t first, std::int64_t count) {
  const std::size_t width = field.columns.size();
  std::vector<double> column(count);
  std::vector<double> values(column.size() * width);
  for (std::size_t component = 0; component < width && count > 0; ++component) {
    engine_->read(field.columns[component], first, column);
    for (std::size_t row = 0; row < column.size(); ++row) {
      values[row * width + component] = column[row] * field.format.scale;
    }
  }
  return values;
}

Samples Simulation::samples(const ir::Widget& widget, std::int64_t first) {
  if (!records(widget)) return {};
  start();
  const ir::Ring& ring = *widget.ring;
  const std::int64_t end = steps_ / ring.every + 1;
  const std::int64_t earliest = earliest_.at(&widget - interface().widgets.data());
  first = std::clamp(first, std::max(earliest, end - ring.capacity), end);
  Samples found{.first = first, .count = end - first};
  const std::int64_t row = first % ring.capacity;
  const std::int64_t before_wrap = std::min(found.count, ring.capacity - row);
  for (const auto& [property, field] : ring.fields) {
    std::vector<double>& values = found.values[property] = read_rows(field, row, before_wrap);
    const std::vector<double> wrapped = read_rows(field, 0, found.count - before_wrap);
    values.insert(values.end(), wrapped.begin(), wrapped.end());
  }
  return found;
}

void Simulation::listen(SeriesListener listener) {
  if (started_ && !fault_) {
    // Earlier listeners have had some samples already, so this one catches up from the rings.
    deliver_samples();
    for (std::size_t widget = 0; widget < delivered_.size(); ++widget) {
      const Samples held = samples(interface().widgets[widget]);
      if (held.count == 0) continue;
      delivered_[widget] = held.first + held.count;
      listener(widget, held);
    }
  }
  listeners_.push_back(std::move(listener));
}

void Simulation::watch(Watcher watcher) {
  start();
  const std::int64_t due = watcher();
  watchers_.emplace_back(due, std::move(watcher));
}

double Simulation::peek(const ir::Quantity& quantity) {
  start();
  return variable(quantity.variables.at(0)) * quantity.format.scale;
}

// The most steps after which every ring still holds all that has not been delivered.
std::int64_t Simulation::room_in_rings() const {
  std::int64_t room = std::numeric_limits<std::int64_t>::max();
  for (const ir::Widget& widget : interface().widgets) {
    if (listeners_.empty() || !records(widget)) continue;
    room = std::min(room, std::int64_t{widget.ring->capacity} * widget.ring->every);
  }
  return room;
}

void Simulation::deliver_samples() {
  for (std::size_t widget = 0; widget < delivered_.size() && !listeners_.empty(); ++widget) {
    const Samples fresh = samples(interface().widgets[widget], delivered_[widget]);
    if (fresh.count == 0) continue;
    delivered_[widget] = fresh.first + fresh.count;
    for (const SeriesListener& listener : listeners_) listener(widget, fresh);
  }
}

ir::Engine& Simulation::engine() {
  measure();
  variables_.reset();
  return *engine_;
}

void Simulation::touch() {
  variables_.reset();
  measured_ = false;
}

}  // namespace lusine::runtime
