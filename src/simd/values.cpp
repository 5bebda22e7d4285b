#include "simd/values.h"

#include <algorithm>
#include <cmath>

namespace lusine::simd {

using ir::Op;

bool is_short_and_safe(const ir::Block& block) {
  constexpr int longest = 24;
  int length = 0;
  ir::walk(block, [&](const ir::Instruction& each) {
    switch (each.op) {
      case Op::constant:
      case Op::load:
      case Op::local:
      case Op::get: break;
      case Op::gather:
      case Op::scatter:
      case Op::atomic_add:
      case Op::while_:
      case Op::for_:
      case Op::require: length += longest + 1; break;
      default: length += each.op >= Op::cbrt && ir::is_pure(each.op) ? longest + 1 : 1;
    }
  });
  return length <= longest;
}

Values::Values(const Kernel& kernel) : definitions_(kernel.value_count), uses_(kernel.value_count) {
  count(kernel.body);
  analyse(kernel);
}

// Everything starts uniform. A loop can carry a varying local back to an earlier use, so this repeats.
void Values::analyse(const Kernel& kernel) {
  strides_.assign(size(), 0);
  std::vector<int> depths(size());
  while (find_strides(kernel.body, 0, depths)) {
  }
}

Values::Values(const ir::Program& program)
    : definitions_(program.value_count), uses_(program.value_count), strides_(program.value_count) {
  for (const ir::Block* stage : {&program.start, &program.step, &program.measure}) count(*stage);
}

std::optional<double> Values::constant(ir::ValueId value) const {
  if (definition(value).op != Op::constant) return std::nullopt;
  return definition(value).constant;
}

std::optional<double> Values::turns(const ir::Instruction& loop) const {
  if (loop.op != Op::for_) return std::nullopt;
  const std::optional<double> begin = constant(loop.operands[0]);
  const std::optional<double> end = constant(loop.operands[1]);
  if (!begin || !end) return std::nullopt;
  return std::max(*end - *begin, 0.0);
}

bool Values::diverges(const ir::Instruction& control) const {
  return !std::ranges::all_of(control.operands, [&](ir::ValueId operand) { return uniform(operand); });
}

bool Values::can_sweep(const ir::Instruction& loop) const {
  const auto starts_apart = [&](const ir::Instruction& each) {
    return each.op == Op::for_ && stride(each.operands[0]) == varying;
  };
  return starts_apart(loop) && is_pair_loop(loop) && !any_instruction(loop.blocks[0], starts_apart);
}

Values Values::swept(const Kernel& kernel) const {
  Values result = *this;
  ir::walk(kernel.body, [&](const ir::Instruction& each) {
    if (can_sweep(each)) result.swept_counters_.push_back(each.result);
  });
  if (!result.swept_counters_.empty()) result.analyse(kernel);
  return result;
}

void Values::count(const ir::Block& block) {
  define(block, definitions_);
  ir::walk(block, [&](const ir::Instruction& instruction) {
    for (const ir::ValueId operand : instruction.operands) ++uses_[at(operand)];
  });
}

// `depth` counts the diverging blocks around this one, and `depths` holds that count where each local was made.
bool Values::find_strides(const ir::Block& block, int depth, std::vector<int>& depths) {
  bool changed = false;
  const auto assign = [&](ir::ValueId value, int found) {
    if (stride(value) == found || stride(value) == varying) return;
    strides_[at(value)] = found;
    changed = true;
  };
  for (const ir::Instruction& instruction : block) {
    if (instruction.op == Op::local) depths[at(instruction.result)] = depth;
    if (instruction.op == Op::set) {
      const ir::ValueId local = instruction.operands[0];
      if (depth > depths[at(local)] || !uniform(instruction.operands[1])) assign(local, varying);
    }
    if (instruction.result != ir::ValueId::none) assign(instruction.result, stride_of(instruction));
    for (const ir::Block& inner : instruction.blocks) {
      changed |= find_strides(inner, depth + (diverges(instruction) ? 1 : 0), depths);
    }
  }
  return changed;
}

int Values::stride_of(const ir::Instruction& instruction) const {
  switch (instruction.op) {
    // A vector lies along the first axis.
    case Op::row: return instruction.axis == 0 ? 1 : 0;
    case Op::inside: return instruction.offset[0] == 0 ? 0 : varying;
    case Op::read:
    case Op::atomic_add: return varying;
    // Lanes that start together count together, even if they stop apart.
    case Op::for_:
      return std::ranges::count(swept_counters_, instruction.result) > 0 ? 0 : stride(instruction.operands[0]);
    default: return diverges(instruction) ? arithmetic_stride(instruction) : 0;
  }
}

int Values::arithmetic_stride(const ir::Instruction& instruction) const {
  const auto& operands = instruction.operands;
  if (instruction.type == ir::Type::real || instruction.type == ir::Type::boolean) return varying;
  if (std::ranges::any_of(operands, [&](ir::ValueId each) { return stride(each) == varying; })) return varying;
  // Vectors start at multiples of their width, so all of one's rows are in the same block of a multiple of that.
  if (instruction.op == Op::floor_divide && definition(operands[0]).op == Op::row &&
      std::fmod(constant(operands[1]).value_or(1), most_lanes) == 0 && constant(operands[1]) > 0) {
    return 0;
  }
  const double first = stride(operands.front());
  const double last = stride(operands.back());
  double result = varying;
  if (instruction.op == Op::convert) result = first;
  if (instruction.op == Op::add) result = first + last;
  if (instruction.op == Op::subtract) result = first - last;
  if (instruction.op == Op::multiply) {
    result = first * constant(operands[1]).value_or(0) + last * constant(operands[0]).value_or(0);
  }
  return result >= 1 && result <= widest_stride ? static_cast<int>(result) : varying;
}

}  // namespace lusine::simd
