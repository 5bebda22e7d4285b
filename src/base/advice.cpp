#include "base/advice.h"

#include "base/spelling.h"

namespace lusine::base {

std::string advice(const std::optional<std::string>& guess, std::string_view otherwise) {
  if (guess) return "; did you mean `" + *guess + "`?";
  return otherwise.empty() ? "" : "; " + std::string(otherwise);
}

std::string advice(std::string_view word, std::span<const std::string> known, std::string_view otherwise) {
  return advice(nearest(word, known), otherwise);
}

}  // namespace lusine::base
