// Turns the copy of a whole column into a swap, where the source is not read again.
#include <map>
#include <set>

#include "ir/passes.h"
#include "ir/passes/liveness.h"

namespace lusine::ir {
namespace {

// Takes copies off the end of a kernel. Each may free the next, as in `previous = current; current = next;`.
void peel_copies(const Cells& cells, Block& kernel, const std::vector<bool>& live, Block& swaps) {
  std::map<ValueId, ColumnId> sources;
  std::map<ColumnId, int> writes;
  walk(kernel, [&](const Instruction& instruction) {
    if (instruction.op == Op::read && instruction.offset == Offset{}) sources[instruction.result] = instruction.column;
    if (instruction.op == Op::write) ++writes[instruction.column];
  });
  std::map<ColumnId, bool> live_before_swaps;
  const auto is_live = [&](ColumnId column) {
    return live_before_swaps.try_emplace(column, live[cells.of(column)]).first->second;
  };

  std::set<ColumnId> touched_later;
  for (std::size_t i = kernel.size(); i-- > 0;) {
    const Instruction& copy = kernel[i];
    // A write that checks its values has more to do than to copy.
    const bool plain = copy.op == Op::write && copy.fault == FaultId::none && !touched_later.contains(copy.column);
    const auto source = plain ? sources.find(copy.operands[0]) : sources.end();
    if (source == sources.end() || writes[source->second] > 0 || is_live(source->second) || !is_live(copy.column)) {
      walk_from(copy, [&](const Instruction& instruction) { touched_later.insert(instruction.column); });
      continue;
    }
    swaps.insert(
        swaps.begin(),
        {.op = Op::swap, .type = copy.type, .column = copy.column, .other = source->second, .place = copy.place});
    live_before_swaps[source->second] = true;
    live_before_swaps[copy.column] = false;
    --writes[copy.column];
    kernel.erase(kernel.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

}  // namespace

void swap_buffers(Program& program) {
  const Cells cells(program);
  edit_backwards(program, cells, [&](Instruction& instruction, const std::vector<bool>& live, Block& added) {
    if (covers_all_rows(instruction)) peel_copies(cells, instruction.blocks[0], live, added);
    return true;
  });
}

}  // namespace lusine::ir
