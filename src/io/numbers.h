// Numbers as they are written around the world: "1234.5", "1.234,5", "1 234,5", "−1.5E+03".
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lusine::io {

struct WrittenNumber {
  std::string digits;    // With its sign, points and commas.
  std::string exponent;  // "e-3", or empty.
  std::string rest;
  char decimal_mark = 0;   // '.' or ',' if this number alone shows which is meant, and else 0.
  char doubtful_mark = 0;  // The mark in "1,234" or "1.234", which may be either.
  bool grouped = false;    // It certainly has a point or a comma between thousands.
};

// Nothing if `text` does not start with a well-formed number.
std::optional<WrittenNumber> scan_number(std::string_view text);

// Nothing if it is beyond a double's range.
std::optional<double> value_of(const WrittenNumber& number, char decimal_mark);

}  // namespace lusine::io
