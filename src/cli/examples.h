// The programs that are built in.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lusine::cli {

inline constexpr std::array<std::string_view, 2> built_in_folders = {"examples", "proofs"};

// Without folder or extension: "bond".
std::vector<std::string> built_in_names(std::span<const std::string_view> folders = built_in_folders);

}  // namespace lusine::cli
