// Moves out of each kernel what is the same for all its rows, so that it is computed once.
#include <algorithm>

#include "ir/cells.h"
#include "ir/passes.h"

namespace lusine::ir {
namespace {

class Hoister {
 public:
  explicit Hoister(const Program& program)
      : columns_(program.columns), cells_(program), varies_(program.value_count), positions_(program.value_count, -1) {}

  void uniform(Block& block) {
    Block out;
    out.reserve(block.size());
    for (Instruction& instruction : block) {
      note_position(instruction);
      if (instruction.op == Op::parallel) {
        written_ = cells_.written(instruction);
        hoist(instruction.blocks[0], out);
      } else {
        for (Block& inner : instruction.blocks) uniform(inner);
      }
      out.push_back(std::move(instruction));
    }
    block = std::move(out);
  }

 private:
  void hoist(Block& block, Block& out) {
    Block rest;
    rest.reserve(block.size());
    for (Instruction& instruction : block) {
      note_position(instruction);
      const bool moves = may_move(instruction);
      if (!moves && instruction.result != ValueId::none) varies_[at(instruction.result)] = true;
      for (Block& inner : instruction.blocks) hoist(inner, out);
      (moves ? out : rest).push_back(std::move(instruction));
    }
    block = std::move(rest);
  }

  void note_position(const Instruction& instruction) {
    if (instruction.op == Op::constant) positions_[at(instruction.result)] = instruction.constant;
  }

  // What moves will run even where its branch, or the kernel, would not have. So it must be unable to fail.
  bool may_move(const Instruction& instruction) const {
    if (std::ranges::any_of(instruction.operands, [&](ValueId operand) { return varies_[at(operand)]; })) return false;
    if (instruction.op != Op::gather) {
      return is_pure(instruction.op) || instruction.op == Op::load || instruction.op == Op::get;
    }
    const double position = positions_[at(instruction.operands[0])];
    return position >= 0 && position < static_cast<double>(rows(columns_[at(instruction.column)].extent)) &&
           !std::ranges::binary_search(written_, cells_.of(instruction.column));
  }

  const std::vector<Column>& columns_;
  Cells cells_;
  std::vector<bool> varies_;
  std::vector<double> positions_;  // Negative unless the value is a constant.
  std::vector<Cell> written_;      // By the kernel at hand.
};

}  // namespace

void hoist_uniform_code(Program& program) {
  Hoister hoister(program);
  for (Block* stage : stages(program)) hoister.uniform(*stage);
}

}  // namespace lusine::ir
