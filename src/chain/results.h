// What a run of a chain's program gives, for people and for other programs. Everything is in SI.
#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "chain/program.h"
#include "io/files.h"
#include "runtime/run.h"

namespace lusine::chain {

struct Results {
  double time = 0;
  std::vector<double> positions;
  std::vector<double> velocities;
  double first_energy = 0;
  double energy = 0;
  double evaluations = 0;
  double compile_seconds = 0;
  runtime::Run run;

  // Empty where they are not known, or were not asked for.
  std::vector<double> frequencies;
  Matrix shapes;
  Matrix stiffness;

  // As a share of the first energy, if there was any.
  double energy_change() const { return first_energy != 0 ? (energy - first_energy) / std::abs(first_energy) : 0; }
};

// All but the modes.
Results read_results(runtime::Simulation& simulation, const runtime::Run& run);

// Runs a program that was made for a table, and writes the time and every displacement as CSV. `go_on` is as for
// runtime::run.
runtime::Run tabulate(runtime::Simulation& simulation, std::int64_t steps, io::AtomicFile& file,
                      const std::function<bool()>& go_on);

std::string results_json(const Experiment& experiment, const Results& results);

}  // namespace lusine::chain
