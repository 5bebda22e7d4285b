// How a stored format of text names itself: some words, a space and its version.
#pragma once

#include <string>
#include <string_view>

namespace lusine::io {

struct Signature {
  std::string_view words;
  int version = 1;

  std::string text() const;

  // Whether `found` starts with this signature. Throws Refusal, naming the file, if it has a later version's.
  bool begins(std::string_view found, std::string_view file) const;
};

}  // namespace lusine::io
