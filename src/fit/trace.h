// A run's results and their derivatives at given times, which need not be those of its steps. All are in SI.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "fit/data.h"
#include "runtime/simulation.h"

namespace lusine::fit {

class Tracer {
 public:
  Tracer(runtime::Simulation& simulation, std::vector<Number> numbers);

  // For each number: its value, and then its derivative in each of the program's directions that has tangents.
  std::size_t width() const { return width_; }

  // Runs from the start, and gives those for each time. Throws Failure or Refusal if the run fails or does not reach
  // them.
  std::vector<double> trace(std::span<const double> times);

  // To show what interpolation errs by, it leaves out the farthest step.
  void set_rough(bool rough) { rough_ = rough; }

  // A run that takes more steps than this fails.
  void limit_steps(std::int64_t most) { most_steps_ = most; }

 private:
  using Sample = std::vector<double>;  // The time's entries, and then each number's.

  void take_sample();
  bool reach(double time);
  void interpolate(double time, std::vector<double>& out) const;

  runtime::Simulation& simulation_;
  std::vector<Number> numbers_;  // The first is the clock's time, or else its step.
  bool counts_steps_;
  std::size_t width_;
  std::deque<Sample> window_;  // Of steps that follow each other.
  bool skips_ = true;          // It leaps over the steps between times, unless that has once gone too far.
  bool rough_ = false;
  std::int64_t most_steps_ = INT64_MAX;
};

}  // namespace lusine::fit
