#include "cli/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/profile.h"

namespace lusine::cli {
namespace {

constexpr int usual_digits = 6;
constexpr int most_digits = 15;
constexpr int error_digits = 2;

struct Panel {
  std::string name;
  std::vector<Row> values;
  std::vector<Row> checks;
};

Panel& panel_named(std::vector<Panel>& panels, const std::string& name) {
  const auto found = std::ranges::find(panels, name, &Panel::name);
  return found != panels.end() ? *found : panels.emplace_back(Panel{.name = name});
}

std::string value_text(runtime::Simulation& simulation, const ir::Property& property,
                       const runtime::Sensitivity* sensitivity) {
  if (const auto* column = std::get_if<ir::ColumnProperty>(&property)) {
    return counted(simulation.rows(simulation.interface().collections[column->collection]), "row");
  }
  const ir::Format& format = runtime::format_of(property);
  const auto* quantity = std::get_if<ir::Quantity>(&property);
  if (quantity != nullptr && sensitivity != nullptr && format.kind == ir::Kind::real)
    return runtime::show_uncertain(format, simulation.read(property), sensitivity->uncertainty_of(*quantity));
  return runtime::show(simulation.program(), format, simulation.read(property));
}

Row check_row(const runtime::Check& check) {
  const CheckText text = describe(check);
  return {text.verdict,
          {check.label},
          {text.measured},
          {fmt::format("expected {} ± {}", text.expected, text.tolerance), Style::faint}};
}

std::vector<Panel> widget_panels(runtime::Simulation& simulation, const runtime::Sensitivity* sensitivity) {
  const ir::Program& program = simulation.program();
  std::vector<Panel> panels;
  for (const ir::Widget& widget : program.interface.widgets) {
    if (widget.kind != "value" && widget.kind != "check") continue;
    Panel& panel = panel_named(panels, runtime::text_property(program, widget, "panel"));
    if (widget.kind == "check") {
      panel.checks.push_back(check_row(runtime::read_check(simulation, widget)));
    } else if (const ir::Property* quantity = runtime::find_property(widget, "quantity")) {
      panel.values.push_back({{runtime::label_of(program, widget)}, {value_text(simulation, *quantity, sensitivity)}});
    }
  }
  return panels;
}

std::vector<Panel> state_panels(runtime::Simulation& simulation, const runtime::Sensitivity* sensitivity) {
  std::vector<Panel> panels;
  for (const ir::Quantity& quantity : simulation.interface().quantities) {
    if (ir::hidden(quantity)) continue;
    Panel& panel = panel_named(panels, quantity.setting ? "settings" : "state");
    panel.values.push_back({{quantity.name}, {value_text(simulation, quantity, sensitivity)}});
  }
  return panels;
}

std::string headline(const runtime::Simulation& simulation, const runtime::Run& run) {
  const ir::Program& program = simulation.program();
  const std::string& name = program.interface.name.empty() ? program.sources->front().name : program.interface.name;
  const std::string steps = simulation.steps() == 0
                                ? "no steps"
                                : fmt::format("{} in {}", counted(simulation.steps(), "step"), duration(run.seconds));
  std::string where = fmt::format("{}, {} precision", simulation.device(), runtime::name(program.precision));
  if (simulation.backend() == runtime::Backend::cpu) where += ", " + counted(simulation.threads(), "thread");
  return fmt::format("{}: {}{}\n{}\n", styled(name, Style::strong), run.interrupted ? "interrupted after " : "", steps,
                     styled(where, Style::faint));
}

}  // namespace

std::string report(runtime::Simulation& simulation, const runtime::Run& run, const runtime::Sensitivity* sensitivity) {
  std::vector<Panel> panels = widget_panels(simulation, sensitivity);
  if (panels.empty()) panels = state_panels(simulation, sensitivity);
  std::string text = headline(simulation, run);
  for (const Panel& panel : panels) {
    text += "\n" + (panel.name.empty() ? "" : styled(panel.name, Style::strong) + "\n");
    text += columns(panel.values) + columns(panel.checks);
  }
  if (const auto spent = simulation.profile()) text += describe(runtime::profile_by_line(simulation.program(), *spent));
  const std::vector<runtime::Check> checks = runtime::read_checks(simulation);
  if (checks.empty()) return text;
  return text + "\n" + tally(std::ranges::count(checks, false, &runtime::Check::pass), std::ssize(checks), "check");
}

CheckText describe(const runtime::Check& check) {
  const double size = std::max(std::abs(check.measured), std::abs(check.expected));
  const double needed = std::ceil(std::log10(size / check.tolerance)) + error_digits;
  const int digits = needed > usual_digits ? static_cast<int>(std::min<double>(needed, most_digits)) : usual_digits;
  const units::Unit difference = runtime::difference_unit(check.unit);
  // Adding zero takes the sign from -0.
  return {.measured = units::format_value(check.measured + 0.0, check.unit, digits),
          .expected = units::format_value(check.expected + 0.0, check.unit, digits),
          .error = units::format_value(std::abs(check.error()), difference, error_digits),
          .tolerance = units::format_value(check.tolerance, difference, error_digits + 1),
          .verdict = check.pass ? Cell{"pass", Style::good} : Cell{"FAIL", Style::bad}};
}

std::string tally(std::int64_t failing, std::int64_t total, std::string_view noun) {
  const Style style = failing > 0 ? Style::bad : Style::good;
  if (total == 1) return styled(fmt::format("The {} {}.", noun, failing > 0 ? "fails" : "holds"), style) + "\n";
  const std::string all = counted(total, noun);
  if (failing == 0) return styled(fmt::format("All {} hold.", all), style) + "\n";
  return styled(fmt::format("{} of {} fail{}.", failing, all, failing == 1 ? "s" : ""), style) + "\n";
}

}  // namespace lusine::cli
