// Reading UTF-8 that may be damaged.
#pragma once

#include <cstddef>
#include <string_view>

namespace lusine::syntax {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

struct Character {
  char32_t code = 0;
  std::size_t size = 1;  // In bytes.
  bool valid = true;
};

// The first character of a text that is not empty. A byte that starts none is one character, which is not valid.
constexpr Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1, true};
  const Character invalid{lead, 1, false};
  const std::size_t size = 2 + (lead >= 0xe0 ? 1 : 0) + (lead >= 0xf0 ? 1 : 0);
  if (lead < 0xc2 || lead > 0xf4 || text.size() < size) return invalid;
  char32_t code = lead & (0x7fU >> size);
  for (std::size_t i = 1; i < size; ++i) {
    if ((text[i] & 0xc0) != 0x80) return invalid;
    code = code << 6 | (text[i] & 0x3f);
  }
  const bool overlong = (size == 3 && code < 0x800) || (size == 4 && code < 0x10000);
  if (overlong || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return invalid;
  return {code, size, true};
}

}  // namespace lusine::syntax
