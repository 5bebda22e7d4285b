// Units and quantities as people write them. What cannot be read throws Refusal, with the cause but no place.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "units/dimension.h"

namespace lusine::units {

// A number x in this unit is x * factor + offset in SI.
struct Unit {
  std::string name;  // As written. Empty for a pure number.
  Dimension dimension;
  double factor = 1;
  double offset = 0;  // Only degC and degF have one.
  // A dimension counts both a cycle and a radian as 1, so these tell Hz from rad/s.
  double cycles = 0;  // The power of Hz in it.
  double angles = 0;  // The power of rad, deg, rev and rpm.
  // What is kept in it is, or may well be, a change of temperature, which a reading in degC or degF is not.
  bool may_be_change = false;

  double to_si(double number) const { return number * factor + offset; }
  double from_si(double value) const { return (value - offset) / factor; }
};

Unit si_unit(const Dimension& dimension);

// These have no name and no offset.
Unit operator*(const Unit& a, const Unit& b);
Unit operator/(const Unit& a, const Unit& b);
Unit power(const Unit& unit, Ratio exponent);

// One word, with its prefix and any power that is attached: "km", "s2", "m²", "s⁻¹", "µm", "degC".
std::optional<Unit> find_unit(std::string_view word);

// Whether the word is a unit even where a program has something of that name. The others, such as `t` and `M`, give way
// to the program's names, so that a new unit never changes what a program means.
bool is_reserved(std::string_view word);

// The unit that `word` may be a slip for, or the long name of ("metres").
std::optional<std::string> suggest_unit(std::string_view word);

// A whole unit: "W/(m*K)", "1/s", "m^(1/2)", "N m", "kg·m⁻³". Empty text is a pure number.
Unit parse_unit(std::string_view text);

// The unit that a person gave, made to read as SI what they mean for a value that is kept in `expected`: 3000 rpm is
// 50 Hz. Refuses degC and degF for what may be a change. Dimensions are for the caller to compare.
Unit as_meant_for(Unit given, const Unit& expected);

// `parse_unit`, then `as_meant_for`. It also knows the name of `expected`, which may be a unit of a program's own.
Unit parse_unit_for(std::string_view text, const Unit& expected);

struct Quantity {
  double number = 0;
  std::optional<Unit> unit;
};

// A finite number and perhaps a unit: "30 N/m", "300mm", "−1.5", "20 °C".
// Its unit is read by `parse_unit_for`.
Quantity parse_quantity(std::string_view text, const Unit& expected = {});

// The SI value of `text`, which must have the dimension of `expected`. A bare number is in that unit.
double parse_value(std::string_view text, const Unit& expected);

// An SI value, shown in `unit` to so many significant digits: "1.5 km".
std::string format_value(double value, const Unit& unit, int digits = 6);

// "1.234 ± 0.012" or "(1.234 ± 0.012)e-07": two digits of the uncertainty, and the number to the same place. One that
// is zero is left out, and one that is not finite is "?".
std::string format_uncertain(double number, double error);

}  // namespace lusine::units
