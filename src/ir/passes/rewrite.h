// Changing a block where it lies. A large program does not fit the cache, and most passes change little of it.
#pragma once

#include <cstddef>
#include <utility>

#include "ir/code.h"

namespace lusine::ir {

// Calls `edit(instruction, before)` on each in turn. It may add instructions to `before`, which go ahead of this one,
// and returns whether this one stays.
template <typename Edit>
void rewrite(Block& block, const Edit& edit) {
  Block before;
  std::size_t kept = 0;
  for (std::size_t next = 0; next < block.size(); ++next) {
    const bool stays = edit(block[next], before);
    if (kept + before.size() > (stays ? next : next + 1)) {
      // In proportion to the block, so that its end is moved only a few times.
      const std::size_t gap = before.size() + block.size() / 4;
      block.insert(block.begin() + static_cast<std::ptrdiff_t>(next), gap, Instruction{});
      next += gap;
    }
    for (Instruction& added : before) block[kept++] = std::move(added);
    before.clear();
    if (!stays) continue;
    if (kept != next) block[kept] = std::move(block[next]);
    ++kept;
  }
  block.resize(kept);
}

}  // namespace lusine::ir
