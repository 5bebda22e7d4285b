// Files that are built into the binary.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace lusine::base {

struct EmbeddedFile {
  std::string_view path;
  std::string_view bytes;
};

// Everything under library/, proofs/ and examples/, sorted by its path from the project's root.
std::span<const EmbeddedFile> embedded_files();

std::optional<std::string_view> embedded(std::string_view path);

}  // namespace lusine::base
