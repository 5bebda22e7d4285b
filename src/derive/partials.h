// The derivative of each pure operation by each of its operands.
//
// At a corner it is the mean of those on the two sides, as a central difference would give: 0 for `absolute`, and half
// for each operand of a `minimum` or `maximum` at a tie.
#pragma once

#include "ir/passes/rewrite.h"

namespace lusine::derive {

// Whether a pure operation's result has a derivative that may be other than zero.
bool is_smooth(const ir::Instruction& instruction);

struct Partial {
  ir::ValueId factor = ir::ValueId::none;  // None for 1.
  bool negated = false;
  ir::ValueId gate = ir::ValueId::none;  // Where this is false, it is zero whatever it multiplies.
  // It may be infinite where the result is not, as for a root of zero. It still makes no change of no change, which
  // gives the length of a zero vector the derivative zero.
  bool steep = false;
};

// Emits it, after the instruction.
Partial partial_of(ir::Maker& code, const ir::Instruction& instruction, std::size_t operand);

// `sum` plus the partial times `change`. A sum of none is zero.
ir::ValueId add_product(ir::Maker& code, ir::ValueId sum, const Partial& partial, ir::ValueId change);

}  // namespace lusine::derive
