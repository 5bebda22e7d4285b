// What loops over other rows often hold that has a quicker form.
#pragma once

#include <optional>
#include <set>

#include "cpu/analysis.h"

namespace lusine::cpu {

// Whether `test` asks if the loop has come to the kernel's own row, or if it has not.
bool tests_own_row(const ir::Instruction& test, const ir::Instruction& loop, const Values& values);
bool skips_own_row(const ir::Instruction& loop, const Values& values);

// The x of `rsqrt(x)` or `1 / sqrt(x)`, if the instruction is one of those and differs between lanes.
std::optional<ir::ValueId> under_reciprocal_root(const ir::Instruction& instruction, const Values& values);

// An innermost loop, the same in all lanes, that gains from haste. It changes only locals, so turns can be taken again
// if a quick form proves wrong, and no address or fault depends on one.
bool can_hasten(const ir::Instruction& loop, const Values& values);

// `factor` times the cube of a reciprocal square root that has no other use, as an inverse-square law has.
struct Cube {
  ir::ValueId root = ir::ValueId::none;
  ir::ValueId under = ir::ValueId::none;
  ir::ValueId factor = ir::ValueId::none;  // Or none, for 1.
};
std::optional<Cube> as_cube(const ir::Instruction& product, const Values& values);

// Quotients that share their divisor, as a vector's components do, and that go straight into the loop's running sums.
std::set<ir::ValueId> quotients_sharing_divisors(const ir::Instruction& loop, const Values& values);

}  // namespace lusine::cpu
