// A run's results for people to read.
#pragma once

#include <string>

#include "cli/terminal.h"
#include "runtime/run.h"
#include "runtime/sensitivity.h"
#include "runtime/widgets.h"

namespace lusine::cli {

// Each panel's values and checks. A program that has neither shows its state. Values have any uncertainties.
std::string report(runtime::Simulation& simulation, const runtime::Run& run,
                   const runtime::Sensitivity* sensitivity = nullptr);

// A check's figures with their units, and with enough digits to show what the tolerance allows.
struct CheckText {
  std::string measured;
  std::string expected;
  std::string error;
  std::string tolerance;
  Cell verdict;
};

CheckText describe(const runtime::Check& check);

// "All 3 checks hold." or "1 of 3 checks fails."
std::string tally(std::int64_t failing, std::int64_t total, std::string_view noun);

}  // namespace lusine::cli
