// Code: structured, in single assignment, over scalars, with no calls, no jumps and no units.
//
// Code outside any `parallel` is uniform: it runs once. The body of a `parallel` is a kernel: it runs for each row, in
// any order. Kernels do not nest. A value is visible from its instruction to the end of its block, kernels included.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "syntax/source.h"

namespace lusine::ir {

// `real` has the program's precision. In a variable or a column, a boolean is a 32-bit 0 or 1.
enum class Type : std::uint8_t { boolean, integer, unsigned_integer, real };

enum class ValueId : std::int32_t { none = -1 };
enum class VariableId : std::int32_t { none = -1 };
enum class ColumnId : std::int32_t { none = -1 };
enum class FaultId : std::int32_t { none = -1 };

template <typename Id>
constexpr std::size_t at(Id id) {
  return static_cast<std::size_t>(id);
}

// Rows along each axis. A table is {n, 1, 1}. Row (x, y, z) has the position x + nx * (y + ny * z), which fits an int.
using Extent = std::array<std::int32_t, 3>;
using Offset = std::array<std::int32_t, 3>;

constexpr std::int64_t rows(const Extent& extent) { return std::int64_t{extent[0]} * extent[1] * extent[2]; }

enum class Op : std::uint8_t {
  // Pure: these never trap, whatever the operands. Operands share the result's type unless the comment says otherwise.
  constant,  // `constant`
  convert,  // From any other type. From real it truncates and saturates, and NaN gives 0. int and uint keep their bits.
  select,   // (boolean, a, b)
  add,      // Integers wrap. On reals, multiply and add may fuse, and nothing else may be reordered.
  subtract,
  multiply,
  divide,  // Reals only.
  negate,
  floor_divide,  // Integers only. Rounds down. A divisor of 0 gives any value; the least int over -1 wraps.
  modulo,        // What a floored quotient leaves, from 0 towards b. Of reals it is exact, and 0 if it rounds to b.
  minimum,       // A NaN in either operand gives NaN.
  maximum,
  absolute,
  equal,  // Comparisons give a boolean. Only not_equal holds for a NaN.
  not_equal,
  less,
  less_equal,
  finite,   // Real to boolean.
  bit_and,  // These four take booleans, ints and uints.
  bit_or,
  bit_xor,
  bit_not,
  shift_left,   // The count has the same type, and is taken modulo 32.
  shift_right,  // Keeps an int's sign.
  floor,        // Reals from here on.
  ceil,
  round,  // Ties go to even.
  sqrt,
  rsqrt,  // To within a few units in the last place, and infinite at 0.
  cbrt,
  pow,  // As in C.
  exp,
  log,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  atan2,
  sinh,
  cosh,
  tanh,
  erf,

  // Locals. A kernel may `get` a local from outside it, or `reduce` into it, but not both, and may not `set` it.
  local,   // (initial). The result names a cell, not a value.
  get,     // (local)
  set,     // (local, value)
  reduce,  // (local, value): local = `combine`(local, value), over all rows, in an order that only the extent decides.

  // State. A store with a `fault` raises it if the value is not finite.
  load,     // `variable`
  store,    // (value) to `variable`. Uniform code only.
  gather,   // (position) in `column`. Any code. The position is in range wherever this is reached.
  scatter,  // (position, value) to `column`. Uniform code, and kernels whose kind allows it.
  swap,     // Exchanges the contents of `column` and `other`, which are alike. Uniform code only.

  // Kernels only. The column of a `read` or a `write` has the kernel's extent.
  row,         // This row's index along `axis`, an int.
  inside,      // Whether the row at `offset` from this one is within the extent.
  read,        // `column` at `offset` from this row. Along each axis the index `wraps`, or else is clamped.
  write,       // (value) to `column` in this row.
  atomic_add,  // (position, value) in an int `column`; gives what it held before. Not in `own_rows` kernels.

  // Intents, which say what is meant and not how. The pass `lower_intents` replaces them, so no back end meets one.
  //
  // (count): each row i below the count takes what `column` held in row `other`[i]. Those rows of `other` are a
  // permutation. Uniform code only.
  permute,
  // (position, value): adds to `column`, as accurately as `reduce`, in an order that only the extents decide. `summing`
  // kernels only.
  scatter_add,
  // (listed): this row's slot in a list of neighbours, which is `other` in this row. `column` is the row in each slot:
  // the inverse of `other`, the identity from `listed` on, and gathered to any effect only below that. The kernel may
  // take its rows, and its reductions, in the order of their slots. Kernels over tables only.
  slot,
  // Blocks: operator, method. The method makes `column` the x for which A x is `other`, where A is linear and
  // symmetric. The operator is never run: it is code that would write A x to `other`. Uniform code only.
  solve,

