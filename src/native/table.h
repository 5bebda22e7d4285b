// A program's table where it lies in memory, for a module that reads and writes it at every step. Names are looked up
// once, when a Table or a Field is made, and these then last as long as the module.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "native/call.h"

namespace lusine::native {

// The rows of a field of N floats, in SI. Good until the program runs again, and checks no index.
template <int N>
struct Reals {
  std::array<void*, N> parts{};
  bool single = false;
  double scale = 1;  // A power of two, so its inverse is exact.
  double inverse = 1;

  [[gnu::always_inline]] std::array<double, N> get(std::size_t row) const {
    std::array<double, N> values{};
#pragma GCC unroll 9
    for (int i = 0; i < N; ++i) {
      values[i] = scale * (single ? static_cast<float*>(parts[i])[row] : static_cast<double*>(parts[i])[row]);
    }
    return values;
  }

  // Gives what `get` now would.
  [[gnu::always_inline]] std::array<double, N> set(std::size_t row, std::array<double, N> values) const {
#pragma GCC unroll 9
    for (int i = 0; i < N; ++i) {
      if (single) {
        values[i] = scale * (static_cast<float*>(parts[i])[row] = static_cast<float>(inverse * values[i]));
      } else {
        static_cast<double*>(parts[i])[row] = inverse * values[i];
      }
    }
    return values;
  }
};

class Field {
 public:
  Field(const Call& call, std::string_view table, std::string_view name);

  template <int N>
  Reals<N> reals() const {
    Reals<N> reals{.single = single_, .scale = field_->format.scale, .inverse = 1 / field_->format.scale};
    for (int i = 0; i < N; ++i) reals.parts[i] = data(i);
    return reals;
  }

  // One component of a field of ints, or of bools, which are 0 or 1.
  std::int32_t* wholes(int part = 0) const { return static_cast<std::int32_t*>(data(part)); }

  // Whether every bit of so many rows of floats is clear.
  bool blank(std::size_t rows) const;
  void clear(std::size_t first, std::size_t end) const;

 private:
  void* data(std::size_t part) const { return state_->data(field_->columns[part]); }
  std::size_t bytes(std::size_t rows) const { return rows * (single_ ? sizeof(float) : sizeof(double)); }

  ir::State* state_;
  const ir::Field* field_;
  bool single_;
};

// It has a capacity.
class Table {
 public:
  Table(const Call& call, std::string_view name);

  int capacity() const { return table_->extent[0]; }
  int rows() const { return static_cast<int>(state_->get(table_->count)); }
  // Rows must be counted before they are written. This may move the fields, so a Reals must be asked for again.
  void set_rows(int rows) const { state_->set(table_->count, rows); }

  // Whether the program may read the field, or any if none is named, in the same stage as a call. If not, a module can
  // leave the writing to `Module::publish`.
  bool read_at_once(std::string_view field = "") const;

 private:
  const ir::Program* program_;
  ir::State* state_;
  const ir::Collection* table_;
};

}  // namespace lusine::native
