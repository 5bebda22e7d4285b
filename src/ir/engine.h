// What a back end makes of a program: its state, and the means to advance it. Values here are held values, not SI.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/program.h"
#include "ir/state.h"

namespace lusine::ir {

// Once a fault is raised every loop ends, and the stage stops before it changes any further variable.
struct RaisedFault {
  FaultId fault = FaultId::none;
  std::array<double, 3> values{};
};

struct Interruption {
  bool whole = true;                 // It came between two steps. Otherwise a stage was left half done.
  std::vector<syntax::Place> loops;  // Those that were running, innermost first, as far as they are known.
};

struct Outcome {
  std::int64_t steps = 0;  // Finished without a fault.
  bool stopped = false;    // Program::stop is set.
  std::optional<RaisedFault> fault;
  std::optional<Interruption> interruption;
};

// Processor time, over all threads. With no place it is the back end's own, as when threads wait for each other.
struct TimeSpent {
  syntax::Place place;
  syntax::Place library_place;
  double seconds = 0;
};

class Engine : public State {
 public:
  // The processor or the adapter.
  virtual std::string device() const = 0;

  // Gives every variable and column its initial value, as a new engine has, and forgets any fault.
  virtual void reset() = 0;

  // Each returns when the work is complete.
  virtual Outcome start() = 0;
  virtual Outcome step(std::int64_t most) = 0;
  virtual Outcome measure() = 0;

  // While this is set, a stage ends at the next step or within a loop that may be long. Any thread may call it at any
  // time, and so may a signal handler.
  virtual void interrupt(bool wanted) noexcept = 0;

  // Since the engine was made, in no order. Nothing unless it was made to be profiled.
  virtual std::optional<std::vector<TimeSpent>> profile() { return std::nullopt; }

  // Indexed by VariableId.
  virtual std::vector<double> variables() = 0;
  double get(VariableId variable) override { return variables()[at(variable)]; }

  virtual void write(ColumnId column, std::int64_t first, std::span<const double> values) = 0;
};

}  // namespace lusine::ir
