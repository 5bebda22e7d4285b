#include "wasm/layout.h"

#include "ir/reserves.h"
#include "simd/values.h"
#include "wasm/builder.h"

namespace lusine::wasm {
namespace {

constexpr std::uint64_t cache_line = 64;

// No kernel has more inputs and reductions than this.
std::uint64_t most_passed(const ir::Instruction& parallel) {
  std::uint64_t count = 2;
  ir::walk(parallel.blocks[0], [&](const ir::Instruction& each) { count += 1 + each.operands.size(); });
  return count;
}

// Making a table writes its first rows, though there may be none.
void forget_written(const ir::Block& block, std::map<ir::ColumnId, ir::VariableId>& columns) {
  for (const ir::Instruction& each : block) {
    if (each.op == ir::Op::parallel && each.operands.size() == 2 && each.operands[0] == each.operands[1]) continue;
    if (each.op == ir::Op::swap) columns.erase(each.other);
    if (each.op == ir::Op::swap || ir::changes_column(each.op)) columns.erase(each.column);
    for (const ir::Block& inner : each.blocks) forget_written(inner, columns);
  }
}

}  // namespace

const std::uint64_t Layout::margin = sizeof(double) * lanes * simd::Values::widest_stride;

Layout::Layout(const ir::Program& program)
    : fault(program.natives.empty() ? 0 : shared_base),
      pointers(variables + slot * program.variables.size()),
      passing(pointers + slot * program.columns.size()),
      moves(program.columns.size()) {
  std::uint64_t passed = 0;
  std::map<ir::ColumnId, ir::VariableId> grows = ir::reserved_columns(program);
  for (const ir::Block* stage : {&program.start, &program.step, &program.measure}) {
    forget_written(*stage, grows);
    ir::walk(*stage, [&](const ir::Instruction& each) {
      if (each.op == ir::Op::swap) moves[at(each.column)] = moves[at(each.other)] = true;
      if (each.op == ir::Op::parallel) passed = std::max(passed, most_passed(each));
    });
  }
  for (const auto& [column, count] : grows) {
    growing[count].push_back(column);
    moves[at(column)] = true;
  }
  end = passing + slot * passed + margin;
  for (const ir::Column& column : program.columns) {
    const std::uint64_t rows = grows.contains(ir::ColumnId(columns.size())) ? 0 : ir::rows(column.extent);
    end = (end + cache_line - 1) / cache_line * cache_line;
    columns.push_back(static_cast<std::uint32_t>(end));
    end += rows * ir::size_of(column.type, program.precision) + margin;
  }
}

}  // namespace lusine::wasm
