// How fast a program plays, in a page or a movie.
#pragma once

#include <string>

#include "runtime/simulation.h"

namespace lusine::runtime {

// Steps a second, for a program that gives no rate that can be used.
inline constexpr double untimed_rate = 60;

// What the rate is read from. At most one is set.
struct Playback {
  const ir::Property* rate = nullptr;  // That of a `playback` widget,
  const ir::Quantity* step = nullptr;  // or else the setting `dt`, for real time.
};

Playback playback_of(const ir::Interface& interface);

double steps_a_second(Simulation& simulation);

// The setting, or the state, that is a time and has just this name, or else the first field that has it. May be null.
const ir::Quantity* find_time(const ir::Interface& interface, const std::string& name, bool setting);

}  // namespace lusine::runtime
