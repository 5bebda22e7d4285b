// Where a program's state is in the module's memory. docs/wasm.md gives the part that a runner reads.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "ir/program.h"

namespace lusine::wasm {

// In bytes. A slot holds any one value.
struct Layout {
  static constexpr std::uint32_t slot = 8;
  // A program that calls native code shares that code's memory, whose stack and data lie below this.
  static constexpr std::uint32_t shared_base = 16 << 20;
  // Up to here, addresses are positive ints. Past it they mean nothing.
  static constexpr std::uint64_t most_bytes = 2'000'000'000;

  // A vector with one lane in a column may reach this far outside it.
  static const std::uint64_t margin;

  explicit Layout(const ir::Program& program);

  std::uint32_t of(ir::VariableId variable) const { return variables + slot * ir::at(variable); }
  std::uint32_t pointer_to(ir::ColumnId column) const { return pointers + 4 * ir::at(column); }

  std::uint32_t fault = 0;                 // The first of all. It holds zero, or one more than the FaultId.
  std::uint32_t fault_values = fault + 8;  // Three doubles.
  std::uint32_t one_vector = fault + 32;   // Room to take one apart.
  std::uint32_t variables = fault + 64;    // A slot each.
  std::uint32_t pointers = 0;              // A word for each column, with its address now.
  std::uint32_t passing = 0;               // Slots for a kernel's inputs, and then for its reductions.
  std::vector<std::uint32_t> columns;      // Before any swap.
  std::vector<bool> moves;                 // By a swap, or by growing.
  // The columns that only native code fills, by the variable that counts their rows. They have no room here: that code
  // finds them some as they grow.
  std::map<ir::VariableId, std::vector<ir::ColumnId>> growing;
  std::uint64_t end = 0;
};

}  // namespace lusine::wasm
