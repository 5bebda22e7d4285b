#include "check/program/stages.h"

#include <fmt/format.h>

#include <algorithm>

#include "check/builtins/printing.h"
#include "check/code/calls.h"
#include "check/code/statements.h"
#include "check/code/storage.h"
#include "check/collections/freshness.h"
#include "check/collections/growth.h"
#include "check/collections/sorts.h"
#include "check/names/files.h"
#include "check/names/types.h"
#include "check/numbers/folding.h"
#include "check/numbers/scalars.h"
#include "check/numbers/step_count.h"
#include "check/program/effects.h"
#include "check/program/once.h"
#include "check/program/state.h"
#include "check/program/widgets.h"

namespace lusine::check {
namespace {

using ir::Op;

void call_entry(Context& context, const File& file, const std::string& name) {
  const auto entry = file.space->entries.find(name);
  if (entry == file.space->entries.end()) return;
  const auto& declarations = entry->second.declarations;
  const Node& node = *declarations.back().declaration;
  // State may be called `start` or `measure`.
  if (node.kind != Syntax::function && name != "main") return;
  attempt(context, [&] {
    if (declarations.size() > 1) fail(context, node.place, fmt::format("`{}` is declared twice", name));
    if (node.kind != Syntax::function || !is_named(node.children[0], "void") || node.children[1] != nullptr ||
        !node[2].children.empty()) {
      fail(context, node.place, fmt::format("`{0}` must be declared as `void {0}()`", name));
    }
    call(context, Function{name, declarations}, {}, node.place);
  });
}

ir::Block stage(Context& context, const std::function<void()>& fill) {
  // What is made in a stage ends with it.
  const Scoped followers(context.growth.followers, context.growth.followers);
  ir::Block block = context.emitter.block([&] { attempt(context, fill); });
  drop_unused(block);
  return block;
}

struct Measured {
  Changes changed;
  std::vector<Location> stale;
};

// Something that is read out during the run, and the flag that says whether it is due.
struct Reading {
  std::optional<Scalar> due;
  ir::Block code;
};

Scalar is_due(Context& context, std::int32_t every) {
  const Scalar waited = *new_variables(context, integer(0), "steps since a sample").scalar();
  for (ir::Widget& widget : context.program.interface.widgets) {
    if (widget.ring && widget.ring->every == every) widget.ring->waited = waited.storage->variable;
  }
  const Scalar now =
      apply(context, Op::modulo, apply(context, Op::add, read(context, waited), integer(1)), integer(every));
  write(context, waited, now, {});
  return compare(context, Op::equal, now, integer(0));
}

// Emits the readings, after `measure` if one that is due needs its results.
void take_readings(Context& context, const File& file, std::vector<Reading> readings, const Measured& measured) {
  Emitter& emitter = context.emitter;
  const auto when = [&](const Scalar& condition, ir::Block code) {
    if (condition.constant) {
      emitter.splice(std::move(code));
    } else {
      emitter.branch(emit(context, condition), std::move(code));
    }
  };
  Scalar needed = boolean(false);
  for (const Reading& reading : readings) {
    if (first_use(context, reading.code, measured.changed))
      needed = apply(context, Op::bit_or, needed, reading.due.value_or(boolean(true)));
  }
  const auto measure = [&] {
    reset(context, measured.stale);
    call_entry(context, file, "measure");
  };
  if (needed.constant != 0) when(needed, stage(context, measure));
  for (Reading& reading : readings) when(reading.due.value_or(boolean(true)), std::move(reading.code));
}

std::vector<Reading> sample(Context& context, const std::vector<Sampler>& samplers, bool first) {
  std::map<std::int32_t, Scalar> due;
  std::vector<Reading> readings;
  for (const Sampler& sampler : samplers) {
    Reading& reading = readings.emplace_back(Reading{{}, stage(context, sampler.emit)});
    if (first || sampler.every == 1) continue;
    if (!due.contains(sampler.every)) due[sampler.every] = is_due(context, sampler.every);
    reading.due = due[sampler.every];
  }
  return readings;
}

Reading test_until(Context& context, const File& file) {
  const std::string name = "--until";
  const Node& expression = load_expression(context, name, context.options.until);
  // What the program itself decided, so that a run that is resumed with another condition can go on.
  const ir::VariableId own_stop = new_variables(context, boolean(false), "stopped itself").scalar()->storage->variable;
  context.program.state.push_back({"lusine.stop", {.kind = Kind::boolean}, own_stop});
  Reading reading;
  reading.code = stage(context, [&] {
    const Descent descent(context, expression.place);
    Scalar holds;
    ir::Block test = context.emitter.block([&] { holds = evaluate_condition(context, expression, *file.scope); });
    if (!changes(context, test).empty())
      fail(context, expression.place, "`--until` may look at the state, but not change it");
    context.emitter.splice(std::move(test));
    const ir::VariableId stop = context.program.stop;
    const Scalar stopped = read_variable(context, stop, holds);
    write_variable(context, own_stop, stopped);
    write_variable(context, stop, apply(context, Op::bit_or, stopped, holds));
  });
  return reading;
}

// A page calls `while_paused` by measuring, with `lusine.pointer.paused` set. Elsewhere it is only checked.
ir::Block when_paused(Context& context, const File& file) {
  if (!file.space->entries.contains("while_paused")) return {};
  ir::Block body = stage(context, [&] { call_entry(context, file, "while_paused"); });
  return stage(context, [&] {
    const std::string name = "lusine.pointer.paused";
    const Node& flag = load_expression(context, name, name);
    const Scalar paused = context.options.on_page ? evaluate_condition(context, flag, *file.scope) : boolean(false);
    context.emitter.branch(emit(context, paused), std::move(body));
  });
}

}  // namespace

void build_stages(Context& context, File& file) {
  ir::Program& program = context.program;
  Emitter& emitter = context.emitter;
  ir::Block start = stage(context, [&] {
    const Scoped starting(context.activity.starting, true);
    call_entry(context, file, "start");
  });
  program.step = stage(context, [&] { call_entry(context, file, "main"); });
  program.takes_steps = file.space->entries.contains("main");
  ir::Block paused = when_paused(context, file);
  std::vector<Sampler> samplers;
  program.measure = stage(context, [&] {
    call_entry(context, file, "measure");
    samplers = declare_widgets(context, file);
  });
  if (!context.report.errors.empty()) return;

  check_once_fields(context, start, paused);
  check_paused(context, paused, program.measure);
  check_measure(context, program.step, program.measure);
  const Measured measured{
      changes(context, program.measure),
      stale_results(context, program.measure, {&context.stored.initialisers, &start, &program.step, &paused})};
  watch_state(context, paused);
  program.measure = emitter.block([&] {
    emitter.splice(std::move(paused));
    reset(context, measured.stale);
    emitter.splice(std::move(program.measure));
  });
  program.calls_stop =
      changes(context, program.step).contains(program.stop) || changes(context, start).contains(program.stop);
  watch_state(context, start);
  watch_state(context, program.step);

  emitter.extend(start, [&] { take_readings(context, file, sample(context, samplers, true), measured); });
  emitter.extend(program.step, [&] {
    // It comes first, since it may be all that reads the count of steps.
    std::optional<Reading> until;
    if (!context.options.until.empty()) until = test_until(context, file);
    count_step(context);
    std::vector<Reading> readings = sample(context, samplers, false);
    if (until) readings.push_back(std::move(*until));
    take_readings(context, file, std::move(readings), measured);
    pause_for_log(context);
  });

  // Only now is it known which of the library's own state is used.
  program.start = std::move(context.stored.initialisers);
  drop_unused(program.start);
  watch_state(context, program.start);
  std::ranges::move(start, std::back_inserter(program.start));
  settle_freshness(context);
  for (ir::Block* block : {&program.start, &program.step, &program.measure}) fold_structural(context, *block);
  keep_shared_columns(context, {&program.start, &program.step, &program.measure});
  for (ir::Block* block : {&program.start, &program.step, &program.measure}) drop_idle_writes(context, *block);
  list_captured_state(context);
  bound_state(context);
  program.value_count = static_cast<std::int32_t>(emitter.next_value());
  refuse_what_sorts_disturb(context);
}

}  // namespace lusine::check
