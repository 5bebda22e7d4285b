#include "derive/tangents.h"

#include <fmt/format.h>

#include <bit>
#include <limits>
#include <optional>
#include <utility>

#include "derive/copies.h"
#include "derive/partials.h"

namespace lusine::derive {

using ir::Op;

void Tangents::for_each_direction(const Holder& holder, const std::function<void(int)>& work) const {
  for (Directions left = marks_of(active_, holder); left != 0; left &= left - 1) work(std::countr_zero(left));
}

ir::ValueId Tangents::of(ir::ValueId value, int direction) const {
  const auto found = values_.find({value, direction});
  return found == values_.end() ? ir::ValueId::none : found->second;
}

ir::VariableId Tangents::of(ir::VariableId variable, int direction) {
  if ((marks_of(active_, variable) >> direction & 1) == 0) return ir::VariableId::none;
  const auto [entry, is_new] = variables_.try_emplace({variable, direction});
  if (is_new) {
    entry->second =
        new_variable(program_, {fmt::format("d{}({})", direction, program_.variables[ir::at(variable)].name)});
  }
  return entry->second;
}

ir::ColumnId Tangents::of(ir::ColumnId column, int direction) {
  const auto [entry, is_new] = columns_.try_emplace({column, direction}, ir::ColumnId::none);
  if (is_new && (marks_of(active_, column) >> direction & 1) != 0) {
    const ir::Column& own = program_.columns[ir::at(column)];
    entry->second = new_column(
        program_, {.name = fmt::format("d{}({})", direction, own.name), .extent = own.extent, .kept = own.kept});
  }
  return entry->second;
}

Real Tangents::or_zero(ir::Maker& code, ir::ValueId value, int direction) const {
  const ir::ValueId tangent = of(value, direction);
  return tangent == ir::ValueId::none ? Real(code, 0.0) : Real(code, tangent);
}

void Tangents::carry(ir::Block& block) {
  for (ir::Instruction& instruction : std::exchange(block, {})) {
    ir::Maker code(program_, block, instruction);
    if (instruction.op == Op::parallel) {
      carry_kernel(block, std::move(instruction));
    } else if (instruction.op == Op::solve) {
      block.push_back(instruction);
      carry_solve(code, instruction);
    } else if (!instruction.blocks.empty()) {
      for (ir::Block& inner : instruction.blocks) carry(inner);
      block.push_back(std::move(instruction));
    } else {
      constants_.note(instruction);
      if (instruction.mark == ir::Mark::change) measure_change(code, instruction);
      block.push_back(instruction);
      ir::is_pure(instruction.op) ? carry_pure(code, instruction) : mirror(code, instruction);
    }
  }
}

// The square of a length has no corner, though the length has.
bool Tangents::carry_square(ir::Maker& code, const ir::Instruction& instruction) {
  const auto corner = corners_.find(instruction.operands[0]);
  const bool is_square = (instruction.op == Op::multiply && instruction.operands[0] == instruction.operands[1]) ||
                         (instruction.op == Op::pow && constants_.of(instruction.operands[1]) == 2);
  if (!is_square || corner == corners_.end()) return false;
  const Real inner(code, corner->second.operands[0]);
  for_each_direction(instruction.result, [&](int direction) {
    const Real change = or_zero(code, inner, direction);
    values_[{instruction.result, direction}] = corner->second.op == Op::sqrt ? change : (inner + inner) * change;
  });
  return true;
}

// Each tangent counts for a change in its setting by the setting's own size, or by 1 if that is zero.
void Tangents::measure_change(ir::Maker& code, ir::Instruction& instruction) const {
  Real squares(code, 0.0);
  for (int direction = 0; const ir::Direction& one : program_.derivatives.directions) {
    const ir::ValueId tangent = of(instruction.operands[1], direction++);
    if (tangent == ir::ValueId::none) continue;
    const Real setting(code, code.give({.op = Op::load, .variable = one.variable}));
    const Real change = setting.where(setting.test(Op::not_equal, setting.number(0)), setting.number(1)) * tangent;
    squares = squares + change * change;
  }
  instruction.operands[2] = squares.of(Op::sqrt);
}

void Tangents::carry_pure(ir::Maker& code, const ir::Instruction& instruction) {
  if (!is_smooth(instruction)) return;
  if (instruction.op == Op::sqrt || instruction.op == Op::absolute) corners_[instruction.result] = instruction;
  if (carry_square(code, instruction)) return;
  const std::vector<ir::ValueId>& operands = instruction.operands;
  std::array<std::optional<Partial>, 3> partials;
  for_each_direction(instruction.result, [&](int direction) {
    ir::ValueId& sum = values_[{instruction.result, direction}] = ir::ValueId::none;
    if (instruction.op == Op::select) {
      if (of(operands[1], direction) == ir::ValueId::none && of(operands[2], direction) == ir::ValueId::none) return;
      Real otherwise = or_zero(code, operands[2], direction);
      if (instruction.mark == ir::Mark::corner) {
        otherwise = otherwise.number(std::numeric_limits<double>::infinity())
                        .where(otherwise.test(Op::not_equal, otherwise.number(0)));
      }
      sum = or_zero(code, operands[1], direction).where(operands[0], otherwise);
      return;
    }
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const ir::ValueId change = of(operands[i], direction);
      if (change == ir::ValueId::none) continue;
      if (!partials[i]) partials[i] = partial_of(code, instruction, i);
      sum = add_product(code, sum, *partials[i], change);
    }
  });
}

