#include "check/program/once.h"

#include <fmt/format.h>

#include <algorithm>

#include "check/program/effects.h"

namespace lusine::check {
namespace {

using ir::Op;

// Anything that holds a number.
using Holder = std::variant<ir::ValueId, Location>;

// What each number in the initialisers is made from, in whatever order they run.
class Ancestry {
 public:
  explicit Ancestry(const Context& context) : context_(context) { add(context.stored.initialisers, {}); }

  // All that the holders are read from, each with a place that reads it. Of state, only `own` is looked behind: other
  // state has been kept on purpose.
  Changes sources(std::vector<Holder> pending, const std::set<Location>& own) const {
    Changes found;
    std::set<Holder> seen;
    while (!pending.empty()) {
      const Holder holder = pending.back();
      pending.pop_back();
      if (!seen.insert(holder).second) continue;
      const auto* location = std::get_if<Location>(&holder);
      if (location != nullptr && is_state(context_, *location) && !own.contains(*location)) continue;
      if (const auto parents = parents_.find(holder); parents != parents_.end())
        pending.insert(pending.end(), parents->second.begin(), parents->second.end());
      if (const auto read = reads_.find(holder); read != reads_.end()) found.insert(read->second);
    }
    return found;
  }

 private:
  // `control` decides whether the block runs, and how often.
  void add(const ir::Block& block, const std::vector<Holder>& control) {
    for (const ir::Instruction& instruction : block) {
      std::vector<Holder> given(instruction.operands.begin(), instruction.operands.end());
      if (instruction.result != ir::ValueId::none) join(instruction.result, given);
      given.insert(given.end(), control.begin(), control.end());
      if (instruction.op == Op::set || instruction.op == Op::reduce) join(instruction.operands[0], given);
      if (instruction.op == Op::swap) join(Location(instruction.column), {Location(instruction.other)});
      for (const Location& location : touched(context_, instruction)) {
        if (writes(instruction.op)) join(location, given);
        if (!reads(instruction.op) || instruction.result == ir::ValueId::none) continue;
        join(instruction.result, {location});
        reads_.try_emplace(instruction.result, location, instruction.place);
      }
      for (const ir::Block& inner : instruction.blocks) add(inner, given);
    }
  }

  void join(const Holder& child, const std::vector<Holder>& parents) {
    std::vector<Holder>& all = parents_[child];
    all.insert(all.end(), parents.begin(), parents.end());
  }

