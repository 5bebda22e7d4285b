// As much of a running program's state as a native module needs. Values here are held values, not SI.
#pragma once

#include <cstdint>
#include <span>

#include "ir/code.h"

namespace lusine::ir {

class State {
 public:
  virtual ~State() = default;

  virtual double get(VariableId variable) = 0;
  virtual void set(VariableId variable, double value) = 0;

  virtual void read(ColumnId column, std::int64_t first, std::span<double> values) = 0;

  // The column's rows, packed, if they are in this process's memory; else null. A `swap` may move them.
  virtual void* data(ColumnId column) = 0;
};

}  // namespace lusine::ir
