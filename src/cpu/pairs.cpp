#include "cpu/pairs.h"

#include <algorithm>
#include <map>

#include "cpu/analysis.h"

namespace lusine::cpu {
namespace {

using ir::Op;

bool is_root(const ir::Instruction& instruction, const Values& values) {
  return under_reciprocal_root(instruction, values).has_value();
}

bool prevents_retry(const ir::Instruction& instruction, const Values& values) {
  const auto may_fail = [](const ir::Block& block) {
    return any_instruction(block, [](const ir::Instruction& each) { return each.op == Op::require; });
  };
  switch (instruction.op) {
    case Op::local:
    case Op::get:
    case Op::set:
    case Op::load:
    case Op::row:
    case Op::inside:
    case Op::read: return false;
    case Op::gather: return values.stride(instruction.operands[0]) == Values::varying;
    case Op::require: return values.diverges(instruction);
    case Op::if_: return values.diverges(instruction) && std::ranges::any_of(instruction.blocks, may_fail);
    default: return !ir::is_pure(instruction.op);
  }
}

// Takes apart, to this depth, the products that lead to a root and that nothing else uses.
void add_factors(ir::ValueId value, int depth, const Values& values, std::vector<ir::ValueId>& factors) {
  const ir::Instruction& product = values.definition(value);
  const std::size_t before = factors.size();
  if (depth > 0 && product.op == Op::multiply && values.uses(value) == 1) {
    for (const ir::ValueId operand : product.operands) add_factors(operand, depth - 1, values, factors);
    const auto has_root = [&](ir::ValueId each) { return is_root(values.definition(each), values); };
    if (std::ranges::any_of(std::span(factors).subspan(before), has_root)) return;
    factors.resize(before);
  }
  factors.push_back(value);
}

}  // namespace

bool tests_own_row(const ir::Instruction& test, const ir::Instruction& loop, const Values& values) {
  const auto is_own_row = [&](ir::ValueId value) {
    return values.definition(value).op == Op::row && values.definition(value).axis == 0;
  };
  return (test.op == Op::equal || test.op == Op::not_equal) && std::ranges::count(test.operands, loop.result) == 1 &&
         std::ranges::any_of(test.operands, is_own_row);
}

bool skips_own_row(const ir::Instruction& loop, const Values& values) {
  return any_instruction(loop.blocks[0],
                         [&](const ir::Instruction& each) { return tests_own_row(each, loop, values); });
}

std::optional<ir::ValueId> under_reciprocal_root(const ir::Instruction& instruction, const Values& values) {
  if ((instruction.op != Op::rsqrt && instruction.op != Op::divide) || values.uniform(instruction.result))
    return std::nullopt;
  if (instruction.op == Op::rsqrt) return instruction.operands[0];
  const ir::Instruction& divisor = values.definition(instruction.operands[1]);
  if (values.constant(instruction.operands[0]) != 1 || divisor.op != Op::sqrt || values.uses(divisor.result) > 1)
    return std::nullopt;
  return divisor.operands[0];
}

bool can_hasten(const ir::Instruction& loop, const Values& values) {
  const ir::Block& body = loop.blocks[0];
  if (any_instruction(body, [&](const ir::Instruction& each) { return prevents_retry(each, values); })) return false;
  const auto takes_root = [&](const ir::Instruction& each) {
    return (each.op == Op::rsqrt || each.op == Op::sqrt) && !values.uniform(each.result);
  };
  return any_instruction(body, takes_root) || skips_own_row(loop, values) ||
         !quotients_sharing_divisors(loop, values).empty();
}

std::optional<Cube> as_cube(const ir::Instruction& product, const Values& values) {
  constexpr int power = 3;
  if (product.op != Op::multiply) return std::nullopt;
  std::vector<ir::ValueId> factors;
  for (const ir::ValueId operand : product.operands) add_factors(operand, power - 1, values, factors);
  const auto root = std::ranges::find_if(factors, [&](ir::ValueId each) {
    return is_root(values.definition(each), values) && values.uses(each) == power &&
           std::ranges::count(factors, each) == power;
  });
  if (root == factors.end() || factors.size() > power + 1) return std::nullopt;
  Cube cube{*root, under_reciprocal_root(values.definition(*root), values).value_or(ir::ValueId::none)};
  std::erase(factors, cube.root);
  if (!factors.empty()) cube.factor = factors[0];
  return cube;
}

std::set<ir::ValueId> quotients_sharing_divisors(const ir::Instruction& loop, const Values& values) {
  // The search for each one's sum takes time in proportion to the block.
  constexpr std::size_t longest_block = 400;
  std::set<ir::ValueId> shared;
  const auto search = [&](const ir::Block& block) {
    if (block.size() > longest_block) return;
    std::map<ir::ValueId, std::vector<ir::ValueId>> by_divisor;
    for (const ir::Instruction& each : block) {
      if (each.op == Op::divide && values.uses(each.result) == 1 && !values.uniform(each.result) &&
          find_witness(loop, block, each.result, values)) {
        by_divisor[each.operands[1]].push_back(each.result);
      }
    }
    for (const auto& [divisor, quotients] : by_divisor) {
      if (quotients.size() > 1) shared.insert(quotients.begin(), quotients.end());
    }
  };
  search(loop.blocks[0]);
  ir::walk(loop.blocks[0], [&](const ir::Instruction& each) { std::ranges::for_each(each.blocks, search); });
  return shared;
}

}  // namespace lusine::cpu
