#include "check/program/effects.h"

#include <fmt/format.h>

#include <algorithm>

#include "check/collections/growth.h"
#include "check/numbers/scalars.h"

namespace lusine::check {
namespace {

using ir::Op;

// What the block is sure to write whole, beyond what is `fresh` before it. Refuses reading anything changed before
// then.
std::set<Location> follow_results(const Context& context, const ir::Block& block, const Changes& changed,
                                  std::set<Location>& fresh) {
  std::set<Location> added;
  const auto add = [&](const Location& location) {
    if (fresh.insert(location).second) added.insert(location);
  };
  for (const ir::Instruction& instruction : block) {
    for (const Location& location : touched(context, instruction)) {
      if (reads(instruction.op) && changed.contains(location) && !fresh.contains(location)) {
        fail(context, instruction.place,
             fmt::format("`measure` reads `{}` before it has set it, so the result would depend on how often it is run",
                         name_of(context, location)),
             "set it first in `measure`, or keep it up to date in `main` instead");
      }
      if (instruction.op == Op::store || instruction.op == Op::write || instruction.op == Op::swap) add(location);
    }
    if (instruction.blocks.empty()) continue;
    std::vector<std::set<Location>> inside;
    for (const ir::Block& inner : instruction.blocks) inside.push_back(follow_results(context, inner, changed, fresh));
    for (const Location& location : inside[0]) {
      if (instruction.op == Op::parallel || (instruction.op == Op::if_ && inside[1].contains(location))) add(location);
    }
  }
  for (const Location& location : added) fresh.erase(location);
  return added;
}

}  // namespace

std::vector<Location> touched(const Context& context, const ir::Instruction& instruction) {
  if (instruction.variable != ir::VariableId::none) return {instruction.variable};
  if (instruction.column != ir::ColumnId::none) return {instruction.column};
  std::vector<Location> all;
  if (instruction.op != Op::native) return all;
  const ir::Native& native = context.program.natives[instruction.native];
  for (const ir::Quantity& quantity : native.quantities)
    all.insert(all.end(), quantity.variables.begin(), quantity.variables.end());
  for (const ir::Collection& collection : native.collections) {
    for (const ir::Field& field : collection.fields) all.insert(all.end(), field.columns.begin(), field.columns.end());
  }
  return all;
}

bool reads(Op op) { return op == Op::load || ir::reads_column(op) || op == Op::native; }

bool writes(Op op) { return op == Op::store || ir::changes_column(op) || op == Op::native; }

bool is_state(const Context& context, const Location& location) {
  if (const auto* column = std::get_if<ir::ColumnId>(&location)) return context.stored.state_columns.contains(*column);
  const auto variable = std::get<ir::VariableId>(location);
  return context.stored.state_variables.contains(variable) || variable == context.program.stop;
}

const std::string& name_of(const Context& context, const Location& location) {
  if (const auto* column = std::get_if<ir::ColumnId>(&location)) return context.program.columns[ir::at(*column)].name;
  return context.program.variables[ir::at(std::get<ir::VariableId>(location))].name;
}

Changes changes(const Context& context, const ir::Block& block) {
  Changes changed;
  ir::walk(block, [&](const ir::Instruction& instruction) {
    if (!writes(instruction.op) || starts_follower(context, instruction)) return;
    for (const Location& location : touched(context, instruction)) {
      if (is_state(context, location)) changed.try_emplace(location, instruction.place);
    }
  });
  return changed;
}

std::optional<std::pair<Place, Location>> first_use(const Context& context, const ir::Block& block,
                                                    const Changes& changed) {
  std::optional<std::pair<Place, Location>> found;
  ir::walk(block, [&](const ir::Instruction& instruction) {
    if (found || !reads(instruction.op)) return;
    for (const Location& location : touched(context, instruction)) {
      if (changed.contains(location)) found = {instruction.place, location};
    }
  });
  return found;
}

namespace {

void refuse_use_of_results(Context& context, std::string_view name, const ir::Block& entry, const Changes& measured) {
  if (const auto use = first_use(context, entry, measured)) {
    fail(context, use->first,
         fmt::format("`{}` reads `{}`, which `measure` writes, so looking would change the run", name,
                     name_of(context, use->second)),
         fmt::format("work it out in `{}` instead", name), {{measured.at(use->second), "it is written here"}});
  }
}

}  // namespace

void check_paused(Context& context, const ir::Block& paused, const ir::Block& measure) {
  const Changes changed = changes(context, paused);
  attempt(context, [&] {
    if (const auto stop = changed.find(context.program.stop); stop != changed.end())
      fail(context, stop->second, "`while_paused` cannot stop the run, because it takes no step", "stop it in `main`");
    refuse_use_of_results(context, "while_paused", paused, changes(context, measure));
  });
}

void check_measure(Context& context, const ir::Block& main, const ir::Block& measure) {
  const Changes changed = changes(context, measure);
  attempt(context, [&] {
    if (const auto stop = changed.find(context.program.stop); stop != changed.end()) {
      fail(context, stop->second, "`measure` cannot stop the run, because looking must not change it",
           "stop it in `main`, or with `--until`");
    }
    refuse_use_of_results(context, "main", main, changed);
    std::set<Location> fresh;
    follow_results(context, measure, changed, fresh);
  });
}

std::vector<Location> stale_results(const Context& context, const ir::Block& measure,
                                    std::initializer_list<const ir::Block*> others) {
  std::set<Location> fresh;
  std::set<Location> settled = follow_results(context, measure, {}, fresh);
  for (const ir::Block* other : others) {
    for (const auto& [location, place] : changes(context, *other)) settled.insert(location);
  }
  std::vector<Location> stale;
  for (const auto& [location, place] : changes(context, measure)) {
    const auto* column = std::get_if<ir::ColumnId>(&location);
    const bool from_file = column != nullptr && !context.program.columns[ir::at(*column)].initial.empty();
    if (!settled.contains(location) && !from_file) stale.push_back(location);
  }
  return stale;
}

void reset(Context& context, const std::vector<Location>& locations) {
  Emitter& emitter = context.emitter;
  for (const Location& location : locations) {
    if (const auto* id = std::get_if<ir::VariableId>(&location)) {
      const ir::Variable& variable = context.program.variables[ir::at(*id)];
      emitter.add({.op = Op::store,
                   .type = variable.type,
                   .operands = {emitter.constant(variable.type, variable.initial)},
                   .variable = *id});
      continue;
    }
    const auto id = std::get<ir::ColumnId>(location);
    const ir::Column& column = context.program.columns[ir::at(id)];
    ir::Instruction fill{.op = Op::parallel, .extent = column.extent};
    fill.blocks.push_back(emitter.block([&] {
      emitter.add({.op = Op::write, .type = column.type, .operands = {emitter.constant(column.type, 0)}, .column = id});
    }));
    if (ir::rows(column.extent) > 0) emitter.add(std::move(fill));
  }
}

void watch_state(Context& context, ir::Block& block) {
  std::map<ir::ColumnId, ir::ColumnId> originals;
  for (const auto& [original, twin] : context.stored.twins) originals[twin] = original;
  ir::walk(block, [&](ir::Instruction& instruction) {
    const bool stores = instruction.op == Op::store || instruction.op == Op::write || instruction.op == Op::scatter ||
                        instruction.op == Op::permute;
    if (!stores || instruction.type != ir::Type::real) return;
    const auto original = originals.find(instruction.column);
    const Location location = original != originals.end() ? original->second : touched(context, instruction)[0];
    if (!is_state(context, location)) return;
    instruction.fault =
        add_fault(context, {instruction.place, fmt::format("`{}` is no longer finite", name_of(context, location))});
  });
}

void keep_shared_columns(Context& context, std::initializer_list<const ir::Block*> stages) {
  std::map<ir::ColumnId, const ir::Block*> users;
  for (const ir::Block* stage : stages) {
    ir::walk(*stage, [&](const ir::Instruction& instruction) {
      for (const ir::ColumnId column : {instruction.column, instruction.other}) {
        if (column == ir::ColumnId::none) continue;
        const bool shared = users.try_emplace(column, stage).first->second != stage;
        if (shared && reads(instruction.op)) context.program.columns[ir::at(column)].kept = true;
      }
    });
  }
}

}  // namespace lusine::check
