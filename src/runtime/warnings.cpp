#include "runtime/warnings.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/widgets.h"

#include <cmath>

namespace lusine::runtime {

std::vector<syntax::Diagnostic> read_warnings(Simulation& simulation) {
  constexpr int digits = 3;
  const ir::Program& program = simulation.program();
  std::vector<syntax::Diagnostic> warnings;
  for (const ir::Widget& widget : program.interface.widgets) {
    if (widget.kind != "warning") continue;
    const ir::Property& quantity = widget.properties.at("quantity");
    const std::vector<double> value = simulation.read(quantity);
    if (value[0] <= simulation.read(widget.properties.at("limit"))[0]) continue;
    warnings.push_back(
        {.place = widget.place,
         .message = fmt::format("{}: {}", label_of(program, widget), show(program, format_of(quantity), value, digits)),
         .help = text_property(program, widget, "help"),
         .severity = syntax::Severity::warning});
  }
  return warnings;
}

std::optional<syntax::Diagnostic> doubt_clock(Simulation& simulation) {
  // Solvers that keep in step still drift apart by rounding, as each adds up its steps.
  constexpr double tolerance = 1e-3;
  const ir::Clock& clock = simulation.interface().clock;
  const auto shown = [&](const ir::Quantity& quantity) {
    return show(simulation.program(), quantity.format, simulation.read(quantity));
  };
  for (const ir::Quantity& rival : clock.rivals) {
    const ir::Quantity& chosen = clock.time ? *clock.time : *clock.step;
    const double reading = simulation.read(chosen)[0];
    if (std::abs(simulation.read(rival)[0] - reading) <= tolerance * std::abs(reading)) continue;
    return syntax::Diagnostic{
        .message = fmt::format("the run is timed by `{}`, which is {}, but `{}` is {}", chosen.name, shown(chosen),
                               rival.name, shown(rival)),
        .help = fmt::format("say which is meant, with `lusine.clock {{ {} = {} }}` among the widgets",
                            clock.time ? "time" : "step", rival.name),
        .severity = syntax::Severity::warning};
  }
  return std::nullopt;
}

void add_warning(std::vector<syntax::Diagnostic>& warnings, std::string message, std::string help,
                 syntax::Place place) {
  const auto is_same = [&](const syntax::Diagnostic& one) { return one.place == place && one.message == message; };
  if (std::ranges::any_of(warnings, is_same)) return;
  warnings.push_back({place, std::move(message), std::move(help), {}, syntax::Severity::warning});
}

}  // namespace lusine::runtime
