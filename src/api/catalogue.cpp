#include "api/catalogue.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/advice.h"
#include "base/errors.h"
#include "ir/cells.h"
#include "runtime/widgets.h"

namespace lusine::api {
namespace {

template <typename Counts>
std::vector<bool> cells_in(std::initializer_list<const ir::Block*> stages, const ir::Cells& cells,
                           const Counts& counts) {
  std::vector<bool> found(cells.count());
  for (const ir::Block* stage : stages) {
    ir::walk(*stage, [&](const ir::Instruction& instruction) {
      cells.accesses(instruction, [&](const ir::Access& access) {
        if (counts(instruction, access)) found[access.cell] = true;
      });
    });
  }
  return found;
}

bool any_of(const std::vector<bool>& cells, const ir::Quantity& quantity) {
  return std::ranges::any_of(quantity.variables, [&](ir::VariableId id) { return cells[ir::Cells::of(id)]; });
}

bool any_read(const ir::Instruction&, const ir::Access& access) { return access.reads; }
bool any_write(const ir::Instruction&, const ir::Access& access) { return access.writes; }

// Native modules only ever add rows.
bool own_write(const ir::Instruction& instruction, const ir::Access& access) {
  return access.writes && instruction.op != ir::Op::native;
}

Kind kind_of(ir::Kind kind) {
  switch (kind) {
    case ir::Kind::boolean: return Kind::boolean;
    case ir::Kind::integer:
    case ir::Kind::unsigned_integer: return Kind::integer;
    case ir::Kind::enumeration: return Kind::enumeration;
    case ir::Kind::text: return Kind::text;
    case ir::Kind::real: break;
  }
  return Kind::real;
}

struct Range {
  double least = 0;
  double most = 0;
};

template <typename Number>
constexpr Range range_of{std::numeric_limits<Number>::lowest(), std::numeric_limits<Number>::max()};

Range held_range(const ir::Program& program, const ir::Format& format) {
  switch (format.kind) {
    case ir::Kind::boolean: return {0, 1};
    case ir::Kind::integer: return range_of<std::int32_t>;
    case ir::Kind::unsigned_integer: return range_of<std::uint32_t>;
    case ir::Kind::enumeration: return {0, static_cast<double>(format.choices.size()) - 1};
    case ir::Kind::text: return {0, static_cast<double>(program.texts.size()) - 1};
    case ir::Kind::real: break;
  }
  return program.precision == ir::Precision::single ? range_of<float> : range_of<double>;
}

}  // namespace

Catalogue::Catalogue(const ir::Program& program) {
  const ir::Cells cells(program);
  read_by_start_ = cells_in({&program.start}, cells, any_read);
  read_by_steps_ = cells_in({&program.step, &program.measure}, cells, any_read);
  const std::vector<bool> measured = cells_in({&program.measure}, cells, any_write);
  const std::vector<bool> stepped = cells_in({&program.step}, cells, own_write);
  const auto is_measured = [&](auto part) { return measured[cells.of(part)]; };

  for (const ir::Quantity& quantity : program.interface.quantities) {
    if (ir::hidden(quantity)) continue;
    const bool result = any_of(measured, quantity);
    targets_.push_back({.name = quantity.name,
                        .quantity = &quantity,
                        .measured = result,
                        .reported = quantity.readonly,
                        .writable = !result && !quantity.setting && !quantity.readonly});
  }
  for (const ir::Collection& collection : program.interface.collections) {
    if (collection.name.empty() || collection.name.starts_with("lusine.")) continue;
    const bool counted = collection.count != ir::VariableId::none;
    const bool refilled = counted && is_measured(collection.count);
    for (const ir::Field& field : collection.fields) {
      const bool result = refilled || std::ranges::any_of(field.columns, is_measured);
      targets_.push_back({.name = collection.name + "." + field.name,
                          .collection = &collection,
                          .field = &field,
                          .measured = result,
                          .reported = field.readonly,
                          .resized = refilled || (counted && stepped[ir::Cells::of(collection.count)]),
                          .writable = !result && !field.readonly});
    }
  }
  for (std::size_t position = 0; position < targets_.size(); ++position) {
    const Target& target = targets_[position];
    positions_.emplace(target.name, position);
    // The program itself has no name for the one field of rows that are not structs.
    const bool plain =
        target.field != nullptr && target.collection->fields.size() == 1 && target.field->name == "value";
    if (plain) positions_.emplace(target.collection->name, position);
  }
}

const Target& Catalogue::find(std::string_view name) const {
  if (const auto found = positions_.find(name); found != positions_.end()) return targets_[found->second];
  const Target* setting = nullptr;
  std::vector<std::string> known;
  std::optional<std::string> part;
  for (const Target& target : targets_) {
    known.push_back(target.name);
    if (!part && target.name.starts_with(fmt::format("{}.", name))) part = target.name;
    if (target.quantity == nullptr || !target.quantity->setting) continue;
    if (known.emplace_back(target.name.substr(target.name.find('.') + 1)) != name) continue;
    if (setting != nullptr) {
      throw Refusal(fmt::format("`{}` may be `{}` or `{}`; give its whole name", name, setting->name, target.name));
    }
    setting = &target;
  }
  if (setting != nullptr) return *setting;
  if (part) throw Refusal(fmt::format("`{}` has fields; name one, such as `{}`", name, *part));
  throw Refusal(fmt::format("the program has no `{}`{}", name, base::advice(name, known)));
}

bool Catalogue::start_reads(const ir::Quantity& setting) const { return any_of(read_by_start_, setting); }

bool Catalogue::steps_read(const ir::Quantity& setting) const { return any_of(read_by_steps_, setting); }

Entry describe(const ir::Program& program, std::string name, const ir::Format& format) {
  Entry entry{.name = std::move(name),
              .kind = kind_of(format.kind),
              .shape = format.shape,
              .unit = runtime::si_unit_name(format.unit),
              .written_unit = format.unit.name,
              .choices = format.kind == ir::Kind::text ? program.texts : format.choices,
              .cycles = format.unit.cycles,
              .angles = format.unit.angles,
              .change = format.unit.may_be_change};
  std::ranges::transform(format.unit.dimension.powers, entry.dimension.begin(), &units::Ratio::value);
  return entry;
}

std::vector<double> held_values(const ir::Program& program, const Target& target, std::span<const double> values) {
  const ir::Format& format = target.format();
  const bool whole = format.kind != ir::Kind::real;
  const auto [least, most] = held_range(program, format);
  std::vector<double> held;
  held.reserve(values.size());
  for (const double value : values) {
    const double one = value / format.scale;
    if (one >= least && one <= most && (!whole || one == std::floor(one))) {
      held.push_back(one);
      continue;
    }
    const std::string row =
        target.field != nullptr ? fmt::format(" in row {}", held.size() / runtime::components(format)) : "";
    const std::string cause = whole                  ? fmt::format("it takes whole numbers from {} to {}", least, most)
                              : std::isfinite(value) ? "it does not fit the precision"
                                                     : "state must be finite";
    throw Refusal(fmt::format("cannot write {} to `{}`{}: {}", value, target.name, row, cause));
  }
  return held;
}

}  // namespace lusine::api
