#include "simd/checks.h"

#include <algorithm>
#include <set>

namespace lusine::simd {
namespace {

using ir::Op;

bool is_checked_write(const ir::Instruction& instruction) {
  return instruction.op == Op::write && instruction.fault != ir::FaultId::none;
}

// The number of leading operands that must be finite for the result to be.
std::size_t needed_operands(Op op) {
  switch (op) {
    case Op::add:
    case Op::subtract:
    case Op::multiply: return 2;
    case Op::divide:
    case Op::negate:
    case Op::absolute:
    case Op::sqrt: return 1;
    default: return 0;
  }
}

// A check may wait only if the value will still be in its column, and no loop can spin on it meanwhile.
std::vector<Check> postpone(const Kernel& kernel) {
  std::vector<Check> checks;
  std::vector<const ir::Instruction*> waiting;
  const auto hasten = [&](const auto& applies) {
    std::erase_if(waiting, [&](const ir::Instruction* write) {
      if (applies(*write)) checks[at(write->fault)] = Check::at_once;
      return applies(*write);
    });
  };
  const auto visit = [&](const ir::Block& block, const auto& recurse) -> void {
    for (const ir::Instruction& instruction : block) {
      if (instruction.op == Op::write || instruction.op == Op::scatter) {
        hasten([&](const ir::Instruction& write) { return write.column == instruction.column; });
      }
      if (instruction.fault != ir::FaultId::none) {
        checks.push_back(is_checked_write(instruction) ? Check::at_end : Check::at_once);
      }
      if (is_checked_write(instruction)) waiting.push_back(&instruction);
      for (const ir::Block& inner : instruction.blocks) recurse(inner, recurse);
      if (instruction.op == Op::while_ || instruction.op == Op::for_) hasten([](const auto&) { return true; });
    }
  };
  visit(kernel.body, visit);
  return checks;
}

// What must be finite for all of `pending` to be.
std::set<ir::ValueId> needed_by(std::vector<ir::ValueId> pending, const Values& values) {
  std::set<ir::ValueId> needed;
  while (!pending.empty()) {
    const ir::Instruction& definition = values.definition(pending.back());
    pending.pop_back();
    for (std::size_t i = 0; i < needed_operands(definition.op); ++i) {
      if (needed.insert(definition.operands[i]).second) pending.push_back(definition.operands[i]);
    }
  }
  return needed;
}

}  // namespace

std::vector<Check> choose_checks(const Kernel& kernel, const Values& values) {
  std::vector<Check> checks = postpone(kernel);
  const auto waits = [&](const ir::Instruction& each) {
    return is_checked_write(each) && checks[at(each.fault)] == Check::at_end;
  };

  std::vector<ir::ValueId> pending;
  for (const ir::Instruction& instruction : kernel.body) {
    if (waits(instruction)) pending.push_back(instruction.operands[0]);
  }
  const std::set<ir::ValueId> covered = needed_by(pending, values);
  ir::walk(kernel.body, [&](const ir::Instruction& each) {
    if (waits(each) && covered.contains(each.operands[0])) checks[at(each.fault)] = Check::implied;
  });
  return checks;
}

std::optional<ir::ValueId> find_witness(const ir::Instruction& loop, const ir::Block& block, ir::ValueId value,
                                        const Values& values) {
  for (const ir::Instruction& set : block) {
    if (set.op != Op::set) continue;
    const ir::ValueId local = set.operands[0];
    const std::set<ir::ValueId> needed = needed_by({set.operands[1]}, values);
    const auto carries = [&](const ir::Instruction& each) {
      return each.op == Op::get && each.operands[0] == local && needed.contains(each.result);
    };
    const auto replaces = [&](const ir::Instruction& each) {
      return each.result == local || (each.op == Op::set && each.operands[0] == local && &each != &set);
    };
    const ir::Block& body = loop.blocks[0];
    if (needed.contains(value) && any_instruction(body, carries) && !any_instruction(body, replaces)) return local;
  }
  return std::nullopt;
}

}  // namespace lusine::simd
