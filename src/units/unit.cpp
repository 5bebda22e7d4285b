// Compound units and quantities in running text: options, settings and the headers of tables.
#include "units/unit.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/errors.h"

namespace lusine::units {
namespace {

// Also bounds the depth of brackets.
constexpr std::size_t longest_unit = 200;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string_view trim(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(spaces)));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

// Replaces the signs and spaces that word processors put in.
std::string plain(std::string_view text) {
  constexpr std::pair<std::string_view, char> signs[] = {
      {"\u2212", '-'}, {"\u2013", '-'}, {"\u00a0", ' '}, {"\u2009", ' '}, {"\u202f", ' '},
      {"\t", ' '},     {"\u00b7", '*'}, {"\u22c5", '*'}, {"\u00d7", '*'},
  };
  std::string result;
  while (!text.empty()) {
    const auto* sign = std::ranges::find_if(signs, [&](const auto& pair) { return text.starts_with(pair.first); });
    const bool found = sign != std::end(signs);
    result += found ? sign->second : text.front();
    text.remove_prefix(found ? sign->first.size() : 1);
  }
  return std::string(trim(result));
}

// The text as a message shows it: short, and with nothing that a terminal would obey.
std::string shown(std::string_view text) {
  std::size_t size = std::min<std::size_t>(text.size(), 60);
  while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;
  std::string start(text.substr(0, size));
  std::ranges::replace_if(start, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return fmt::format("`{}{}`", start, size < text.size() ? "…" : "");
}

class UnitReader {
 public:
  explicit UnitReader(std::string_view text) : whole_(text), rest_(text) {}

  Unit read() {
    Unit unit = product();
    if (!rest_.empty()) refuse(fmt::format("{} is not expected", shown(rest_)));
    if (!std::isnormal(unit.factor)) refuse("it is too large or too small");
    return unit;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw Refusal(fmt::format("cannot read the unit {}: {}", shown(whole_), cause));
  }

  bool take(std::string_view sign) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }

  void close_bracket() {
    if (!take(")")) refuse("a bracket is not closed");
  }

  void require_no_offset(const Unit& unit) const {
    if (unit.offset != 0)
      refuse(fmt::format("`{}` cannot be part of a compound unit; differences are in K", unit.name));
  }

  Unit product() {
    Unit unit = raised();
    bool divided = false;
    while (true) {
      const bool divides = take("/");
      if (!divides && !take("*") && !take(".")) {
        if (rest_.empty() || rest_.front() == ')') return unit;
        if (divided) refuse("what `/` divides by is ambiguous; use brackets, as in W/(m*K)");
      }
      divided = divided || divides;
      const Unit next = raised();
      require_no_offset(unit);
      require_no_offset(next);
      unit = divides ? unit / next : unit * next;
    }
  }

  Unit raised() {
    Unit unit = primary();
    if (!rest_.starts_with('-') && !take("^") && !take("**")) return unit;
    require_no_offset(unit);
    return power(unit, exponent());
  }

  Ratio exponent() {
    const bool bracketed = take("(");
    double value = decimal();
    if (bracketed && take("/")) value /= decimal();
    if (bracketed) close_bracket();
    const std::optional<Ratio> ratio = as_ratio(value);
    if (!ratio) refuse("a power must be a small whole number or a simple fraction");
    return *ratio;
  }

  double decimal() {
    rest_ = trim(rest_);
    double value = 0;
    auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, std::chars_format::fixed);
    if (error != std::errc{}) refuse("a power is missing");
    if (end[-1] == '.') --end;  // In `s-1.m` the dot multiplies.
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  // "deg K", "deg. C" and "°K" are scales of temperature, not an angle times a kelvin, a coulomb or a farad.
  std::optional<Unit> take_scale(std::string_view word) {
    if (word == "°K" || word == "degK") return find_unit("K");
    if (word != "deg" && word != "°") return std::nullopt;
    const std::string_view after = trim(rest_.substr(rest_.starts_with('.') ? 1 : 0));
    const std::string scale(after.substr(0, after.find_first_of(" */^().-")));
    if (scale != "K" && scale != "K⁻¹" && scale != "C" && scale != "F") return std::nullopt;
    rest_ = after.substr(scale.size());
    return find_unit(scale[0] == 'K' ? scale : "deg" + scale);
  }

  Unit primary() {
    if (take("(")) {
      Unit unit = product();
      close_bracket();
      return unit;
    }
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" */^().-"));
    if (word.empty()) refuse(rest_.empty() ? "it ends too soon" : fmt::format("{} is not expected", shown(rest_)));
    rest_.remove_prefix(word.size());
    if (word == "1" && (rest_.empty() || trim(rest_).starts_with('/'))) return {};
    if (std::optional<Unit> scale = take_scale(word)) return *scale;
    if (word.starts_with("Grad")) {
      refuse("`Grad` may be degrees, gradians or gigaradians; write `deg` for degrees");
    }
    if (std::optional<Unit> unit = find_unit(word)) return *unit;
    const std::optional<std::string> meant = suggest_unit(word);
    throw Refusal(fmt::format("unknown unit {}{}", shown(word), meant ? "; did you mean `" + *meant + "`?" : ""));
  }

  std::string_view whole_;
  std::string_view rest_;
};

