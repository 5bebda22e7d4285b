// Keeps only what a reader, a fault or the end of a loop depends on.
#include <algorithm>

#include "ir/cells.h"
#include "ir/passes.h"

namespace lusine::ir {
namespace {

constexpr int nobody = -1;

class Marker {
 public:
  explicit Marker(Program& program)
      : cells_(program), makers_(program.value_count, nobody), last_writers_(cells_.count(), nobody) {
    for (const Block* stage : stages(program)) list(*stage, nobody);
    for (Cell cell = 0; cell < cells_.count(); ++cell) {
      if (cells_.lasts(cell)) need_cell(cell);
    }
    while (!pending_.empty()) {
      const Entry entry = entries_[pending_.back()];
      pending_.pop_back();
      need(entry.parent);
      for (int input = entry.first_input; input < entry.end_of_operands; ++input) need(makers_[inputs_[input]]);
      for (int input = entry.end_of_operands; input < entry.end_of_cells; ++input) need_cell(inputs_[input]);
    }
  }

  bool all_needed() const { return std::ranges::all_of(entries_, &Entry::needed); }

  // Visits instructions in the order in which they were listed.
  void sweep(Block& block) {
    std::size_t kept = 0;
    for (Instruction& instruction : block) {
      const bool needed = entries_[swept_++].needed;
      for (Block& inner : instruction.blocks) sweep(inner);
      if (!needed) continue;
      if (&block[kept] != &instruction) block[kept] = std::move(instruction);
      ++kept;
    }
    block.resize(kept);
  }

 private:
  // All that marking needs of an instruction, in far less of the memory.
  struct Entry {
    int parent = nobody;
    int first_input = 0;
    int end_of_operands = 0;
    int end_of_cells = 0;
    bool needed = false;
  };
  // A link in the list of one cell's writers.
  struct Writer {
    int entry;
    int earlier;
  };

  void list(const Block& block, int parent) {
    for (const Instruction& instruction : block) {
      const int entry = static_cast<int>(entries_.size());
      Entry& listed = entries_.emplace_back(Entry{parent, static_cast<int>(inputs_.size())});
      for (const ValueId operand : instruction.operands) inputs_.push_back(at(operand));
      listed.end_of_operands = static_cast<int>(inputs_.size());
      if (instruction.result != ValueId::none) makers_[at(instruction.result)] = entry;
      cells_.accesses(instruction, [&](const Access& access) {
        if (access.reads) inputs_.push_back(access.cell);
        if (!access.writes) return;
        writers_.push_back({entry, last_writers_[access.cell]});
        last_writers_[access.cell] = static_cast<int>(writers_.size()) - 1;
      });
      listed.end_of_cells = static_cast<int>(inputs_.size());
      // A `while` may never end, which shows.
      if (instruction.op == Op::require || instruction.op == Op::native || instruction.op == Op::while_) need(entry);
      for (const Block& inner : instruction.blocks) list(inner, entry);
    }
  }

  void need(int entry) {
    if (entry == nobody || entries_[entry].needed) return;
    entries_[entry].needed = true;
    pending_.push_back(entry);
  }

  void need_cell(Cell cell) {
    for (int& link = last_writers_[cell]; link != nobody; link = writers_[link].earlier) need(writers_[link].entry);
  }

  Cells cells_;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> inputs_;  // Each entry's operands, and then the cells that it reads.
  std::vector<int> makers_;
  std::vector<Writer> writers_;
  std::vector<int> last_writers_;
  std::vector<int> pending_;
  std::size_t swept_ = 0;
};

}  // namespace

void remove_dead_code(Program& program) {
  Marker marker(program);
  if (marker.all_needed()) return;
  for (Block* stage : stages(program)) marker.sweep(*stage);
}

}  // namespace lusine::ir
