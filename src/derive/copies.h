// Second copies of code.
#pragma once

#include "ir/program.h"

namespace lusine::derive {

// Gives new numbers to the values that the block defines.
void renumber(ir::Program& program, ir::Block& block);

// A `solve` with the same operator and method, for another unknown and right-hand side. It changes no state of theirs.
ir::Instruction solve_again(ir::Program& program, const ir::Instruction& solve, ir::ColumnId unknown,
                            ir::ColumnId right);

}  // namespace lusine::derive
