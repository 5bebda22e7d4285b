#include "ir/passes/liveness.h"

#include <algorithm>

namespace lusine::ir {
namespace {

class Sweep {
 public:
  Sweep(const Cells& cells, const Edit& edit) : cells_(cells), edit_(edit), live_(cells.count()) {
    for (Cell cell = 0; cell < cells.count(); ++cell) live_[cell] = cells.lasts(cell);
  }

  void through(Block& block) {
    Block reversed;
    reversed.reserve(block.size());
    Block added;
    for (auto instruction = block.rbegin(); instruction != block.rend(); ++instruction) {
      const bool kept = edit_(*instruction, live_, added);
      for (; !added.empty(); added.pop_back()) step_over(reversed.emplace_back(std::move(added.back())));
      if (kept) step_over(reversed.emplace_back(std::move(*instruction)));
    }
    std::ranges::reverse(reversed);
    block = std::move(reversed);
  }

 private:
  void step_over(Instruction& instruction) {
    if (instruction.op == Op::swap) {
      std::vector<bool>::swap(live_[cells_.of(instruction.column)], live_[cells_.of(instruction.other)]);
    } else if (instruction.blocks.empty()) {
      cells_.accesses(instruction, [&](const Access& access) {
        if (access.reads || access.replaces) live_[access.cell] = access.reads;
      });
    } else if (covers_all_rows(instruction)) {
      through(instruction.blocks[0]);
    } else {
      // One turn of a loop may be followed by another, and one row of an unordered kernel by any other.
      if (is_loop(instruction) || instruction.unordered) {
        for (const Cell cell : cells_.inputs(instruction)) live_[cell] = true;
      }
      if (!instruction.unordered) alternatives(instruction);
    }
  }

  // A cell is live before if it is in any block, or if it is after and the instruction may run no block.
  void alternatives(Instruction& instruction) {
    const std::vector<Cell> touched = cells_.touched(instruction);
    std::vector<bool> after;
    after.reserve(touched.size());
    for (const Cell cell : touched) after.push_back(live_[cell]);
    std::vector<bool> before = instruction.op == Op::if_ ? std::vector<bool>(touched.size()) : after;
    for (Block& block : instruction.blocks) {
      through(block);
      for (std::size_t i = 0; i < touched.size(); ++i) {
        before[i] = before[i] || live_[touched[i]];
        live_[touched[i]] = after[i];
      }
    }
    for (std::size_t i = 0; i < touched.size(); ++i) live_[touched[i]] = before[i];
  }

  const Cells& cells_;
  const Edit& edit_;
  std::vector<bool> live_;
};

}  // namespace

void edit_backwards(Program& program, const Cells& cells, const Edit& edit) {
  for (Block* stage : stages(program)) Sweep(cells, edit).through(*stage);
}

}  // namespace lusine::ir
