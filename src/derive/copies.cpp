#include "derive/copies.h"

#include <map>
#include <unordered_map>

#include "derive/reals.h"

namespace lusine::derive {

void renumber(ir::Program& program, ir::Block& block) {
  std::unordered_map<ir::ValueId, ir::ValueId> numbers;
  ir::walk(block, [&](ir::Instruction& each) {
    if (each.result != ir::ValueId::none) each.result = numbers[each.result] = ir::new_value(program);
  });
  // A `while` comes before its condition.
  ir::walk(block, [&](ir::Instruction& each) {
    for (ir::ValueId& operand : each.operands) {
      if (const auto found = numbers.find(operand); found != numbers.end()) operand = found->second;
    }
  });
}

ir::Instruction solve_again(ir::Program& program, const ir::Instruction& solve, ir::ColumnId unknown,
                            ir::ColumnId right) {
  ir::Block copy{solve};
  renumber(program, copy);
  std::map<ir::VariableId, ir::VariableId> own;
  ir::walk(copy, [&](const ir::Instruction& each) {
    if (each.op == ir::Op::store && !own.contains(each.variable))
      own[each.variable] = new_variable(program, program.variables[ir::at(each.variable)]);
  });
  ir::walk(copy, [&](ir::Instruction& each) {
    for (ir::ColumnId* column : {&each.column, &each.other})
      *column = *column == solve.column ? unknown : *column == solve.other ? right : *column;
    if (const auto found = own.find(each.variable); found != own.end()) each.variable = found->second;
    if (each.mark == ir::Mark::for_derivative) each.constant = 1;
  });
  return std::move(copy[0]);
}

}  // namespace lusine::derive
