// What a message adds after a name that is not known.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace lusine::base {

// "; did you mean `GUESS`?" or else "; OTHERWISE". Without either, it is empty.
std::string advice(const std::optional<std::string>& guess, std::string_view otherwise = "");

// The guess is the known name that is nearest to `word`.
std::string advice(std::string_view word, std::span<const std::string> known, std::string_view otherwise = "");

}  // namespace lusine::base
