#include "wasm/layout.h"

#include "simd/values.h"
#include "wasm/builder.h"

namespace lusine::wasm {
namespace {

// A vector with one lane in a column may reach this far outside it.
constexpr std::uint64_t margin = sizeof(double) * lanes * simd::Values::widest_stride;
constexpr std::uint64_t cache_line = 64;

// No kernel has more inputs and reductions than this.
std::uint64_t most_passed(const ir::Instruction& parallel) {
  std::uint64_t count = 2;
  ir::walk(parallel.blocks[0], [&](const ir::Instruction& each) { count += 1 + each.operands.size(); });
  return count;
}

}  // namespace

Layout::Layout(const ir::Program& program)
    : fault(program.natives.empty() ? 0 : shared_base),
      pointers(variables + slot * program.variables.size()),
      passing(pointers + slot * program.columns.size()),
      swapped(program.columns.size()) {
  std::uint64_t passed = 0;
  for (const ir::Block* stage : {&program.start, &program.step, &program.measure}) {
    ir::walk(*stage, [&](const ir::Instruction& each) {
      if (each.op == ir::Op::swap) swapped[at(each.column)] = swapped[at(each.other)] = true;
      if (each.op == ir::Op::parallel) passed = std::max(passed, most_passed(each));
    });
  }
  end = passing + slot * passed + margin;
  for (const ir::Column& column : program.columns) {
    end = (end + cache_line - 1) / cache_line * cache_line;
    columns.push_back(static_cast<std::uint32_t>(end));
    end += ir::rows(column.extent) * ir::size_of(column.type, program.precision) + margin;
  }
}

}  // namespace lusine::wasm