  const Context& context_;
  std::map<Holder, std::vector<Holder>> parents_;
  std::map<Holder, std::pair<Location, Place>> reads_;
};

void list_holders(const Value& value, std::vector<Holder>& holders) {
  if (const Column* column = value.column()) {
    list_holders(column->element, holders);
  } else if (const Aggregate* parts = value.aggregate()) {
    for (const Value& item : parts->items) list_holders(item, holders);
  } else if (const Scalar* scalar = value.scalar(); scalar != nullptr && scalar->storage) {
    const Storage& storage = *scalar->storage;
    holders.emplace_back(storage.column != ir::ColumnId::none ? Location(storage.column) : Location(storage.variable));
  } else if (scalar != nullptr && !scalar->constant) {
    holders.emplace_back(scalar->id);
  }
}

std::set<Location> locations_in(const Value& value) {
  std::vector<Holder> holders;
  list_holders(value, holders);
  std::set<Location> locations;
  for (const Holder& holder : holders) {
    if (const auto* location = std::get_if<Location>(&holder)) locations.insert(*location);
  }
  return locations;
}

struct OnceField {
  const Node* state = nullptr;   // The top-level declaration that it is part of,
  const Value* whole = nullptr;  // and that one's value.
  std::string name;
  Value value;
  bool writable = true;  // By the program.
};

void list_fields(const OnceField& part, std::vector<OnceField>& found) {
  const Aggregate* parts = part.value.aggregate();
  for (std::size_t item = 0; parts != nullptr && item < parts->items.size(); ++item) {
    const FieldName* field = parts->structure ? &parts->structure->fields[item] : nullptr;
    const OnceField inner{part.state, part.whole, item_name(part.name, *parts, item), parts->items[item],
                          part.writable && (field == nullptr || !(field->hidden || field->readonly))};
    if (field != nullptr && field->once) {
      found.push_back(inner);
    } else {
      list_fields(inner, found);
    }
  }
}

std::vector<OnceField> once_fields(const Context& context) {
  std::vector<OnceField> found;
  for (const File& file : context.declared.files) {
    if (file.library || file.space == nullptr) continue;
    for (const Node* node : file.tree.declarations) {
      if (node->kind != Syntax::variable || node->modifiers.is_output) continue;
      const std::optional<Value>& value = file.space->entries.at(node->text).value;
      if (value) list_fields({node, &*value, node->text, *value, !node->modifiers.is_let}, found);
    }
  }
  return found;
}

struct Change {
  std::string_view stage;
  Place place;
};

// A native call counts as writing all that it is given, but it only reads the `once` fields among that.
std::map<Location, Change> later_changes(const Context& context, const ir::Block& start, const ir::Block& paused,
                                         const std::vector<OnceField>& fields) {
  std::set<Location> only_read;
  for (const OnceField& field : fields) only_read.merge(locations_in(field.value));
  const std::array<std::pair<std::string_view, const ir::Block*>, 4> stages{{{"main", &context.program.step},
                                                                             {"measure", &context.program.measure},
                                                                             {"while_paused", &paused},
                                                                             {"start", &start}}};
  for (const auto& [name, stage] : stages) {
    ir::walk(*stage, [&](const ir::Instruction& instruction) {
      if (!writes(instruction.op) || instruction.op == Op::native) return;
      for (const Location& location : touched(context, instruction)) only_read.erase(location);
    });
  }
  std::map<Location, Change> changed;
  for (const auto& [name, stage] : stages) {
    for (const auto& [location, place] : changes(context, *stage)) {
      if (!only_read.contains(location)) changed.try_emplace(location, name, place);
    }
  }
  return changed;
}

// `lusine.step` and `lusine.pointer`.
bool is_the_runs_own(const Context& context, const Location& location) {
  return !is_state(context, location) && name_of(context, location).starts_with("lusine.");
}

void refuse_frozen(const Context& context, const OnceField& field, const Changes& sources,
                   const std::map<Location, Change>& changed) {
  for (const auto& [location, place] : sources) {
    const auto change = changed.find(location);
    if (change == changed.end() && !is_the_runs_own(context, location)) continue;
    const std::string& name = name_of(context, location);
    std::string help = "use settings and constants here";
    std::vector<syntax::Note> notes;
    if (change != changed.end()) {
      help += change->second.stage == "start"
                  ? fmt::format(", or give `{}` its value where it is declared", name)
                  : fmt::format("; if the first value of `{}` is meant, keep that in a top-level `let`", name);
      notes.push_back({change->second.place, fmt::format("`{}` changes it here", change->second.stage)});
    }
    if (field.writable) help += fmt::format("; to follow it, assign to `{}` as it changes", field.name);
    fail(context, place.file >= 0 ? place : field.state->place,
         fmt::format("`{}` works this out only once, before `start`, so it would not follow `{}`, which changes later",
                     field.state->text, name),
         help, notes);
  }
}

// A field that the steps change has only its first value from its sources, but that is lost if `start` is to fill them.
// That is not so if the steps follow the source, nor if it is where `start` and the steps copy the field to show it.
void refuse_late_filling(const Context& context, const OnceField& field, const Changes& sources, const Changes& started,
                         const std::map<Location, Change>& changed, bool start_reads_field) {
  for (const auto& source : sources) {
    const auto filled = started.find(source.first);
    if (filled == started.end() || first_use(context, context.program.step, {source})) continue;
    const auto change = changed.find(source.first);
    if (change == changed.end() || (start_reads_field && change->second.stage != "start")) continue;
    refuse_frozen(context, field, {source}, {{source.first, {"start", filled->second}}});
  }
}

void restart_on_settings(Context& context, const OnceField& field, const Changes& sources) {
  for (const auto& [variable, position] : context.settings.positions) {
    if (sources.contains(variable)) context.program.interface.quantities[position].once = true;
  }
  for (ir::Widget& widget : context.program.interface.widgets) {
    if (widget.kind != "slider") continue;
    const auto& setting = std::get<ir::Quantity>(widget.properties.at("setting"));
    double& live = std::get<ir::Constant>(widget.properties.at("live")).values[0];
    const auto is_source = [&](ir::VariableId variable) { return sources.contains(variable); };
    if (live == 0 || std::ranges::none_of(setting.variables, is_source)) continue;
    live = 0;
    warn(context, widget.place,
         fmt::format("this slider restarts the run, because `{}` is made from its setting", field.state->text),
         "leave out `live`");
  }
}

}  // namespace

void check_once_fields(Context& context, const ir::Block& start, const ir::Block& paused) {
  const std::vector<OnceField> fields = once_fields(context);
  if (fields.empty()) return;
  const Ancestry ancestry(context);
  const std::map<Location, Change> changed = later_changes(context, start, paused, fields);
  const Changes started = changes(context, start);
  for (const OnceField& field : fields) {
    std::vector<Holder> holders;
    list_holders(field.value, holders);
    const Changes sources = ancestry.sources(std::move(holders), locations_in(*field.whole));
    Changes targets;
    for (const Location& target : locations_in(field.value)) {
      if (const auto change = changed.find(target); change != changed.end()) targets[target] = change->second.place;
    }
    const auto is_stepped = [&](const auto& target) { return changed.at(target.first).stage == "main"; };
    const auto is_started = [&](const auto& target) { return started.contains(target.first); };
    const bool stepped = std::ranges::any_of(targets, is_stepped);
    if (!stepped) restart_on_settings(context, field, sources);
    attempt(context, [&] {
      if (targets.empty()) refuse_frozen(context, field, sources, changed);
      if (!stepped || std::ranges::any_of(targets, is_started)) return;
      refuse_late_filling(context, field, sources, started, changed, first_use(context, start, targets).has_value());
    });
  }
}

}  // namespace lusine::check