// What only moves or adds numbers does the same to their tangents. One that is not finite stops nothing, since no
// result may depend on it.
void Tangents::mirror(ir::Maker& code, const ir::Instruction& instruction) {
  const Op op = instruction.op;
  if (op == Op::reduce && instruction.combine != Op::add) return note_extreme(code, instruction);
  const bool of_local = op == Op::get || op == Op::set || op == Op::reduce;
  const bool gives = instruction.result != ir::ValueId::none;
  const Holder target = gives             ? Holder(instruction.result)
                        : of_local        ? Holder(instruction.operands[0])
                        : op == Op::store ? Holder(instruction.variable)
                                          : Holder(instruction.column);
  for_each_direction(target, [&](int direction) {
    ir::Instruction copy = instruction;
    copy.fault = ir::FaultId::none;
    if (of_local) copy.operands[0] = of(copy.operands[0], direction);
    if (copy.variable != ir::VariableId::none) copy.variable = of(copy.variable, direction);
    if (op == Op::swap) copy.other = of(copy.other, direction);
    if (copy.column != ir::ColumnId::none) {
      copy.column = of(copy.column, direction);
      // As for the unknown of a solve, while its operator is carried.
      if (copy.column == ir::ColumnId::none) return;
    }
    if (op == Op::local || (!gives && op != Op::swap && op != Op::permute))
      copy.operands.back() = or_zero(code, copy.operands.back(), direction);
    if (!gives) return code.add(std::move(copy));
    values_[{instruction.result, direction}] = code.give(std::move(copy));
  });
}

// From A x = b follows A dx = db − dA x, which the same method solves.
void Tangents::carry_solve(ir::Maker& code, const ir::Instruction& solve) {
  if (marks_of(active_, solve.column) == 0) return;
  const ir::Extent extent = program_.columns[ir::at(solve.column)].extent;
  struct Columns {
    ir::ColumnId unknown;
    ir::ColumnId given;
    ir::ColumnId right;
  };
  std::map<int, Columns> by_direction;
  for_each_direction(solve.column, [&](int direction) {
    const Columns& own = by_direction[direction] = {of(solve.column, direction), of(solve.other, direction),
                                                    ir::new_scratch(program_, solve.other, "tangent", extent)};
    columns_[{solve.column, direction}] = ir::ColumnId::none;
    columns_[{solve.other, direction}] = own.right;
  });
  ir::Block image = solve.blocks[0];
  carry(image);
  const ir::ColumnId unwanted = ir::new_scratch(program_, solve.other, "image", extent);
  ir::walk(image, [&](ir::Instruction& each) {
    if (each.column == solve.other) each.column = unwanted;
  });
  renumber(program_, image);
  for (ir::Instruction& each : image) code.keep(std::move(each));
  for (const auto& [direction, own] : by_direction) {
    columns_[{solve.column, direction}] = own.unknown;
    columns_[{solve.other, direction}] = own.given;
    code.kernel(extent, {},
                [&](ir::Maker& row) { row.write(own.right, Real(row, row.read(own.given)) - row.read(own.right)); });
    code.keep(solve_again(program_, solve, own.unknown, own.right));
  }
}

}  // namespace lusine::derive
