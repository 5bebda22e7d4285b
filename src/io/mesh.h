// Reading meshes from OBJ files, STL files in text or binary, and Gmsh files in text.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "io/files.h"

namespace lusine::io {

inline constexpr std::size_t mesh_size_limit = 100 * megabyte;

// No format has a unit. Faces with more than three corners are cut into triangles.
struct Mesh {
  std::vector<std::array<double, 3>> points;
  std::vector<std::array<int, 3>> triangles;
  std::vector<std::array<int, 4>> tetrahedra;
};

void add_face(Mesh& mesh, std::vector<int> loop);

// Whether a file's name has the ending of one of these formats.
bool names_mesh(std::string_view name);

// The ending of `name` gives the format. Throws Refusal, starting "NAME:LINE: " or "NAME: ".
Mesh read_mesh(std::string_view name, std::string_view bytes);

}  // namespace lusine::io
