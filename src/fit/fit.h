// The settings with which a program comes nearest to measurements, and their errors. Every value here is in SI.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fit/data.h"
#include "runtime/simulation.h"

namespace lusine::fit {

struct Fitted {
  std::string setting;
  Number number;
  double value = 0;
  double error = 0;       // One standard error, or NaN if the data does not settle it.
  bool at_bound = false;  // Its slider holds it back.
};

// The fit beside one column of the data.
struct Curve {
  std::vector<double> residuals;  // The data less the fit, for each of its times, or NaN.
  std::vector<double> values;     // For each of Result::times.
};

struct Result {
  std::vector<Fitted> fitted;
  std::vector<std::vector<double>> correlation;
  // Without errors in the data, it is the sum of the squares of the residuals. With several columns, each is then in
  // units of its own scatter.
  double chi_square = 0;
  std::int64_t degrees_of_freedom = 0;
  bool errors_given = false;
  bool by_differences = false;
  std::vector<std::string> failures;  // Why the values cannot be trusted, if they cannot.
  std::vector<syntax::Diagnostic> warnings;
  std::vector<double> times;  // Close enough for drawing.
  std::vector<Curve> curves;
  int runs = 0;
};

// Told after each run how many there have been, and the least sum of squares so far.
using Progress = std::function<void(int runs, double least)>;

// Varies the settings that the program was compiled to vary, from the values that they have, and leaves it with the
// best. Throws Refusal if there is too little data, and Refusal or Failure if the first run fails.
Result fit(runtime::Simulation& simulation, const Data& data, const Progress& progress = {});

}  // namespace lusine::fit
