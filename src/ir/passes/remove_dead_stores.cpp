// Removes what is written and then replaced, or left in scratch, without being read.
#include "ir/passes.h"
#include "ir/passes/liveness.h"

namespace lusine::ir {

void remove_dead_stores(Program& program) {
  const Cells cells(program);
  edit_backwards(program, cells, [&](const Instruction& instruction, const std::vector<bool>& live, Block&) {
    if (instruction.result != ValueId::none || instruction.op == Op::native) return true;
    bool writes = false;
    bool is_read = false;
    cells.accesses(instruction, [&](const Access& access) {
      writes = writes || access.writes;
      is_read = is_read || live[access.cell];
    });
    return !writes || is_read;
  });
}

}  // namespace lusine::ir
