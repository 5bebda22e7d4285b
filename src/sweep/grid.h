// From `--over` and a file of cases to the settings of every run.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sweep/job.h"

namespace lusine::sweep {

// With no texts yet. The name may leave out its struct's. Throws Refusal, with a suggestion, if there is no such one.
Swept find_swept(const ir::Interface& interface, std::string_view name);

// Gives the job each case with every combination of the lists, the last of which varies fastest. Each of `lists` is
// "name=values". Throws Refusal for anything that is wrong with them, the program or the names that it watches.
void plan_grid(Job& job, const std::vector<std::string>& lists, const std::optional<std::string>& cases_file);

}  // namespace lusine::sweep
