// Frees copies of columns from checking that values are finite, so that they can become swaps.
#include <algorithm>
#include <cmath>
#include <map>

#include "ir/cells.h"
#include "ir/passes.h"

namespace lusine::ir {
namespace {

// Calls `visit` with each unconditional write that checks a value read from the same row, and the column read.
template <typename Visit>
void for_checked_copies(Instruction& kernel, const Visit& visit) {
  std::map<ValueId, ColumnId> sources;
  for (Instruction& instruction : kernel.blocks[0]) {
    if (instruction.op == Op::read && instruction.offset == Offset{}) sources[instruction.result] = instruction.column;
    if (instruction.op != Op::write || instruction.fault == FaultId::none) continue;
    if (const auto source = sources.find(instruction.operands[0]); source != sources.end())
      visit(instruction, source->second);
  }
}

// Hands a copy's check to the write, earlier in the same block, that made every row of its source.
void move_to_makers(const Cells& cells, Block& block) {
  std::map<Cell, Instruction*> makers;
  for (Instruction& outer : block) {
    if (outer.op != Op::parallel) {
      for (Block& inner : outer.blocks) move_to_makers(cells, inner);
    }
    for (const Cell cell : cells.written(outer)) makers.erase(cell);
    if (!covers_all_rows(outer)) continue;
    for_checked_copies(outer, [&](Instruction& copy, ColumnId source) {
      const auto maker = makers.find(cells.of(source));
      if (maker == makers.end()) return;
      if (maker->second->fault == FaultId::none) maker->second->fault = copy.fault;
      copy.fault = FaultId::none;
    });
    for (Instruction& instruction : outer.blocks[0]) {
      for (const Cell cell : cells.written(instruction)) makers.erase(cell);
      if (instruction.op == Op::write) makers[cells.of(instruction.column)] = &instruction;
    }
  }
}

// By cell, whether anything can reach a column without being checked.
std::vector<bool> unchecked_columns(const Cells& cells, Program& program) {
  std::vector<bool> unchecked(cells.count());
  std::vector<Cell> pending;
  std::multimap<Cell, Cell> partners;
  for (std::size_t i = 0; i < program.columns.size(); ++i) {
    const auto is_finite = [](double value) { return std::isfinite(value); };
    if (!std::ranges::all_of(program.columns[i].initial, is_finite))
      pending.push_back(cells.of(static_cast<ColumnId>(i)));
  }
  for (const Block* stage : stages(program)) {
    walk(*stage, [&](const Instruction& instruction) {
      if (instruction.op == Op::swap) {
        partners.emplace(cells.of(instruction.column), cells.of(instruction.other));
        partners.emplace(cells.of(instruction.other), cells.of(instruction.column));
        return;
      }
      cells.accesses(instruction, [&](const Access& access) {
        if (access.writes && instruction.fault == FaultId::none) pending.push_back(access.cell);
      });
    });
  }
  while (!pending.empty()) {
    const Cell cell = pending.back();
    pending.pop_back();
    if (unchecked[cell]) continue;
    unchecked[cell] = true;
    for (auto [partner, end] = partners.equal_range(cell); partner != end; ++partner)
      pending.push_back(partner->second);
  }
  return unchecked;
}

}  // namespace

void move_checks(Program& program) {
  const Cells cells(program);
  const std::vector<bool> unchecked = unchecked_columns(cells, program);
  for (Block* stage : stages(program)) {
    walk(*stage, [&](Instruction& kernel) {
      if (!covers_all_rows(kernel)) return;
      for_checked_copies(kernel, [&](Instruction& copy, ColumnId source) {
        if (!unchecked[cells.of(source)]) copy.fault = FaultId::none;
      });
    });
    move_to_makers(cells, *stage);
  }
}

}  // namespace lusine::ir
