#include "io/numbers.h"

#include <algorithm>
#include <charconv>
#include <initializer_list>

#include "io/text.h"

namespace lusine::io {
namespace {

constexpr std::size_t group_size = 3;

bool take(std::string_view& text, std::initializer_list<std::string_view> choices) {
  for (const std::string_view choice : choices) {
    if (!text.starts_with(choice)) continue;
    text.remove_prefix(choice.size());
    return true;
  }
  return false;
}

std::size_t count_digits(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
}

// Word processors turn a hyphen into a minus sign or a dash.
std::string take_sign(std::string_view& text) {
  if (take(text, {"-", "−", "–", "‐", "‑"})) return "-";
  take(text, {"+"});
  return "";
}

// Spaces and apostrophes between thousands are never in doubt, so they are dropped here.
std::string take_digits(std::string_view& text) {
  std::string digits;
  while (!text.empty()) {
    if (is_digit(text[0]) || text[0] == '.' || text[0] == ',') {
      digits += text[0];
      text.remove_prefix(1);
      continue;
    }
    std::string_view after = text.substr(leading_space(text));
    if (after.size() == text.size() && !take(after, {"'", "’"})) break;
    const bool whole_part = !digits.empty() && count_digits(digits) == digits.size();
    if (!whole_part || count_digits(after) != group_size) break;
    text = after;
  }
  return digits;
}

// Fortran writes its exponents with a D. What is not followed by digits is the start of a unit, as in "5eV".
std::string take_exponent(std::string_view& text) {
  std::string_view rest = text;
  if (!take(rest, {"e", "E", "D", "d"})) return "";
  const std::string sign = take_sign(rest);
  const std::size_t count = count_digits(rest);
  if (count == 0) return "";
  text = rest.substr(count);
  return "e" + sign + std::string(rest.substr(0, count));
}

// Threes, or India's twos before the last three.
bool in_groups(std::string_view whole, char mark) {
  const std::size_t lead = count_digits(whole);
  if (lead == 0 || lead > group_size || whole[0] == '0') return false;
  for (std::string_view rest = whole.substr(lead); !rest.empty();) {
    const std::size_t count = count_digits(rest.substr(1));
    const bool last = count + 1 == rest.size();
    if (rest[0] != mark || (count != group_size && (last || count != 2))) return false;
    rest.remove_prefix(count + 1);
  }
  return true;
}

bool classify_marks(std::string_view digits, WrittenNumber& number) {
  const std::size_t first = digits.find_first_of(".,");
  if (first == std::string_view::npos) return true;
  const std::size_t last = digits.find_last_of(".,");
  const char mark = digits[last];
  const char other = mark == '.' ? ',' : '.';
  if (first == last) {
    (in_groups(digits, mark) && number.exponent.empty() ? number.doubtful_mark : number.decimal_mark) = mark;
    return true;
  }
  number.grouped = true;
  const bool whole = digits[first] == mark;
  number.decimal_mark = whole ? other : mark;
  return whole ? in_groups(digits, mark) : in_groups(digits.substr(0, last), other);
}

}  // namespace

std::optional<WrittenNumber> scan_number(std::string_view text) {
  const std::string plain = narrow(trim(text));
  text = plain;
  take(text, {"'"});  // What a spreadsheet puts before a number that it holds as text.
  WrittenNumber number;
  const std::string sign = take_sign(text);
  const std::string digits = take_digits(text);
  if (std::ranges::none_of(digits, is_digit)) return std::nullopt;
  number.digits = sign + digits;
  number.exponent = take_exponent(text);
  number.rest = trim(text);
  if (!classify_marks(digits, number)) return std::nullopt;
  return number;
}

std::optional<double> value_of(const WrittenNumber& number, char decimal_mark) {
  std::string plain;
  for (const char byte : number.digits) {
    if (byte == decimal_mark) {
      plain += '.';
    } else if (byte != '.' && byte != ',') {
      plain += byte;
    }
  }
  plain += number.exponent;
  double value = 0;
  if (std::from_chars(plain.data(), plain.data() + plain.size(), value).ec != std::errc{}) return std::nullopt;
  return value;
}

}  // namespace lusine::io
