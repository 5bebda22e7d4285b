#include "draw/clock.h"

#include <fmt/format.h>

#include "draw/widget.h"
#include "runtime/playback.h"

namespace lusine::draw {

Rate playback_rate(runtime::Simulation& simulation) {
  const auto given = widgets_of(simulation, {"playback"});
  for (const Widget& widget : given) {
    if (!(widget.number("rate").value_or(0) > 0)) widget.refuse("the 'rate' of playback must be above zero");
  }
  return {runtime::steps_a_second(simulation), !given.empty()};
}

Clock::Clock(runtime::Simulation& simulation)
    : simulation_(simulation),
      time_(runtime::find_time(simulation.interface(), "time", false)),
      step_(runtime::find_time(simulation.interface(), "dt", true)) {}

double Clock::now() const {
  if (time_ != nullptr) return simulation_.read(*time_).front();
  return static_cast<double>(simulation_.steps()) * (step_ != nullptr ? simulation_.read(*step_).front() : 1);
}

std::string Clock::caption(double reading, double latest) const {
  if (time_ == nullptr && step_ == nullptr) return fmt::format("step {:.0f}", reading);
  const units::Unit& unit = (time_ != nullptr ? time_ : step_)->format.unit;
  const double size = std::abs(unit.from_si(latest));
  if (size > 0 && (size < 1e-3 || size >= 1e7)) return fmt::format("t = {:.3e} {}", unit.from_si(reading), unit.name);
  const int decimals = size > 0 ? std::max(0, 3 - static_cast<int>(std::floor(std::log10(size) + 1e-6))) : 0;
  return fmt::format("t = {:.{}f} {}", unit.from_si(reading), decimals, unit.name);
}

}  // namespace lusine::draw
