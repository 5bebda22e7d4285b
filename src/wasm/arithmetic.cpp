// The pure operations. WebAssembly has no fused multiply and add, so results may differ from the CPU's in the last bit.
#include <bit>
#include <cmath>

#include "wasm/builder.h"

namespace lusine::wasm {
namespace {

using ir::Op;

// Opcodes for an int, a uint or a boolean, a single and a double, and then the same in vectors, without their prefix.
// Zero where there is no instruction.
struct Row {
  std::array<int, 4> scalar;
  std::array<int, 4> wide;
};

constexpr int vector_prefix = 0xfd00;

const std::map<Op, Row> instructions = {
    {Op::add, {{0x6a, 0x6a, 0x92, 0xa0}, {0xae, 0xae, 0xe4, 0xf0}}},
    {Op::subtract, {{0x6b, 0x6b, 0x93, 0xa1}, {0xb1, 0xb1, 0xe5, 0xf1}}},
    {Op::multiply, {{0x6c, 0x6c, 0x94, 0xa2}, {0xb5, 0xb5, 0xe6, 0xf2}}},
    {Op::divide, {{0, 0, 0x95, 0xa3}, {0, 0, 0xe7, 0xf3}}},
    {Op::negate, {{0, 0, 0x8c, 0x9a}, {0xa1, 0xa1, 0xe1, 0xed}}},
    {Op::minimum, {{0, 0, 0x96, 0xa4}, {0xb6, 0xb7, 0xe8, 0xf4}}},
    {Op::maximum, {{0, 0, 0x97, 0xa5}, {0xb8, 0xb9, 0xe9, 0xf5}}},
    {Op::absolute, {{0, 0, 0x8b, 0x99}, {0xa0, 0, 0xe0, 0xec}}},
    {Op::equal, {{0x46, 0x46, 0x5b, 0x61}, {0x37, 0x37, 0x41, 0x47}}},
    {Op::not_equal, {{0x47, 0x47, 0x5c, 0x62}, {0x38, 0x38, 0x42, 0x48}}},
    {Op::less, {{0x48, 0x49, 0x5d, 0x63}, {0x39, 0x3a, 0x43, 0x49}}},
    {Op::less_equal, {{0x4c, 0x4d, 0x5f, 0x65}, {0x3d, 0x3e, 0x45, 0x4b}}},
    {Op::bit_and, {{0x71, 0x71, 0, 0}, {0x4e, 0x4e, 0x4e, 0x4e}}},
    {Op::bit_or, {{0x72, 0x72, 0, 0}, {0x50, 0x50, 0x50, 0x50}}},
    {Op::bit_xor, {{0x73, 0x73, 0, 0}, {0x51, 0x51, 0, 0}}},
    {Op::bit_not, {{0, 0, 0, 0}, {0x4d, 0x4d, 0, 0}}},
    {Op::shift_left, {{0x74, 0x74, 0, 0}, {}}},
    {Op::shift_right, {{0x75, 0x76, 0, 0}, {}}},
    {Op::floor, {{0, 0, 0x8e, 0x9c}, {0, 0, 0x68, 0x75}}},
    {Op::ceil, {{0, 0, 0x8d, 0x9b}, {0, 0, 0x67, 0x74}}},
    {Op::round, {{0, 0, 0x90, 0x9e}, {0, 0, 0x6a, 0x94}}},
    {Op::sqrt, {{0, 0, 0x91, 0x9f}, {0, 0, 0xe3, 0xef}}},
};

Code code_for(Op op, const Value& operand) {
  const auto row = instructions.find(op);
  if (row == instructions.end()) return Code::none;
  const std::size_t column = operand.kind == Kind::boolean ? 1 : ir::at(operand.kind) - 1;
  const int code = (operand.wide ? row->second.wide : row->second.scalar)[column];
  return static_cast<Code>(operand.wide && code != 0 ? vector_prefix | code : code);
}

// Between a real and an int, which saturates. That for a uint is the next.
Code conversion(Kind whole, Kind real, bool to_real, bool wide) {
  const int for_single = wide ? (to_real ? 0xfdfa : 0xfdf8) : (to_real ? 0xb2 : 0xfc00);
  const int for_double = wide ? (to_real ? 0xfdfe : 0xfdfc) : (to_real ? 0xb7 : 0xfc02);
  return static_cast<Code>((real == Kind::single ? for_single : for_double) + (whole == Kind::integer ? 0 : 1));
}

}  // namespace

Value Builder::direct(Op op, Code instruction, std::span<const Value> operands) {
  const Value& model = operands[0];
  const auto emit = [&](int part) {
    for (const Value& operand : operands) push(operand, part);
    code.op(instruction);
  };
  if (op < Op::equal || op > Op::less_equal) return make(model.kind, model.wide, emit);
  return make(Kind::boolean, model.wide, [&](int) {
    for (int part = 0; part < model.parts(); ++part) emit(part);
    if (model.parts() == 2) shuffle({0, 2, 4, 6});
  });
}

Value Builder::apply(Op op, const Value& a) {
  if (const Code instruction = code_for(op, a); instruction != Code::none) return direct(op, instruction, {&a, 1});
  switch (op) {
    case Op::negate: return apply(Op::subtract, like(a, 0), a);
    case Op::absolute: return a.kind == Kind::integer ? apply(Op::maximum, a, apply(Op::negate, a)) : copy(a);
    case Op::bit_not: return apply(Op::bit_xor, a, like(a, -1));
    case Op::finite: return apply(Op::equal, apply(Op::subtract, a, a), like(a, 0));
    case Op::rsqrt: return apply(Op::divide, like(a, 1), apply(Op::sqrt, a));
    default: return imported(op, {&a, 1});
  }
}

Value Builder::apply(Op op, const Value& a, const Value& b) {
  if (a.wide != b.wide) return apply(op, spread(a), spread(b));
  if (const Code instruction = code_for(op, a); instruction != Code::none)
    return direct(op, instruction, std::array{a, b});
  return composed(op, a, b);
}

Value Builder::composed(Op op, const Value& a, const Value& b) {
  switch (op) {
    case Op::minimum: return select(apply(Op::less, a, b), a, b);
    case Op::maximum: return select(apply(Op::less, a, b), b, a);
    case Op::floor_divide: return floor_divide(a, b);
    case Op::modulo:
      return is_real(a.kind) ? real_modulo(a, b) : apply(Op::subtract, a, apply(Op::multiply, b, floor_divide(a, b)));
    case Op::shift_left:
    case Op::shift_right: return shift(op, a, b);
    default: return imported(op, std::array{a, b});
  }
}

Value Builder::imported(Op op, std::span<const Value> operands) {
  const auto one = [&](int lane) {
    const auto argument = [&](const Value& operand) { return convert(lane_of(operand, lane), Kind::double_); };
    const std::uint32_t function = imports_->at(op);
    const Value result = operands.size() == 1
                             ? call(function, {argument(operands[0])}, Kind::double_)
                             : call(function, {argument(operands[0]), argument(operands[1])}, Kind::double_);
    return convert(result, operands[0].kind);
  };
  return operands[0].wide ? by_lanes(one) : one(0);
}

// Doubles divide 32-bit integers exactly enough, never trap, and have a vector instruction.
Value Builder::floor_divide(const Value& a, const Value& b) {
  const double known = b.constant.value_or(0);
  if (known > 0 && std::has_single_bit(static_cast<std::uint32_t>(known)))
    return apply(Op::shift_right, a, like(a, std::ilogb(known)));
  const Value exact = apply(Op::divide, convert(a, Kind::double_), convert(b, Kind::double_));
  Value quotient = convert(apply(Op::floor, exact), a.kind);
  if (known > 0 || a.kind != Kind::integer) return quotient;
  return select(apply(Op::equal, b, like(b, -1)), apply(Op::negate, a), quotient);
}

// Most that is wrapped into a range is within one of it, and needs no call.
Value Builder::real_modulo(const Value& a, const Value& b) {
  const Value zero = like(a, 0);
  const Value rest = copy(a);
  const Value within = apply(Op::less, apply(Op::absolute, a), apply(Op::absolute, b));
  when(any(apply(Op::bit_not, within)), [&] { assign(rest, imported(Op::modulo, std::array{a, b})); });
  const Value opposed = select(apply(Op::less, b, zero), apply(Op::less, zero, rest), apply(Op::less, rest, zero));
  const Value raised = apply(Op::add, rest, select(opposed, b, zero));
  return select(apply(Op::equal, raised, b), zero, raised);
}

// A vector shifts all its lanes by one count.
Value Builder::shift(Op op, const Value& a, const Value& count) {
  if (!count.constant) return by_lanes([&](int lane) { return apply(op, lane_of(a, lane), lane_of(count, lane)); });
  const Code right = a.kind == Kind::integer ? Code::i32x4_shr_s : Code::i32x4_shr_u;
  return make(a.kind, true, [&, by = *count.constant](int) {
    push(a);
    push(integer(by));
    code.op(op == Op::shift_left ? Code::i32x4_shl : right);
  });
}

Value Builder::select(const Value& condition, const Value& yes, const Value& no) {
  const bool wide = condition.wide || yes.wide || no.wide;
  if (wide && !(yes.wide && no.wide)) return select(condition, spread(yes), spread(no));
  if (condition.constant) return *condition.constant != 0 ? yes : no;
  return make(yes.kind, wide, [&](int part) {
    push(yes, part);
    push(no, part);
    push(condition);
    if (condition.wide && yes.parts() == 2) {
      push(condition);
      shuffle({2 * part, 2 * part, 2 * part + 1, 2 * part + 1});
    }
    code.op(condition.wide ? Code::bitselect : Code::select);
  });
}

// Vectors of doubles are never made singles.
Value Builder::convert(const Value& value, Kind to) {
  const Kind from = value.kind;
  if (to == from) return value;
  if (to == Kind::boolean) return apply(Op::not_equal, value, like(value, 0));
  if (!is_real(from) && !is_real(to)) {
    const Value bits{to, value.wide, value.locals, value.constant};
    if (from == Kind::boolean && value.wide) return apply(Op::negate, bits);
    return copy(bits);
  }
  if (from == Kind::boolean) return convert(convert(value, Kind::integer), to);
  Code instruction = to == Kind::single ? Code::f32_demote : value.wide ? Code::f64x2_promote_low : Code::f64_promote;
  if (!is_real(from)) instruction = conversion(from, to, true, value.wide);
  if (!is_real(to)) instruction = conversion(to, from, false, value.wide);
  // Between vectors of four and of two, the instructions use the lower half of the four.
  return make(to, value.wide, [&](int part) {
    push(value);
    if (part == 1) {
      push(value);
      shuffle({2, 3, 2, 3});
    }
    code.op(instruction);
    if (value.parts() == 1) return;
    push(value, 1);
    code.op(instruction);
    shuffle({0, 1, 4, 5});
  });
}

Value Builder::any(const Value& condition) {
  if (!condition.wide) return condition;
  return make(Kind::boolean, false, [&](int) {
    push(condition);
    code.op(Code::any_true);
  });
}

Value Builder::first_lane(const Value& mask) {
  return make(Kind::integer, false, [&](int) {
    push(mask);
    code.op(Code::i32x4_bitmask).op(Code::i32_ctz);
  });
}

}  // namespace lusine::wasm
