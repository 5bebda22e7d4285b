#include "runtime/playback.h"

#include <cmath>

#include "runtime/widgets.h"

namespace lusine::runtime {

Playback playback_of(const ir::Interface& interface) {
  for (const ir::Widget& widget : interface.widgets) {
    if (widget.kind == "playback") return {.rate = find_property(widget, "rate")};
  }
  return {.step = find_time(interface, "dt", true)};
}

double steps_a_second(Simulation& simulation) {
  const auto [given, step] = playback_of(simulation.interface());
  double rate = 0;
  if (given != nullptr) rate = simulation.read(*given).at(0);
  if (step != nullptr) rate = 1 / std::abs(simulation.read(*step).at(0));
  return rate > 0 && std::isfinite(rate) ? rate : untimed_rate;
}

const ir::Quantity* find_time(const ir::Interface& interface, const std::string& name, bool setting) {
  const ir::Quantity* found = nullptr;
  for (const ir::Quantity& quantity : interface.quantities) {
    const bool named = quantity.name == name || quantity.name.ends_with("." + name);
    const bool timed = quantity.format.unit.dimension == units::base_dimension(units::time);
    if (!named || !timed || quantity.setting != setting || !quantity.format.shape.empty()) continue;
    if (found == nullptr || quantity.name == name) found = &quantity;
  }
  return found;
}

}  // namespace lusine::runtime
