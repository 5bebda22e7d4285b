// Reading surfaces from OBJ files, and from STL files in text or binary.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "io/files.h"

namespace lusine::io {

inline constexpr std::size_t mesh_size_limit = 100 * megabyte;

// Neither format has a unit. Faces with more than three corners are cut into triangles.
struct Mesh {
  std::vector<std::array<double, 3>> points;
  std::vector<std::array<int, 3>> triangles;
};

// The ending of `name` gives the format. Throws Refusal, starting "NAME:LINE: " or "NAME: ".
Mesh read_mesh(std::string_view name, std::string_view bytes);

}  // namespace lusine::io
