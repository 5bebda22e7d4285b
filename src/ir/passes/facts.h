// What is known of each value wherever it is visible, and the algebra that follows from it.
#pragma once

#include <optional>
#include <vector>

#include "ir/program.h"

namespace lusine::ir {

// Holds every value from `low` to `high`. Of a real, only a constant's is known.
struct Range {
  double low = 0;
  double high = 0;

  bool is(double value) const { return low == value && high == value; }
  bool single() const { return low == high; }
};

constexpr bool commutes(Op op) {
  return op == Op::add || op == Op::multiply || op == Op::equal || op == Op::not_equal || op == Op::bit_and ||
         op == Op::bit_or || op == Op::bit_xor;
}

class Facts {
 public:
  explicit Facts(const Program& program) : precision_(program.precision), facts_(program.value_count) {}

  // `extent` is that of the kernel around the instruction, if there is one.
  Range range(const Instruction& instruction, const Extent& extent) const;
  Range range(ValueId value) const { return facts_[at(value)].range; }

  // An earlier value that a pure instruction gives, to the bit, whatever its operands hold.
  std::optional<ValueId> same_as(const Instruction& instruction) const;

  bool is_first_row_index(ValueId value) const {
    return facts_[at(value)].op == Op::row && facts_[at(value)].axis == 0;
  }

  void learn(const Instruction& instruction, Range range);

 private:
  struct Fact {
    Op op = Op::constant;
    Type type = Type::real;
    std::int32_t axis = 0;
    ValueId operand = ValueId::none;  // The first.
    Range range;
  };

  std::optional<double> folded(const Instruction& instruction) const;
  std::optional<Range> whole_range(const Instruction& instruction) const;
  bool is_neutral(const Instruction& instruction, ValueId operand) const;

  Precision precision_;
  std::vector<Fact> facts_;
};

}  // namespace lusine::ir
