#include "draw/clock.h"

#include <fmt/format.h>

#include "draw/widget.h"

namespace lusine::draw {
namespace {

// The quantity with just this name, or else the first field that has it.
const ir::Quantity* find_time(const runtime::Simulation& simulation, const std::string& name, bool setting) {
  const ir::Quantity* found = nullptr;
  for (const ir::Quantity& quantity : simulation.interface().quantities) {
    const bool named = quantity.name == name || quantity.name.ends_with("." + name);
    const bool timed = quantity.format.unit.dimension == units::base_dimension(units::time);
    if (!named || !timed || quantity.setting != setting || !quantity.format.shape.empty()) continue;
    if (found == nullptr || quantity.name == name) found = &quantity;
  }
  return found;
}

}  // namespace

Rate playback_rate(runtime::Simulation& simulation) {
  for (const Widget& widget : widgets_of(simulation, {"playback"})) {
    const double rate = widget.number("rate").value_or(0);
    if (!(rate > 0)) widget.refuse("the 'rate' of playback must be above zero");
    return {rate, true};
  }
  const ir::Quantity* step = find_time(simulation, "dt", true);
  const double seconds = step != nullptr ? std::abs(simulation.read(*step).front()) : 0;
  return {seconds > 0 ? 1 / seconds : 60};
}

Clock::Clock(runtime::Simulation& simulation)
    : simulation_(simulation), time_(find_time(simulation, "time", false)), step_(find_time(simulation, "dt", true)) {}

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
