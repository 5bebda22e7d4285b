// Where columns lie on the device. They share buffers, since a shader can bind few.
#pragma once

#include <vector>

#include "gpu/plan.h"
#include "ir/program.h"

namespace lusine::gpu {

// Columns that swaps join. They trade places at run time, so each may be in any of the family's buffers.
struct Family {
  std::vector<ir::ColumnId> columns;
  std::vector<Word> buffers;
};

struct Layout {
  std::vector<Word> heaps;   // The size of each buffer from `first_heap` on.
  std::vector<Word> places;  // Where each column starts out.
  std::vector<std::size_t> family_of;
  std::vector<Family> families;

  const Family& family(ir::ColumnId column) const { return families[family_of[ir::at(column)]]; }
};

// Throws Refusal if a column, or the sum of them, is too large.
Layout lay_out(const ir::Program& program, const Limits& limits);

}  // namespace lusine::gpu
