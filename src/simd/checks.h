// How a kernel's writes are checked for values that are not finite, at almost no cost.
#pragma once

#include <vector>

#include "simd/values.h"

namespace lusine::simd {

enum class Check : std::uint8_t {
  at_once,  // Tested where it happens, with a branch.
  at_end,   // Folded into a flag that is tested once a chunk. The column then shows which row it was.
  implied,  // Like `at_end`, but the value flows into another that is checked and cannot be finite without it.
};

// By the kernel's own fault numbers.
std::vector<Check> choose_checks(const Kernel& kernel, const Values& values);

// A running sum that is sure not to be finite after the loop, in any lane where `value` was not in some turn.
// `block` is the one that makes the value.
std::optional<ir::ValueId> find_witness(const ir::Instruction& loop, const ir::Block& block, ir::ValueId value,
                                        const Values& values);

}  // namespace lusine::simd
