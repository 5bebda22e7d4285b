#include "gpu/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/errors.h"

namespace lusine::gpu {
namespace {

constexpr std::size_t most_heaps = place_buffer_mask + 1 - first_heap;

std::int64_t padded_rows(const ir::Column& column) {
  return (ir::rows(column.extent) + place_buffer_mask) & ~std::int64_t{place_buffer_mask};
}

double mebibytes(std::int64_t words) { return static_cast<double>(words) * sizeof(Word) / (1 << 20); }

// Each column's family, named by one of its members.
std::vector<std::size_t> find_families(const ir::Program& program) {
  std::vector<std::size_t> leaders(program.columns.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader = [&](std::size_t column) {
    while (leaders[column] != column) column = leaders[column] = leaders[leaders[column]];
    return column;
  };
  for (const ir::Block* stage : {&program.start, &program.step, &program.measure}) {
    ir::walk(*stage, [&](const ir::Instruction& instruction) {
      if (instruction.op != ir::Op::swap) return;
      const std::size_t first = leader(ir::at(instruction.column));
      const std::size_t second = leader(ir::at(instruction.other));
      leaders[std::max(first, second)] = std::min(first, second);
    });
  }
  for (std::size_t column = 0; column < leaders.size(); ++column) leaders[column] = leader(column);
  return leaders;
}

// The first heap with room for so many words, which may be a new one.
std::size_t heap_with_room(std::vector<Word>& heaps, std::int64_t words, const Limits& limits) {
  const auto found = std::ranges::find_if(heaps, [&](Word used) { return used + words <= limits.buffer_words; });
  if (found != heaps.end()) return found - heaps.begin();
  if (heaps.size() == most_heaps) {
    throw Refusal(fmt::format("the collections are too large for the GPU: they need more than {} buffers of {:.0f} MiB",
                              most_heaps, mebibytes(limits.buffer_words)));
  }
  heaps.push_back(0);
  return heaps.size() - 1;
}

// A family stays in one buffer if it can, which spares its shaders from choosing between buffers.
void place(Family& family, const ir::Column& member, const Limits& limits, Layout& layout) {
  const std::int64_t words = padded_rows(member);
  if (words > limits.buffer_words) {
    throw Refusal(
        fmt::format("'{}' is too large for the GPU: its {} rows need {:.0f} MiB, and a buffer holds {:.0f} MiB",
                    member.name, ir::rows(member.extent), mebibytes(words), mebibytes(limits.buffer_words)));
  }
  const std::int64_t together = words * std::ssize(family.columns);
  const bool fits = together <= limits.buffer_words;
  const std::size_t shared = heap_with_room(layout.heaps, fits ? together : words, limits);
  for (const ir::ColumnId column : family.columns) {
    const std::size_t heap = fits ? shared : heap_with_room(layout.heaps, words, limits);
    const Word buffer = first_heap + static_cast<Word>(heap);
    layout.places[ir::at(column)] = layout.heaps[heap] | buffer;
    layout.heaps[heap] += static_cast<Word>(words);
    if (std::ranges::count(family.buffers, buffer) == 0) family.buffers.push_back(buffer);
  }
}

}  // namespace

Layout lay_out(const ir::Program& program, const Limits& limits) {
  Layout layout;
  layout.places.resize(program.columns.size());
  layout.family_of = find_families(program);
  layout.families.resize(program.columns.size());
  for (std::size_t column = 0; column < program.columns.size(); ++column) {
    layout.families[layout.family_of[column]].columns.push_back(static_cast<ir::ColumnId>(column));
  }
  for (Family& family : layout.families) {
    if (!family.columns.empty()) place(family, program.columns[ir::at(family.columns.front())], limits, layout);
  }
  for (Word& words : layout.heaps) words = std::max(words, Word{1});  // WebGPU binds no empty buffer.
  const std::int64_t total = std::accumulate(layout.heaps.begin(), layout.heaps.end(), std::int64_t{0});
  if (static_cast<std::uint64_t>(total) > limits.total_words) {
    throw Refusal(fmt::format("the collections are too large for the GPU: they need {:.0f} MiB, and it has {:.0f} MiB",
                              mebibytes(total), mebibytes(static_cast<std::int64_t>(limits.total_words))));
  }
  return layout;
}

}  // namespace lusine::gpu
