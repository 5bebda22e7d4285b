// Elementary functions. Scalars go to the C library and vectors to SLEEF, but a call spills every vector register, and
// costs more than a sine does. So the commonest three are written out: Cody and Waite's reduction, then Taylor's
// series.
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numbers>

#include "cpu/codegen/builder.h"

namespace lusine::cpu::codegen {
namespace {

using ir::Op;

// Each part is what the ones before it leave out.
constexpr std::array quarter_turn{0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110};
constexpr std::array log_of_two{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};

struct Format {
  int fraction_bits;
  int bias;
  int sine_degree;  // These leave out less than a tenth of the last place.
  int cosine_degree;
  int exponential_degree;
  double largest_angle;     // Beyond it the reduction loses digits.
  double largest_exponent;  // Beyond it the exponential is zero or infinite.

  // Added to a number, it leaves the nearest whole one in the lowest bits.
  double rounder() const { return std::ldexp(1.5, fraction_bits); }
};

bool is_single(const Value* value) { return value->getType()->getScalarType()->isFloatTy(); }

Format format_of(const Value* value) {
  return is_single(value) ? Format{23, 127, 9, 10, 7, 1e5, 110} : Format{52, 1023, 17, 16, 13, 1e9, 750};
}

llvm::Type* bits_type(const Value* vector) {
  return llvm::VectorType::getInteger(llvm::cast<llvm::VectorType>(vector->getType()));
}

}  // namespace

Value* Builder::elementary(Op op, Operands operands) {
  if (lanes_of(operands[0]) > 0 && machine_.fuses) {
    if (op == Op::sin || op == Op::cos) return sine_or_cosine(op, operands[0]);
    if (op == Op::exp) return exponential(operands[0]);
  }
  return from_library(op, operands);
}

Value* Builder::from_library(Op op, Operands operands) {
  const bool single = is_single(operands[0]);
  mark_call();
  if (lanes_of(operands[0]) == 0) return call_pure(fmt::format("{}{}", ir::name(op), single ? "f" : ""), operands);
  const int size = single ? 4 : 8;
  const int lanes = std::clamp(lanes_of(operands[0]), 16 / size, machine_.vector_bytes / size);
  const std::string name = fmt::format("Sleef_{}{}{}_u10", ir::name(op), single ? 'f' : 'd', lanes);
  return in_pieces(operands, lanes, [&](Operands parts) { return call_pure(name, parts); });
}

// x less `times` the sum of the parts, which are cut again to the precision in use.
Value* Builder::less_multiple(Value* x, Value* times, std::span<const double> parts) {
  double rest = parts[0];
  for (const double part : parts) {
    const double taken = is_single(x) ? static_cast<float>(rest) : part;
    x = multiply_add(times, real_like(x, -taken), x);
    rest = rest - taken + (part == parts[0] ? parts[1] : 0);
  }
  return x;
}

// 1 / first! + x / (first + stride)! + x² / (first + 2 stride)! + … up to the term with last!.
Value* Builder::taylor(Value* x, int first, int last, int stride) {
  const auto coefficient = [&](int n) {
    double factorial = 1;
    for (int k = 2; k <= n; ++k) factorial *= k;
    return real_like(x, 1 / factorial);
  };
  // Small terms go in pairs, which halves the chain of operations that wait for each other. The largest two go singly.
  Value* square = CreateFMul(x, x);
  Value* sum = coefficient(last);
  int n = last - stride;
  for (; n >= first + 3 * stride; n -= 2 * stride) {
    sum = multiply_add(sum, square, multiply_add(x, coefficient(n), coefficient(n - stride)));
  }
  for (; n >= first; n -= stride) sum = multiply_add(sum, x, coefficient(n));
  return sum;
}

// With x = k π/2 + r, the sine is that of r or its cosine, with a sign, by k modulo 4. The cosine is a quarter turn
// ahead.
Value* Builder::sine_or_cosine(Op op, Value* x) {
  const Format format = format_of(x);
  const auto width = static_cast<int>(x->getType()->getScalarSizeInBits());
  Value* rounded = multiply_add(x, real_like(x, 2 / std::numbers::pi), real_like(x, format.rounder()));
  Value* r = less_multiple(x, CreateFSub(rounded, real_like(x, format.rounder())), quarter_turn);
  Value* square = CreateFMul(CreateFNeg(r), r);
  Value* sine = multiply_add(CreateFMul(r, square), taylor(square, 3, format.sine_degree, 2), r);
  Value* cosine = taylor(square, 0, format.cosine_degree, 2);

  Value* k =
      CreateAdd(CreateBitCast(rounded, bits_type(x)), llvm::ConstantInt::get(bits_type(x), op == Op::cos ? 1 : 0));
  Value* chosen = CreateSelect(CreateIsNeg(CreateShl(k, width - 1)), cosine, sine);
  Value* sign = CreateShl(CreateLShr(k, 1), width - 1);
  Value* near = CreateBitCast(CreateXor(CreateBitCast(chosen, bits_type(x)), sign), x->getType());

  Value* far = CreateFCmpOGT(on_reals(Op::absolute, x), real_like(x, format.largest_angle));
  return mended(near, any(far), [&] { return CreateSelect(far, from_library(op, x), near); });
}

// With x = k log 2 + r, it is 2ᵏ exp r. The power comes in two halves, so that only the result can leave the range.
Value* Builder::exponential(Value* x) {
  const Format format = format_of(x);
  Value* limit = real_like(x, format.largest_exponent);
  x = CreateSelect(CreateFCmpOLT(limit, x), limit, x);
  x = CreateSelect(CreateFCmpOGT(CreateFNeg(limit), x), CreateFNeg(limit), x);
  Value* rounder = real_like(x, format.rounder() + 2 * format.bias);
  Value* rounded = multiply_add(x, real_like(x, std::numbers::log2e), rounder);
  Value* result = taylor(less_multiple(x, CreateFSub(rounded, rounder), log_of_two), 0, format.exponential_degree, 1);

  Value* exponents = CreateBitCast(rounded, bits_type(x));
  Value* half = CreateLShr(exponents, 1);
  for (Value* exponent : {half, CreateSub(exponents, half)}) {
    result = CreateFMul(result, CreateBitCast(CreateShl(exponent, format.fraction_bits), x->getType()));
  }
  return result;
}

}  // namespace lusine::cpu::codegen
