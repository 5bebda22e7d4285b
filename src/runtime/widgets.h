// Reading widgets: their properties, their values as text, and whether their checks hold.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/simulation.h"

namespace lusine::runtime {

// Null if the property is `none`.
const ir::Property* find_property(const ir::Widget& widget, const std::string& name);

const ir::Format& format_of(const ir::Property& property);

std::size_t components(const ir::Format& format);

// What follows a name for one of its components: ".x", ".4" or ".0.1", and nothing for a scalar.
std::string component_suffix(const ir::Format& format, std::size_t component);

// A constant text, such as `label`. Empty if there is none.
std::string text_property(const ir::Program& program, const ir::Widget& widget, const std::string& name);

// The first component of a constant number or flag.
std::optional<double> constant_property(const ir::Widget& widget, const std::string& name);

// The widget's `label`, or else what it shows, as the program wrote it.
std::string label_of(const ir::Program& program, const ir::Widget& widget);

// "1.5 km", "(1, 2) m", "true", a choice's name or a text.
std::string show(const ir::Program& program, const ir::Format& format, std::span<const double> values, int digits = 6);

// "1.234 ± 0.012 m", with two digits of each uncertainty and as many of its value. Without any, as `show` gives it.
std::string show_uncertain(const ir::Format& format, std::span<const double> values, std::span<const double> errors);

// The SI unit, spelt as the program wrote it if that is one: a torque in N*m is not in J.
std::string si_unit_name(const units::Unit& unit);

// The unit for a difference of two values: K for degC.
units::Unit difference_unit(const units::Unit& unit);

struct Check {
  std::string panel;
  std::string label;
  double measured = 0;
  double expected = 0;
  double tolerance = 0;
  units::Unit unit;  // To show them in.
  bool pass = false;

  double error() const { return measured - expected; }
};

Check read_check(Simulation& simulation, const ir::Widget& widget);
std::vector<Check> read_checks(Simulation& simulation);
bool all_pass(std::span<const Check> checks);

}  // namespace lusine::runtime
