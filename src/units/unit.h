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

  double to_si(double number) const { return number * factor + offset; }
  double from_si(double value) const { return (value - offset) / factor; }
};

Unit si_unit(const Dimension& dimension);

// One word, with its prefix and any power that is attached: "km", "s2", "m²", "s⁻¹", "µm", "degC".
std::optional<Unit> find_unit(std::string_view word);

// The unit that `word` may be a slip for, or the long name of ("metres").
std::optional<std::string> suggest_unit(std::string_view word);

// A whole unit: "W/(m*K)", "1/s", "m^(1/2)", "N m", "kg·m⁻³". Empty text is a pure number.
Unit parse_unit(std::string_view text);

struct Quantity {
  double number = 0;
  std::optional<Unit> unit;
};

// A finite number and perhaps a unit: "30 N/m", "300mm", "−1.5", "20 °C".
Quantity parse_quantity(std::string_view text);

// The SI value of `text`, which must have the dimension of `expected`. A bare number is in that unit.
double parse_value(std::string_view text, const Unit& expected);

// An SI value, shown in `unit` to so many significant digits: "1.5 km".
std::string format_value(double value, const Unit& unit, int digits = 6);

}  // namespace lusine::units
