// What a back end makes of a program: its state, and the means to advance it. Values here are held values, not SI.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/program.h"

namespace lusine::ir {

// Once a fault is raised every loop ends, and the stage stops before it changes any further variable.
struct RaisedFault {
  FaultId fault = FaultId::none;
  std::array<double, 3> values{};
};

struct Outcome {
  std::int64_t steps = 0;  // Finished without a fault.
  bool stopped = false;    // Program::stop is set.
  std::optional<RaisedFault> fault;
};

class Engine {
 public:
  virtual ~Engine() = default;

  // The processor or the adapter.
  virtual std::string device() const = 0;

  // Gives every variable and column its initial value, as a new engine has, and forgets any fault.
  virtual void reset() = 0;

  // Each returns when the work is complete.
  virtual Outcome start() = 0;
  virtual Outcome step(std::int64_t most) = 0;
  virtual Outcome measure() = 0;

  // Indexed by VariableId.
  virtual std::vector<double> variables() = 0;
  virtual void set(VariableId variable, double value) = 0;

  virtual void read(ColumnId column, std::int64_t first, std::span<double> values) = 0;
  virtual void write(ColumnId column, std::int64_t first, std::span<const double> values) = 0;

  // The column's rows, packed, if they are in this process's memory; else null. A `swap` may move them.
  virtual void* data(ColumnId column) = 0;
};

}  // namespace lusine::ir
