// What a run has to warn of, as diagnostics.
#pragma once

#include <optional>
#include <vector>

#include "runtime/simulation.h"

namespace lusine::runtime {

// The `warning` widgets whose limits are passed.
std::vector<syntax::Diagnostic> read_warnings(Simulation& simulation);

// For whoever has shown the run's time: a warning if the program has not declared its clock, and those that it has
// differ.
std::optional<syntax::Diagnostic> doubt_clock(Simulation& simulation);

// Unless it is there already.
void add_warning(std::vector<syntax::Diagnostic>& warnings, std::string message, std::string help,
                 syntax::Place place = {});

}  // namespace lusine::runtime
