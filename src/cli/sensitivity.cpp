#include "cli/sensitivity.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/terminal.h"
#include "io/text.h"
#include "runtime/widgets.h"

namespace lusine::cli {
namespace {

bool begins_number(std::string_view text) { return text.find_first_of("0123456789") <= 2 && !text.starts_with('/'); }

// "1.00±0.01 m", "(1.00 +- 0.01) m", "1 m ± 1 cm" or "1 m ± 1%". Gives the uncertainty, and leaves the value.
std::optional<std::string> take_uncertainty(std::string& text) {
  for (const std::string_view sign : {"±", "+/-", "+-"}) {
    const std::size_t at = text.find(sign);
    if (at == std::string::npos) continue;
    std::string value(io::trim(std::string_view(text).substr(0, at)));
    std::string error(io::trim(std::string_view(text).substr(at + sign.size())));
    if (!begins_number(value)) return std::nullopt;
    if (value.starts_with('(') && std::ranges::count(value, '(') > std::ranges::count(value, ')')) {
      value.erase(0, 1);
      // What follows the bracket, such as "e-3 m", is meant for both.
      const std::size_t end = std::min(error.find(')'), error.size());
      const std::string shared = error.substr(std::min(end + 1, error.size()));
      text = std::string(io::trim(value)) + shared;
      return std::string(io::trim(std::string_view(error).substr(0, end))) + shared;
    }
    // A value with no unit has that of its uncertainty.
    const auto unit_of = [](const std::string& quantity) {
      std::size_t end = 0;
      while ((end = quantity.find_first_not_of("0123456789.,+-() ", end)) != std::string::npos &&
             std::string_view("eE").find(quantity[end]) != std::string_view::npos &&
             quantity.find_first_of("0123456789+-", end) == end + 1)
        ++end;
      return quantity.substr(std::min(end, quantity.size()));
    };
    const std::string own = unit_of(value);
    const std::string other = unit_of(error);
    const auto bare = [](std::string list) {
      std::erase_if(list, [](char letter) { return letter == '(' || letter == ')'; });
      return list;
    };
    if (!own.empty()) value.resize(value.size() - own.size());
    error.resize(error.size() - other.size());
    text = bare(value) + " " + (own.empty() && other != "%" ? other : own);
    return bare(error) + " " + (other.empty() ? own : other);
  }
  return std::nullopt;
}

std::vector<double> parse_uncertainty(const ir::Program& program, const ir::Quantity& setting,
                                      const std::string& text) {
  std::vector<double> errors;
  if (text.ends_with('%')) {
    if (const units::Unit& unit = setting.format.unit; unit.offset != 0 || unit.name == "percent" || unit.name == "%")
      throw Refusal(fmt::format("a percentage of something in {0} could mean two things; give it with the unit `{0}`",
                                unit.name == "%" ? "percent" : unit.name));
    const double share = units::parse_value(text.substr(0, text.size() - 1), {}) / 100;
    for (const ir::VariableId id : setting.variables)
      errors.push_back(share * std::abs(program.variables[ir::at(id)].initial) * setting.format.scale);
  } else if (setting.format.shape.empty() || text.find(',') == std::string::npos) {
    // It is a difference, even in degC.
    const units::Unit unit = units::parse_quantity(text, setting.format.unit).unit.value_or(setting.format.unit);
    errors.assign(setting.variables.size(), units::parse_value(text, setting.format.unit) - unit.offset);
  } else {
    errors = ir::parse_setting(setting.format, text);
  }
  if (std::ranges::min(errors) < 0) throw Refusal("it cannot be negative");
  return errors;
}

units::Unit unit_of_slope(const units::Unit& result, const units::Unit& setting) {
  units::Unit above = runtime::difference_unit(result);
  const units::Unit below = runtime::difference_unit(setting);
  if (below.name.empty()) return above;
  const bool is_compound = below.name.find_first_of("/* ") != std::string::npos;
  units::Unit unit = above / below;
  unit.name = fmt::format("{} per {}{}{}", above.name, is_compound ? "(" : "", below.name, is_compound ? ")" : "");
  unit.name.erase(0, above.name.empty() ? 1 : 0);
  return unit;
}

}  // namespace

std::vector<std::string> split_names(const std::string& option, const std::vector<std::string>& lists) {
  std::vector<std::string> names;
  for (const std::string& list : lists) {
    for (std::size_t begin = 0; begin <= list.size();) {
      const std::size_t end = std::min(list.find(',', begin), list.size());
      if (names.emplace_back(io::trim(std::string_view(list).substr(begin, end - begin))).empty())
        throw Refusal(fmt::format("{} needs names of settings with commas between, not {}", option, io::excerpt(list)));
      begin = end + 1;
    }
  }
  return names;
}

Varying::Varying(const std::vector<std::string>& sensitivities, check::Options& options)
    : wants_derivatives_(!sensitivities.empty()) {
  options.varied = split_names("--sensitivity", sensitivities);
  for (check::Override& one : options.overrides) {
    const std::optional<std::string> error = one.name.ends_with(".file") ? std::nullopt : take_uncertainty(one.text);
    if (!error) continue;
    errors_.push_back({one.name, *error});
    options.varied.push_back(one.name);
  }
}

runtime::Uncertainties Varying::uncertainties(const ir::Program& program) const {
  runtime::Uncertainties all;
  for (const auto& [name, text] : errors_) {
    const ir::Quantity& setting = ir::find_setting(program.interface, name);
    try {
      all[setting.name] = parse_uncertainty(program, setting, text);
    } catch (const Refusal& refusal) {
      throw Refusal(fmt::format("cannot read the uncertainty of `{}`: {}", setting.name, refusal.what()));
    }
  }
  return all;
}

std::string describe(const ir::Program& program, const runtime::Sensitivity& sensitivity) {
  std::string text;
  for (const ir::Quantity* setting : sensitivity.settings()) {
    std::vector<Row> rows;
    for (const ir::Quantity& result : program.interface.quantities) {
      if (result.setting || ir::hidden(result) || result.format.kind != ir::Kind::real) continue;
      const std::vector<double> slopes = sensitivity.of(result, *setting);
      if (std::ranges::count(slopes, 0.0) == std::ssize(slopes)) continue;
      ir::Format format{.shape = result.format.shape, .unit = unit_of_slope(result.format.unit, setting->format.unit)};
      if (!setting->format.shape.empty()) {
        format.shape = {static_cast<int>(setting->variables.size())};
        if (result.variables.size() > 1)
          format.shape.insert(format.shape.begin(), static_cast<int>(result.variables.size()));
      }
      const bool is_known = std::ranges::none_of(slopes, [](double slope) { return std::isnan(slope); });
      rows.push_back(
          {{result.name}, is_known ? Cell{runtime::show(program, format, slopes)} : Cell{"none", Style::bad}});
    }
    text += "\n" + styled("Derivatives by " + setting->name, Style::strong) + "\n";
    text += rows.empty() ? "  All are zero.\n" : columns(rows);
  }
  return text;
}

std::string remarks_on(const runtime::Sensitivity& sensitivity) {
  std::string text;
  for (const ir::Quantity* setting : sensitivity.settings()) {
    if (sensitivity.by_differences(*setting))
      text +=
          fmt::format("{} acts on rigid bodies, so the derivatives by it are central differences.\n", setting->name);
  }
  if (sensitivity.end_moves()) text += "The derivatives allow for the run ending sooner or later.\n";
  return text.empty() ? text : "\n" + text;
}

}  // namespace lusine::cli
