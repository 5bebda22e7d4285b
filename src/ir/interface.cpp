#include "ir/interface.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "base/advice.h"

namespace lusine::ir {
namespace {

std::string_view trim(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(spaces)));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

bool same_letters(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

double parse_boolean(std::string_view text) {
  for (const std::string_view word : {"true", "yes", "on", "1"}) {
    if (same_letters(text, word)) return 1;
  }
  for (const std::string_view word : {"false", "no", "off", "0"}) {
    if (same_letters(text, word)) return 0;
  }
  throw Refusal(fmt::format("`{}` is neither true nor false", text));
}

template <typename Whole>
double parse_whole(std::string_view text) {
  using Limits = std::numeric_limits<Whole>;
  const units::Quantity quantity = units::parse_quantity(text);
  if (quantity.unit) throw Refusal(fmt::format("`{}` has a unit, but a plain whole number is needed", text));
  if (quantity.number != std::floor(quantity.number)) throw Refusal(fmt::format("`{}` is not a whole number", text));
  if (quantity.number < Limits::min() || quantity.number > Limits::max()) {
    throw Refusal(fmt::format("`{}` is not between {} and {}", text, Limits::min(), Limits::max()));
  }
  return static_cast<Whole>(quantity.number);
}

double parse_choice(const std::vector<std::string>& choices, std::string_view text) {
  auto found = std::ranges::find(choices, text);
  const auto alike = [&](const std::string& choice) { return same_letters(choice, text); };
  if (found == choices.end() && std::ranges::count_if(choices, alike) == 1)
    found = std::ranges::find_if(choices, alike);
  if (found == choices.end()) throw Refusal(fmt::format("`{}` is not one of {}", text, fmt::join(choices, ", ")));
  return static_cast<double>(found - choices.begin());
}

double parse_component(const Format& format, std::string_view text) {
  switch (format.kind) {
    case Kind::boolean: return parse_boolean(text);
    case Kind::integer: return parse_whole<std::int32_t>(text);
    case Kind::unsigned_integer: return parse_whole<std::uint32_t>(text);
    case Kind::real: return units::parse_value(text, format.unit);
    case Kind::enumeration: return parse_choice(format.choices, text);
    case Kind::text: break;
  }
  throw Refusal("a text cannot be set here");
}

int depth_change(char c) {
  if (c == '(' || c == '[' || c == '{') return 1;
  return c == ')' || c == ']' || c == '}' ? -1 : 0;
}

std::string_view without_brackets(std::string_view text) {
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    depth += depth_change(text[i]);
    if (depth <= 0) return i > 0 && i + 1 == text.size() ? text.substr(1, i - 1) : text;
  }
  return text;
}

// The items between the commas that no inner bracket holds.
std::vector<std::string_view> items(std::string_view list) {
  list = without_brackets(list);
  std::vector<std::string_view> found;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i <= list.size(); ++i) {
    if (i < list.size()) depth += depth_change(list[i]);
    if (i < list.size() && (list[i] != ',' || depth != 0)) continue;
    found.push_back(trim(list.substr(start, i - start)));
    start = i + 1;
  }
  return found;
}

std::string_view after_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  return text.substr(std::from_chars(text.data(), text.data() + text.size(), number).ptr - text.data());
}

// In `30, 40 cm`, the unit is meant for both.
std::string_view shared_unit(const std::vector<std::string_view>& components) {
  const auto is_bare = [](std::string_view text) { return after_number(text).empty(); };
  const std::string_view unit = after_number(components.back());
  const bool is_shared = unit != components.back() && std::all_of(components.begin(), components.end() - 1, is_bare);
  return is_shared ? unit : "";
}

std::string_view without_struct(std::string_view name) { return name.substr(name.find('.') + 1); }

const Quantity& find_named(const Interface& interface, std::string_view name, bool setting) {
  std::vector<const Quantity*> matches;
  std::vector<std::string> known;
  for (const Quantity& quantity : interface.quantities) {
    if (setting && !quantity.setting) continue;
    if (quantity.name == name) return quantity;
    if (hidden(quantity)) continue;
    if (quantity.setting && without_struct(quantity.name) == name) matches.push_back(&quantity);
    known.emplace_back(setting ? without_struct(quantity.name) : quantity.name);
  }
  if (matches.size() == 1) return *matches[0];
  if (matches.size() > 1) {
    throw Refusal(
        fmt::format("`{}` may be `{}` or `{}`; give its whole name", name, matches[0]->name, matches[1]->name));
  }
  throw Refusal(
      fmt::format("there is no {} `{}`{}", setting ? "setting" : "quantity", name, base::advice(name, known)));
}

}  // namespace

bool hidden(const Quantity& quantity) { return quantity.name.starts_with("lusine."); }

const Quantity& find_setting(const Interface& interface, std::string_view name) {
  return find_named(interface, name, true);
}

const Quantity& find_quantity(const Interface& interface, std::string_view name) {
  return find_named(interface, name, false);
}

std::vector<double> parse_setting(const Format& format, std::string_view text) {
  text = trim(text);
  if (format.shape.empty()) return {parse_component(format, text)};
  std::vector<std::string_view> all;
  for (const std::string_view item : items(text)) {
    const auto components = format.shape.size() == 2 ? items(item) : std::vector{item};
    if (components.size() > 1 && std::cmp_not_equal(components.size(), format.shape[1])) {
      throw Refusal(fmt::format("a row needs {} values, but `{}` has {}", format.shape[1], item, components.size()));
    }
    all.insert(all.end(), components.begin(), components.end());
  }
  const std::string unit(format.kind == Kind::real ? shared_unit(all) : "");
  std::vector<double> values;
  values.reserve(all.size());
  for (const std::string_view& one : all)
    values.push_back(parse_component(format, std::string(one) + (&one == &all.back() ? "" : unit)));
  std::size_t needed = 1;
  for (const int size : format.shape) needed *= size;
  if (values.size() != needed) {
    throw Refusal(
        fmt::format("{} values separated by commas are needed, but `{}` has {}", needed, text, values.size()));
  }
  return values;
}

}  // namespace lusine::ir
