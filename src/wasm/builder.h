// Values in a function's locals, and what can be done with them.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "ir/program.h"
#include "wasm/encoding.h"

namespace lusine::wasm {

// Rows at a time. That is one vector of integers or singles, and two of doubles.
constexpr int lanes = 4;

enum class Kind : std::uint8_t { boolean, integer, unsigned_integer, single, double_ };

constexpr Kind kind_of(ir::Type type, ir::Precision precision) {
  return type == ir::Type::real && precision == ir::Precision::double_ ? Kind::double_ : static_cast<Kind>(type);
}
constexpr bool is_real(Kind kind) { return kind >= Kind::single; }
constexpr int size_of(Kind kind) { return kind == Kind::double_ ? 8 : 4; }

// Appends a number as memory holds it.
void add_value(Bytes& bytes, Kind kind, double value);

// A boolean is 0 or 1 as a scalar and in memory, and all zeros or all ones in a lane.
struct Value {
  Kind kind = Kind::integer;
  bool wide = false;
  std::array<Local, 2> locals;
  std::optional<double> constant;  // Of every lane. A scalar that has one has no local.

  int parts() const { return wide && kind == Kind::double_ ? 2 : 1; }
};

// `bytes` past `base`, which is not negative. Where the sum would have to wrap round, WebAssembly traps.
struct Address {
  Value base;
  std::uint32_t bytes = 0;
};

// The numbers of imported functions. `modulo` stands for C's `fmod`.
using Imports = std::map<ir::Op, std::uint32_t>;

class Builder : public Function {
 public:
  explicit Builder(const Imports& imports, std::uint32_t parameters = 0) : Function(parameters), imports_(&imports) {}

  static Value scalar(Kind kind, double value) { return {.kind = kind, .constant = value}; }
  static Value integer(double value) { return scalar(Kind::integer, value); }
  // A constant of the same kind and width.
  Value like(const Value& model, double value);
  Value spread(const Value& value);
  // Each lane has `stride` more than the one before.
  Value ramp(const Value& first, int stride);
  Value lane_of(const Value& value, int lane);
  Value by_lanes(const std::function<Value(int lane)>& make);

  // Unlike any other value, a copy may be assigned to.
  Value copy(const Value& value);
  void assign(const Value& cell, const Value& value);

  // In arithmetic.cpp. Scalars among wide operands are spread.
  Value apply(ir::Op op, const Value& a);
  Value apply(ir::Op op, const Value& a, const Value& b);
  Value select(const Value& condition, const Value& yes, const Value& no);
  Value convert(const Value& value, Kind to);
  Value any(const Value& condition);
  Value first_lane(const Value& mask);

  // In memory.cpp.
  Value load(Kind kind, const Address& address, bool wide = false);
  void store(const Value& value, const Address& address);
  Value load_lanes(Kind kind, const std::function<Address(int lane)>& address_of);

  void when(const Value& condition, const Action& yes, const Action& no = {});
  void repeat(const std::function<Value()>& test, const Action& body);
  // From what the copy `counter` holds, while it is less than `end`.
  void count(const Value& counter, const Value& end, int stride, const Action& body);
  Value parameter();
  Value call(std::uint32_t function, std::initializer_list<Value> arguments = {}, Kind result = Kind::integer);
  void leave(const Value& result);
  void push(const Value& value, int part = 0);

 private:
  // `emit` leaves one part on the stack.
  Value make(Kind kind, bool wide, const std::function<void(int part)>& emit);
  Value vector_of(Kind kind, const std::array<double, lanes>& values);
  // Of the eight 32-bit words in the two vectors on the stack.
  void shuffle(const std::array<int, lanes>& words);
  void access(Code op, std::uint32_t bytes);

  // In arithmetic.cpp.
  Value direct(ir::Op op, Code code, std::span<const Value> operands);
  Value composed(ir::Op op, const Value& a, const Value& b);
  Value imported(ir::Op op, std::span<const Value> operands);
  Value floor_divide(const Value& a, const Value& b);
  Value real_modulo(const Value& a, const Value& b);
  Value shift(ir::Op op, const Value& a, const Value& count);

  const Imports* imports_;
  std::map<std::string, Value> vectors_;  // Constant ones, by their kind and bytes.
};

}  // namespace lusine::wasm
