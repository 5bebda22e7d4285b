// The charts of a sweep.
#pragma once

#include <vector>

#include "draw/chart.h"
#include "sweep/table.h"

namespace lusine::sweep {

// Throws Refusal unless a swept setting is a single number, which can lie along an axis.
void require_plottable(const Job& job);

// One for each number that a terminal shows, against the swept number that has most values, with a curve for each
// combination of the other settings. Throws Failure if no run gave a number.
std::vector<draw::Chart> charts_of(const Table& table);

}  // namespace lusine::sweep
