#include "runtime/widgets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "units/counting.h"

namespace lusine::runtime {
namespace {

std::string listed(const std::vector<std::string>& names, double position) {
  if (position >= 0 && position < static_cast<double>(names.size())) return names[static_cast<std::size_t>(position)];
  return fmt::format("{}", position);
}

std::string show_component(const ir::Program& program, const ir::Format& format, double value, int digits) {
  switch (format.kind) {
    case ir::Kind::boolean: return value != 0 ? "true" : "false";
    case ir::Kind::integer:
    case ir::Kind::unsigned_integer: return fmt::format("{:.0f}", value);
    case ir::Kind::enumeration: return listed(format.choices, value);
    case ir::Kind::text: return listed(program.texts, value);
    case ir::Kind::real: break;
  }
  // Adding zero takes the sign from -0, and a NaN's sign means nothing.
  return std::isnan(value) ? "nan" : fmt::format("{:.{}g}", format.unit.from_si(value) + 0.0, digits);
}

std::string bracketed(std::span<const std::string> items) { return fmt::format("({})", fmt::join(items, ", ")); }

std::string arranged(const ir::Format& format, std::vector<std::string> items) {
  if (format.shape.size() == 2 && items.size() == components(format)) {
    std::vector<std::string> rows;
    const auto width = static_cast<std::size_t>(format.shape[1]);
    for (std::size_t first = 0; first < items.size(); first += width) {
      rows.push_back(bracketed(std::span(items).subspan(first, width)));
    }
    items = std::move(rows);
  }
  const std::string numbers = format.shape.empty() && items.size() == 1 ? items[0] : bracketed(items);
  return format.unit.name.empty() ? numbers : numbers + " " + format.unit.name;
}

}  // namespace

const ir::Property* find_property(const ir::Widget& widget, const std::string& name) {
  const auto found = widget.properties.find(name);
  return found == widget.properties.end() ? nullptr : &found->second;
}

const ir::Format& format_of(const ir::Property& property) {
  if (const auto* constant = std::get_if<ir::Constant>(&property)) return constant->format;
  if (const auto* quantity = std::get_if<ir::Quantity>(&property)) return quantity->format;
  return std::get<ir::ColumnProperty>(property).field.format;
}

std::size_t components(const ir::Format& format) {
  std::size_t count = 1;
  for (const int size : format.shape) count *= size;
  return count;
}

std::string text_property(const ir::Program& program, const ir::Widget& widget, const std::string& name) {
  const auto* constant = std::get_if<ir::Constant>(find_property(widget, name));
  if (constant == nullptr || constant->format.kind != ir::Kind::text) return "";
  return listed(program.texts, constant->values.at(0));
}

std::optional<double> constant_property(const ir::Widget& widget, const std::string& name) {
  const auto* constant = std::get_if<ir::Constant>(find_property(widget, name));
  if (constant == nullptr || constant->values.empty()) return std::nullopt;
  return constant->values[0];
}

std::string label_of(const ir::Program& program, const ir::Widget& widget) {
  if (std::string label = text_property(program, widget, "label"); !label.empty()) return label;
  for (const char* name : {"quantity", "measured", "setting", "position"}) {
    const ir::Property* property = find_property(widget, name);
    if (const auto* quantity = std::get_if<ir::Quantity>(property)) return quantity->name;
    if (const auto* column = std::get_if<ir::ColumnProperty>(property)) return column->field.name;
  }
  return widget.kind;
}

std::string show(const ir::Program& program, const ir::Format& format, std::span<const double> values, int digits) {
  std::vector<std::string> items;
  for (const double value : values) items.push_back(show_component(program, format, value, digits));
  return arranged(format, std::move(items));
}

std::string show_uncertain(const ir::Format& format, std::span<const double> values, std::span<const double> errors) {
  std::vector<std::string> items;
  for (std::size_t i = 0; i < values.size(); ++i)
    items.push_back(units::format_uncertain(format.unit.from_si(values[i]), errors[i] / format.unit.factor));
  return arranged(format, std::move(items));
}

std::string component_suffix(const ir::Format& format, std::size_t component) {
  if (format.shape.empty()) return "";
  const auto width = static_cast<std::size_t>(format.shape.back());
  if (format.shape.size() > 1) return fmt::format(".{}.{}", component / width, component % width);
  return width > 4 ? fmt::format(".{}", component) : std::string{'.', "xyzw"[component]};
}

std::string si_unit_name(const units::Unit& unit) { return units::coherent_name(unit); }

units::Unit difference_unit(const units::Unit& unit) {
  return unit.offset == 0 ? unit : units::si_unit(unit.dimension);
}

Check read_check(Simulation& simulation, const ir::Widget& widget) {
  const auto number = [&](const char* name) { return simulation.read(widget.properties.at(name)).at(0); };
  Check check{.panel = text_property(simulation.program(), widget, "panel"),
              .label = label_of(simulation.program(), widget),
              .measured = number("measured"),
              .expected = number("expected"),
              .tolerance = number("tolerance"),
              .unit = format_of(widget.properties.at("measured")).unit};
  check.pass = std::isfinite(check.tolerance) && std::abs(check.error()) <= check.tolerance;
  return check;
}

std::vector<Check> read_checks(Simulation& simulation) {
  std::vector<Check> checks;
  for (const ir::Widget& widget : simulation.interface().widgets) {
    if (widget.kind == "check") checks.push_back(read_check(simulation, widget));
  }
  return checks;
}

bool all_pass(std::span<const Check> checks) { return std::ranges::all_of(checks, &Check::pass); }

}  // namespace lusine::runtime
