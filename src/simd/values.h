// What is known of each value: where it is made, how often it is used, and how it differs between a vector's lanes.
#pragma once

#include <optional>
#include <vector>

#include "ir/cells.h"
#include "simd/kernel.h"

namespace lusine::simd {

template <typename Test>
bool any_instruction(const ir::Block& block, const Test& test) {
  bool found = false;
  ir::walk(block, [&](const ir::Instruction& instruction) { found = found || test(instruction); });
  return found;
}

inline bool is_pair_loop(const ir::Instruction& instruction) { return instruction.pairs != ir::Pairs::none; }

// Whether to run a block even if no lane wants it, which is cheaper than asking.
bool is_short_and_safe(const ir::Block& block);

class Values {
 public:
  // A stride is what each lane adds to the one before it.
  static constexpr int varying = -1;
  static constexpr int widest_stride = 4;

  explicit Values(const Kernel& kernel);
  // For code outside kernels, where every value is uniform.
  explicit Values(const ir::Program& program);

  std::size_t size() const { return definitions_.size(); }
  const Definitions& definitions() const { return definitions_; }
  const ir::Instruction& definition(ir::ValueId value) const { return *definitions_[at(value)]; }
  ir::Type type(ir::ValueId value) const { return definition(value).type; }
  int uses(ir::ValueId value) const { return uses_[at(value)]; }
  int stride(ir::ValueId value) const { return strides_[at(value)]; }
  bool uniform(ir::ValueId value) const { return stride(value) == 0; }
  std::optional<double> constant(ir::ValueId value) const;
  // Of a counted loop whose ends are constants.
  std::optional<double> turns(const ir::Instruction& loop) const;

  // Whether some lanes may run this instruction's blocks while others do not.
  bool diverges(const ir::Instruction& control) const;

  // An innermost pair loop whose lanes start apart. If their ranges are close, one counter can sweep across them all.
  bool can_sweep(const ir::Instruction& loop) const;
  // The values as they are when every such loop is swept. Only those in its body differ.
  Values swept(const Kernel& kernel) const;

 private:
  void analyse(const Kernel& kernel);
  void count(const ir::Block& block);
  bool find_strides(const ir::Block& block, int depth, std::vector<int>& depths);
  int stride_of(const ir::Instruction& instruction) const;
  int arithmetic_stride(const ir::Instruction& instruction) const;

  Definitions definitions_;
  std::vector<int> uses_;
  std::vector<int> strides_;
  std::vector<ir::ValueId> swept_counters_;
};

}  // namespace lusine::simd
