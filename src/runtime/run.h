// Running to the end in batches that are long enough to cost nothing, and short enough to stay responsive.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "runtime/simulation.h"

namespace lusine::runtime {

// The steps to take when none were asked for: no limit if the program stops itself or has an `until`, and else 1000.
std::optional<std::int64_t> default_steps(const ir::Program& program, bool until = false);

struct Run {
  double seconds = 0;  // In the steps alone.
  bool interrupted = false;
};

// Steps until Simulation::steps reaches `limit`, the simulation stops, or `go_on` gives false. That is asked before
// each batch, which is a few times a second.
Run run(Simulation& simulation, std::optional<std::int64_t> limit, const std::function<bool()>& go_on = {});

}  // namespace lusine::runtime