std::string kind_of(const Dimension& dimension) {
  const std::string description = describe(dimension);
  if (description.empty()) return "a quantity in " + si_name(dimension);
  return dimension.pure() ? description : fmt::format("{} ({})", description, si_name(dimension));
}

constexpr double rounding = 1e-12;

bool is_power_of_ten(double number) { return std::abs(std::remainder(std::log10(number), 1)) < rounding; }

bool counts_radians(const Unit& unit) {
  return is_power_of_ten(unit.factor) || unit.name.starts_with("rad") || unit.name.find("/rad") != std::string::npos;
}

// For a unit that does not say what it counts, given for one that counts an angle.
Unit with_angle_left_out(Unit given, const Unit& expected) {
  const double ratio = expected.factor / given.factor;
  const bool si = given.factor == 1;
  // A pure number is in radians. So is 1/s, or a stiffness in kN*m, if radians are expected.
  const bool multiple = expected.angles < 0 && is_power_of_ten(ratio);
  if ((si && given.dimension.pure()) || ((si || multiple) && counts_radians(expected))) return given;
  // Engineers write 1/min for rpm, and mm for mm/rev. But 1/s is as often rad/s as rev/s.
  if (si || std::abs(ratio / std::pow(2 * std::numbers::pi, expected.angles) - 1) > rounding) {
    throw Refusal(
        fmt::format("{} does not say whether it counts turns, degrees or radians; put `rev`, `deg` or `rad` "
                    "in it, or write it in {}",
                    shown(given.name), shown(expected.name)));
  }
  given.factor = expected.factor;
  given.angles = expected.angles;
  return given;
}

}  // namespace

Unit si_unit(const Dimension& dimension) { return {.name = si_name(dimension), .dimension = dimension}; }

Unit operator*(const Unit& a, const Unit& b) {
  return {.dimension = a.dimension * b.dimension,
          .factor = a.factor * b.factor,
          .cycles = a.cycles + b.cycles,
          .angles = a.angles + b.angles};
}

Unit operator/(const Unit& a, const Unit& b) {
  return {.dimension = a.dimension / b.dimension,
          .factor = a.factor / b.factor,
          .cycles = a.cycles - b.cycles,
          .angles = a.angles - b.angles};
}

Unit power(const Unit& unit, Ratio exponent) {
  return {.dimension = power(unit.dimension, exponent),
          .factor = std::pow(unit.factor, exponent.value()),
          .cycles = unit.cycles * exponent.value(),
          .angles = unit.angles * exponent.value()};
}

Unit parse_unit(std::string_view text) {
  if (text.size() > longest_unit) throw Refusal(fmt::format("{} is too long to be a unit", shown(text)));
  std::string written = plain(text);
  if (written.empty() || written == "1") return {};
  if (written.front() == '/') written.insert(0, "1");
  Unit unit = UnitReader(written).read();
  unit.name = written;
  return unit;
}

