// Writes out each turn of a short loop whose counter is an offset from the kernel's row, so that it is a stencil.
#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "ir/cells.h"
#include "ir/passes.h"
#include "ir/passes/rewrite.h"

namespace lusine::ir {
namespace {

// Instructions that one loop may become: enough for 11 × 11 cells, or 5 × 5 × 5.
constexpr double largest_unrolled = 2000;
constexpr double most_turns = 11;

class Unroller {
 public:
  explicit Unroller(Program& program) : program_(program) {}

  void visit(Block& block) {
    rewrite(block, [&](Instruction& instruction, Block& out) {
      if (instruction.op == Op::constant && instruction.type == Type::integer) {
        constants_[instruction.result] = instruction.constant;
      }
      if (instruction.op == Op::row || moves_row(instruction)) rows_.insert(instruction.result);
      if (instruction.op == Op::parallel) allowance_ = 2 * largest_unrolled;
      for (Block& inner : instruction.blocks) visit(inner);
      return instruction.op != Op::for_ || !unroll(instruction, out);
    });
  }

 private:
  using Names = std::unordered_map<ValueId, ValueId>;

  bool unroll(const Instruction& loop, Block& out) {
    const auto begin = constants_.find(loop.operands[0]);
    const auto end = constants_.find(loop.operands[1]);
    if (begin == constants_.end() || end == constants_.end()) return false;
    const double first = begin->second;
    const double turns = std::max(end->second - first, 0.0);
    if (turns > most_turns || !offsets_row(loop)) return false;
    double size = 0;
    walk(loop.blocks[0], [&](const Instruction&) { size += turns; });
    if (size > std::min(largest_unrolled, allowance_)) return false;
    allowance_ -= size;

    for (int turn = 0; turn < static_cast<int>(turns); ++turn) {
      out.push_back({.type = Type::integer, .result = fresh(), .constant = first + turn, .place = loop.place});
      Names names{{loop.result, out.back().result}};
      Block body = loop.blocks[0];
      rename(body, names);
      std::ranges::move(body, std::back_inserter(out));
    }
    return true;
  }

  static bool takes(const Instruction& instruction, const std::unordered_set<ValueId>& values) {
    return std::ranges::any_of(instruction.operands, [&](ValueId operand) { return values.contains(operand); });
  }

  bool moves_row(const Instruction& sum) const {
    return (sum.op == Op::add || sum.op == Op::subtract) && takes(sum, rows_);
  }

  // And holds no other loop.
  bool offsets_row(const Instruction& loop) const {
    std::unordered_set<ValueId> turning{loop.result};
    bool offsets = false;
    bool nested = false;
    walk(loop.blocks[0], [&](const Instruction& each) {
      nested = nested || is_loop(each) || each.op == Op::parallel;
      if (!is_pure(each.op) || !takes(each, turning)) return;
      turning.insert(each.result);
      offsets = offsets || moves_row(each);
    });
    return offsets && !nested;
  }

  void rename(Block& block, Names& names) {
    walk(block, [&](Instruction& each) {
      for (ValueId& operand : each.operands) {
        if (const auto found = names.find(operand); found != names.end()) operand = found->second;
      }
      if (each.result == ValueId::none) return;
      const ValueId name = fresh();
      names[std::exchange(each.result, name)] = name;
      if (each.op == Op::row || moves_row(each)) rows_.insert(name);
    });
  }

  ValueId fresh() { return ValueId{program_.value_count++}; }

  Program& program_;
  std::unordered_map<ValueId, double> constants_;
  std::unordered_set<ValueId> rows_;  // With or without offsets.
  double allowance_ = 0;              // What this kernel may still grow by.
};

}  // namespace

void unroll_stencils(Program& program) {
  Unroller unroller(program);
  for (Block* stage : stages(program)) unroller.visit(*stage);
}

}  // namespace lusine::ir