  // Control.
  if_,       // (condition); blocks: then, else.
  while_,    // (condition); blocks: test, body. The condition is visible at the end of the test, and may be made there.
  for_,      // (begin, end); blocks: body. The result is an int that counts from begin to end - 1.
  parallel,  // () or, over a table, (begin, end) to take only those rows; `extent`; blocks: the kernel.
  require,   // (condition, up to three values): raises `fault`, with the values, unless the condition holds.
  native,    // Calls Program::natives[`native`]. Uniform code only.
};

// What the rows of a kernel may touch. In every kind, no row changes what another reads or changes, except by
// `atomic_add` and `scatter_add`, whose columns the kernel touches in no other way. A back end must leave untouched
// the rows that a kernel does not write, and passes rearrange only `own_rows` kernels.
enum class KernelKind : std::uint8_t {
  own_rows,    // It writes its own row, and reads other rows only of columns that it does not write.
  appending,   // It may also claim rows by `atomic_add`, and scatter to columns that it touches in no other way.
  red_black,   // As `appending`. Only cells of one parity act, and may read the nearest neighbours of what they write.
  coloured,    // As `appending`, and it may gather from what it scatters to, in `exclusive` rows.
  scattering,  // It may gather from what it scatters to, in any rows: its maker vouches for them.
  summing,     // Over a table. It reaches columns only by `gather` and `scatter_add`, and reduces nothing.
};

// The other rows that a kernel's loop pairs the kernel's row with.
enum class Pairs : std::uint8_t {
  none,
  all,         // Every row of a collection: the counter is its position.
  neighbours,  // Those that a list of neighbours gives.
  indexed,     // Those that the program picks by their indices.
};

// What the library has said about derivatives. Nothing else need heed it.
enum class Mark : std::uint8_t {
  none,
  held,            // On a `select` between a value and itself: its derivative is taken to be zero.
  change,          // On a `select` of zero: the size of the tangents of its other operand, where there are any.
  corner,          // On a `select` in a tangent: where it is false, there is no further derivative.
  for_derivative,  // On a false `constant` in a solve's method: it is true where the method solves for a derivative.
};

struct Instruction;
using Block = std::vector<Instruction>;

struct Instruction {
  Op op = Op::constant;
  Type type = Type::real;  // Of the result; for an instruction that stores, of what it stores.
  ValueId result = ValueId::none;
  std::vector<ValueId> operands;
  std::vector<Block> blocks;

  double constant = 0;
  VariableId variable = VariableId::none;
  ColumnId column = ColumnId::none;
  ColumnId other = ColumnId::none;
  FaultId fault = FaultId::none;
  std::int32_t native = -1;
  std::int32_t axis = 0;
  Offset offset{};
  Extent extent{};
  std::array<bool, 3> wraps{};
  Op combine = Op::add;  // add, minimum, maximum, bit_and or bit_or. One kernel uses one for each local.
  KernelKind kind = KernelKind::own_rows;
  Pairs pairs = Pairs::none;
  Mark mark = Mark::none;
  bool exclusive = false;       // Of a `gather` or a `scatter`: no other row of the kernel touches that position.
  syntax::Place place;          // The innermost in the user's own files.
  syntax::Place library_place;  // The innermost in the library, if `place` is a call to it.
};

constexpr bool is_pure(Op op) { return op <= Op::erf; }

std::string_view name(Op op);
std::string_view name(Type type);
std::string_view name(KernelKind kind);
std::string_view name(Pairs pairs);

// Whether the operation uses what its `column` held, and whether it changes it.
bool reads_column(Op op);
bool changes_column(Op op);

// What a pure operation gives, with reals in double precision. `from` is the type of its last operand.
double fold(Op op, Type result, Type from, std::span<const double> operands);

// Calls `visit` on every instruction in the block and in the blocks inside it, in order, outer ones first.
template <typename AnyBlock, typename Visit>
void walk(AnyBlock& block, const Visit& visit) {
  for (auto& instruction : block) {
    visit(instruction);
    for (auto& inner : instruction.blocks) walk(inner, visit);
  }
}

}  // namespace lusine::ir
