// A dimension: rational powers of the seven SI bases.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace lusine::units {

// In lowest terms, with a positive denominator.
struct Ratio {
  std::int32_t numerator = 0;
  std::int32_t denominator = 1;

  double value() const { return static_cast<double>(numerator) / denominator; }
  bool operator==(const Ratio&) const = default;
};

// The fraction that `value` is, to rounding, if it has a small numerator and denominator.
std::optional<Ratio> as_ratio(double value);

enum Base : std::uint8_t { length, mass, time, current, temperature, amount, luminosity, base_count };

struct Dimension {
  std::array<Ratio, base_count> powers{};

  bool pure() const { return *this == Dimension{}; }
  bool operator==(const Dimension&) const = default;
};

Dimension base_dimension(Base base);

// These throw Refusal if a power grows past any sensible size.
Dimension operator*(const Dimension& a, const Dimension& b);
Dimension operator/(const Dimension& a, const Dimension& b);
Dimension power(const Dimension& dimension, Ratio exponent);

// The SI unit as a physicist would write it, in a form that reads back: "N/m", "m/s2", "W/(m*K)". Empty if pure.
std::string si_name(const Dimension& dimension);

// "a length", "an energy", "a pure number". Empty if the dimension has no common name.
std::string describe(const Dimension& dimension);

}  // namespace lusine::units
