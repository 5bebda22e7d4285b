// Finds which bodies may act on each other in a step, which of them sleep, and how the rest are stepped.
#pragma once

#include "rigid/broad_phase.h"

namespace lusine::rigid {

// A body that has been still for this many seconds sleeps, once all that it touches has too.
constexpr double time_to_sleep = 0.5;

struct Plan {
  std::vector<int> alone;
  std::vector<Island> mechanisms;
  Island crowd;
  std::vector<std::pair<int, int>> crowd_ends;  // The bodies of each of its contacts, which are slow to read again.
};

// Brings the contacts up to date, marks the bodies that sleep, and shares out the others.
template <int D>
Plan plan_step(Scene<D>& scene, BroadPhase<D>& broad_phase, double dt, bool sleeping);

}  // namespace lusine::rigid
