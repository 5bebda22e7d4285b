// Guessing the word that was meant.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace lusine::base {

// The candidate nearest to `word`, if one is near enough to be a slip of the hand.
std::optional<std::string> nearest(std::string_view word, std::span<const std::string> candidates);

}  // namespace lusine::base
