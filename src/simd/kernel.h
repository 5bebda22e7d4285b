// A `parallel` instruction cut out of its program, so that those which differ only in what they work on share code.
#pragma once

#include <string>
#include <vector>

#include "ir/program.h"

namespace lusine::simd {

// No kernel has more lanes than this, so ranges of rows that start at its multiples share no vector.
constexpr std::int32_t most_lanes = 32;

struct Reduction {
  ir::Type type = ir::Type::real;
  ir::Op combine = ir::Op::add;
};

// What changes no result. All bits set is given as -1.
double identity(const Reduction& reduction);

// Sums of singles are taken in double, so that they stay accurate over any number of rows.
inline bool sums_reals(const Reduction& reduction) {
  return reduction.type == ir::Type::real && reduction.combine == ir::Op::add;
}

// Values, columns and faults are numbered from 0. A `load` gives the input that its `variable` counts to, and a
// `reduce` has the one operand (value) and goes to the reduction that its `variable` counts to.
struct Kernel {
  ir::Block body;
  ir::Extent extent{};
  bool ranged = false;
  ir::KernelKind kind = ir::KernelKind::own_rows;
  std::size_t value_count = 0;
  std::vector<ir::Type> columns;
  std::vector<ir::Type> inputs;
  std::vector<Reduction> reductions;
  syntax::Place place;  // Places are for a profile, and are no part of the signature.
  syntax::Place library_place;
};

inline bool takes_code(const ir::Instruction& instruction) {
  return instruction.op != ir::Op::constant && instruction.op != ir::Op::load;
}

struct Footprint {
  std::size_t size = 0;  // Instructions that take code.
  ir::Offset reach{};    // The farthest that it looks along each axis.
  bool placed = false;   // It asks where it is. Any other may run over its lattice as one line.
};
Footprint footprint_of(const Kernel& kernel);

// An offset along an axis that means the same and is no longer than the extent.
std::int32_t shorten(const Kernel& kernel, const ir::Offset& offset, std::size_t axis, bool wraps);

struct Input {
  const ir::Instruction* instruction = nullptr;
  bool inside = false;  // It is a `load` or a `get` in the kernel, rather than a value made before it.
};

// What a kernel's numbers stand for at one place in the program.
struct Bindings {
  std::vector<ir::ColumnId> columns;
  std::vector<Input> inputs;
  std::vector<ir::ValueId> reductions;
  std::vector<ir::FaultId> faults;
};

// The instruction that makes each value, by ValueId.
using Definitions = std::vector<const ir::Instruction*>;
void define(const ir::Block& block, Definitions& definitions);

std::pair<Kernel, Bindings> outline(const ir::Instruction& parallel, const ir::Program& program,
                                    const Definitions& definitions);

// Appends bytes that differ between any two blocks that mean different things.
void serialise(const ir::Block& block, std::string& bytes);
std::string signature(const Kernel& kernel);

template <typename Plain>
void append(std::string& bytes, const Plain& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace lusine::simd
