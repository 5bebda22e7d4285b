#include "gpu/values.h"

namespace lusine::gpu {
namespace {

// Calls `visit(instruction, home)` on everything, where `home` is the block of the piece or kernel that holds it.
template <typename Visit>
void walk_homes(const Schedule& schedule, const Visit& visit) {
  const auto walk_home = [&](const ir::Block& home) {
    ir::walk(home, [&](const ir::Instruction& instruction) { visit(instruction, &home); });
  };
  for (const Piece& piece : schedule.pieces) {
    for (const Kernel& kernel : piece.kernels) walk_home(kernel.code.blocks[0]);
    walk_home(piece.code);
  }
}

}  // namespace

Values describe_values(const Schedule& schedule, Word first_word) {
  Values values{.end = first_word};
  std::unordered_map<ir::ValueId, const ir::Block*> homes;
  walk_homes(schedule, [&](const ir::Instruction& instruction, const ir::Block* home) {
    if (instruction.result == ir::ValueId::none) return;
    const ir::Type type = instruction.op == ir::Op::for_ ? ir::Type::integer : instruction.type;
    values.all[instruction.result] = {instruction.op, type, instruction.constant};
    homes[instruction.result] = home;
  });

  const auto use = [&](ir::ValueId id, const ir::Block* where) {
    Value& value = values.all.at(id);
    if (homes.at(id) != where && value.op != ir::Op::constant && !value.word) value.word = values.end++;
  };
  walk_homes(schedule, [&](const ir::Instruction& instruction, const ir::Block* home) {
    for (const ir::ValueId operand : instruction.operands) use(operand, home);
  });
  for (const Piece& piece : schedule.pieces) {
    if (piece.condition != ir::ValueId::none) use(piece.condition, &piece.code);
    for (const Kernel& kernel : piece.kernels) {
      for (const ir::ValueId bound : kernel.code.operands) use(bound, nullptr);
    }
  }
  return values;
}

}  // namespace lusine::gpu
