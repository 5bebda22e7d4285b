#include "derive/partials.h"

#include <numbers>
#include <stdexcept>

#include "derive/reals.h"

namespace lusine::derive {
namespace {

using ir::Op;

Partial of_one_operand(Op op, const Real& a, const Real& result) {
  const Real one = a.number(1);
  switch (op) {
    case Op::negate: return {.negated = true};
    case Op::absolute: {
      const Real zero = a.number(0);
      return {one.where(zero.test(Op::less, a), a.number(-1).where(a.test(Op::less, zero)))};
    }
    case Op::sqrt: return {.factor = a.number(0.5) / result, .steep = true};
    case Op::rsqrt: return {.factor = a.number(-0.5) * result * result * result, .steep = true};
    case Op::cbrt: return {.factor = one / (a.number(3) * result * result), .steep = true};
    case Op::exp: return {result};
    case Op::log: return {.factor = one / a, .steep = true};
    case Op::sin: return {a.of(Op::cos)};
    case Op::cos: return {.factor = a.of(Op::sin), .negated = true};
    case Op::tan: return {one + result * result};
    case Op::asin:
    case Op::acos:
      return {.factor = one / ((one - a) * (one + a)).of(Op::sqrt), .negated = op == Op::acos, .steep = true};
    case Op::atan: return {one / (one + a * a)};
    case Op::sinh: return {a.of(Op::cosh)};
    case Op::cosh: return {a.of(Op::sinh)};
    case Op::tanh: return {(one - result) * (one + result)};
    case Op::erf: return {a.number(2 * std::numbers::inv_sqrtpi) * (a * a).of(Op::negate).of(Op::exp)};
    default: throw std::logic_error("an operation has no derivative");
  }
}

Partial of_two_operands(Op op, const Real& a, const Real& b, const Real& result, bool by_first) {
  const Real& own = by_first ? a : b;
  const Real& other = by_first ? b : a;
  switch (op) {
    case Op::add: return {};
    case Op::subtract: return {.negated = !by_first};
    case Op::multiply: return {other};
    case Op::divide: {
      const Real inverse = a.number(1) / b;
      return by_first ? Partial{inverse} : Partial{.factor = result * inverse, .negated = true};
    }
    case Op::modulo: return by_first ? Partial{} : Partial{((result - a) / b).of(Op::round)};
    case Op::minimum:
    case Op::maximum:
      return {.factor = a.number(0.5).where(a.test(Op::equal, b), a.number(1)),
              .gate = op == Op::minimum ? own.test(Op::less_equal, other) : other.test(Op::less_equal, own)};
    case Op::pow:
      if (!by_first)
        return {.factor = result * a.of(Op::log), .gate = result.test(Op::not_equal, a.number(0)), .steep = true};
      return {.factor = b * a.with(Op::pow, b - a.number(1)),
              .gate = (a.of(Op::absolute) + b.of(Op::absolute)).test(Op::not_equal, a.number(0)),
              .steep = true};
    case Op::atan2: return {.factor = other / (a * a + b * b), .negated = !by_first, .steep = true};
    default: throw std::logic_error("an operation has no derivative");
  }
}

}  // namespace

bool is_smooth(const ir::Instruction& instruction) {
  const Op op = instruction.op;
  return instruction.type == ir::Type::real && instruction.mark != ir::Mark::held &&
         instruction.mark != ir::Mark::change && op != Op::constant && op != Op::convert && op != Op::floor &&
         op != Op::ceil && op != Op::round;
}

Partial partial_of(ir::Maker& code, const ir::Instruction& instruction, std::size_t operand) {
  const std::vector<ir::ValueId>& operands = instruction.operands;
  if (instruction.op == Op::select)
    return {.gate = operand == 1 ? operands[0] : code.apply(Op::bit_not, ir::Type::boolean, {operands[0]})};
  const Real result(code, instruction.result);
  if (operands.size() == 1) return of_one_operand(instruction.op, {code, operands[0]}, result);
  return of_two_operands(instruction.op, {code, operands[0]}, {code, operands[1]}, result, operand == 0);
}

ir::ValueId add_product(ir::Maker& code, ir::ValueId sum, const Partial& partial, ir::ValueId change) {
  const Real given(code, change);
  Real term = partial.factor == ir::ValueId::none ? given : given * partial.factor;
  // Where the factor is finite the product must stay, since its own derivative may not be zero.
  if (partial.steep) {
    const ir::ValueId is_finite = code.apply(Op::finite, ir::Type::boolean, {partial.factor});
    const ir::ValueId holds =
        code.apply(Op::bit_or, ir::Type::boolean, {is_finite, given.test(Op::not_equal, given.number(0))});
    term = {code, code.give({.op = Op::select, .operands = {holds, term, given}, .mark = ir::Mark::corner})};
  }
  if (partial.gate != ir::ValueId::none) term = term.where(partial.gate);
  if (sum == ir::ValueId::none) return partial.negated ? term.of(Op::negate) : term;
  return Real(code, sum).with(partial.negated ? Op::subtract : Op::add, term);
}

}  // namespace lusine::derive