Unit as_meant_for(Unit given, const Unit& expected) {
  if (given.dimension != expected.dimension) return given;
  if (expected.may_be_change && given.offset != 0) {
    throw Refusal(fmt::format(
        "this may be a change of temperature, so write it in K: 10 {} is {:g} K as a temperature, and {:g} K as a "
        "change",
        given.name, given.to_si(10), 10 * given.factor));
  }
  if (given.dimension == base_dimension(temperature) && given.angles != expected.angles) {
    throw Refusal(fmt::format("{} has an angle in it; write a temperature in K, degC or degF", shown(given.name)));
  }
  if (expected.angles != 0 && given.angles == 0 && given.cycles == expected.cycles) {
    return with_angle_left_out(std::move(given), expected);
  }
  const double more_cycles = given.cycles - expected.cycles;
  const double fewer_angles = expected.angles - given.angles;
  // A unit such as 1/s does not say what it counts.
  if (more_cycles == 0 || fewer_angles == 0) return given;
  if (more_cycles != fewer_angles) {
    throw Refusal(fmt::format("it is not clear how many factors of 2π lie between {} and {}; write it in {}",
                              shown(given.name), shown(expected.name), shown(expected.name)));
  }
  given.factor *= std::pow(2 * std::numbers::pi, more_cycles);
  given.cycles = expected.cycles;
  given.angles = expected.angles;
  return given;
}

Unit parse_unit_for(std::string_view text, const Unit& expected) {
  if (!expected.name.empty() && trim(text) == expected.name) return expected;
  return as_meant_for(parse_unit(text), expected);
}

Quantity parse_quantity(std::string_view text, const Unit& expected) {
  const std::string written = plain(text);
  if (written.empty()) throw Refusal("a number is missing");
  std::string_view rest = written;
  if (rest.starts_with('+') && !rest.starts_with("+-")) rest.remove_prefix(1);

  Quantity quantity;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), quantity.number);
  if (error == std::errc::result_out_of_range) throw Refusal(shown(written) + " is too large or too small");
  if (error != std::errc{}) throw Refusal(shown(written) + " is not a number");
  if (!std::isfinite(quantity.number)) throw Refusal(shown(written) + " is not a finite number");

  rest = trim(rest.substr(end - rest.data()));
  if (rest.empty()) return quantity;
  if (rest.size() > 1 && rest[0] == ',' && is_digit(rest[1])) {
    throw Refusal(shown(written) + " has a comma; write a decimal point, and nothing between thousands");
  }
  const bool more_digits = is_digit(rest[0]) && !(rest[0] == '1' && trim(rest.substr(1)).starts_with('/'));
  if (more_digits || rest[0] == '.' || (rest.size() > 1 && rest[0] == '/' && is_digit(trim(rest.substr(1))[0]))) {
    throw Refusal(shown(written) + " is not a single number; write one like 1500, 0.25 or 2e-3");
  }
  quantity.unit = parse_unit_for(rest, expected);
  return quantity;
}

double parse_value(std::string_view text, const Unit& expected) {
  const Quantity quantity = parse_quantity(text, expected);
  const Unit& unit = quantity.unit ? *quantity.unit : expected;
  if (unit.dimension != expected.dimension) {
    throw Refusal(fmt::format("{} is {}, but {} is needed", shown(trim(text)), kind_of(unit.dimension),
                              kind_of(expected.dimension)));
  }
  const double value = unit.to_si(quantity.number);
  if (!std::isfinite(value)) throw Refusal(shown(trim(text)) + " is too large");
  return value;
}

std::string format_uncertain(double number, double error) {
  constexpr int most_digits = 15;
  if (error == 0 || !std::isfinite(error)) return fmt::format("{:.6g}{}", number, error == 0 ? "" : " ± ?");
  const auto exponent_of = [](double value) { return static_cast<int>(std::floor(std::log10(value))); };
  const int first = exponent_of(std::max(std::abs(number), error));
  const int last = exponent_of(error * (1 + 5e-3)) - 1;
  if (first - last >= most_digits) return fmt::format("{:.{}g} ± {:.2g}", number, most_digits, error);
  if (last <= 0 && first >= -4) return fmt::format("{:.{}f} ± {:.{}f}", number, -last, error, -last);
  const double power = std::pow(10.0, first);
  const int places = std::max(first - last, 0);
  return fmt::format("({:.{}f} ± {:.{}f})e{:+03}", number / power, places, error / power, places, first);
}

std::string format_value(double value, const Unit& unit, int digits) {
  return fmt::format("{:.{}g}{}{}", unit.from_si(value), digits, unit.name.empty() ? "" : " ", unit.name);
}

}  // namespace lusine::units
