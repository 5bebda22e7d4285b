#include "derive/forward.h"

#include <fmt/format.h>

#include <algorithm>

#include "derive/decisions.h"
#include "derive/tangents.h"
#include "ir/cells.h"

namespace lusine::derive {
namespace {

void add_directions(ir::Program& program, const std::string& name) {
  const ir::Quantity& setting = ir::find_setting(program.interface, name);
  if (setting.structural) {
    throw Refusal(fmt::format(
        "there is no derivative by `{}`: it decides a size, a spacing or something else that is fixed when compiling",
        setting.name));
  }
  if (setting.format.kind != ir::Kind::real)
    throw Refusal(fmt::format("there is no derivative by `{}`, since it is not a `float`", setting.name));
  std::vector<ir::Direction>& directions = program.derivatives.directions;
  if (std::ranges::count(directions, setting.name, &ir::Direction::setting) > 0) return;
  for (const ir::VariableId variable : setting.variables)
    directions.push_back({setting.name, variable, setting.format.scale});
  if (directions.size() > most_directions) {
    throw Refusal(fmt::format("derivatives can be taken by at most {} numbers in a run", most_directions));
  }
}

// The real variables of the state and of the widgets.
std::vector<ir::VariableId> results_of(const ir::Interface& interface) {
  std::vector<ir::VariableId> results;
  const auto add = [&](const ir::Quantity& quantity) {
    if (quantity.format.kind == ir::Kind::real)
      results.insert(results.end(), quantity.variables.begin(), quantity.variables.end());
  };
  std::ranges::for_each(interface.quantities, add);
  if (interface.clock.time) add(*interface.clock.time);
  for (const ir::Widget& widget : interface.widgets) {
    for (const auto& [name, property] : widget.properties) {
      if (const auto* quantity = std::get_if<ir::Quantity>(&property)) add(*quantity);
    }
  }
  std::ranges::sort(results);
  results.erase(std::ranges::unique(results).begin(), results.end());
  return results;
}

}  // namespace

void differentiate_forwards(ir::Program& program, std::span<const std::string> settings) {
  for (const std::string& name : settings) add_directions(program, name);
  std::vector<ir::Direction>& directions = program.derivatives.directions;
  Marks seeds;
  for (std::size_t i = 0; i < directions.size(); ++i) seeds[directions[i].variable] = Directions{1} << i;
  const std::array<const ir::Block*, 3> stages{&program.start, &program.step, &program.measure};
  std::vector<ir::VariableId> results = results_of(program.interface);
  {
    const Dependence dependence(program, stages);
    watch_decisions(program, dependence, dependence.descendants(seeds), results);
  }
  for (const ir::Decision& decision : program.derivatives.decisions) {
    if (decision.margin != ir::VariableId::none) results.push_back(decision.margin);
  }

  const Dependence dependence(program, stages);
  const Marks varying = dependence.descendants(seeds);
  const Directions opaque = marks_of(varying, JunctionId::natives);
  Marks wanted;
  for (const ir::VariableId result : results) wanted[result] = ~opaque;
  for (const ir::Block* stage : stages) {
    ir::walk(*stage, [&](const ir::Instruction& each) {
      if (each.mark == ir::Mark::change) wanted[each.operands[1]] = ~opaque;
    });
  }
  Tangents tangents(program, common(varying, dependence.ancestors(std::move(wanted))));
  for (ir::Block* stage : ir::stages(program)) tangents.carry(*stage);
  for (int i = 0; i < std::ssize(directions); ++i) {
    directions[i].by_differences = (opaque >> i & 1) != 0;
    for (const ir::VariableId result : results) {
      if ((marks_of(varying, result) >> i & 1) != 0) directions[i].tangents[result] = tangents.of(result, i);
    }
    if (directions[i].by_differences) continue;
    program.variables[ir::at(tangents.of(directions[i].variable, i))].initial = 1;
  }
}

}  // namespace lusine::derive
