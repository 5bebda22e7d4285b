#include "io/gmsh.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <set>
#include <unordered_map>

#include "base/errors.h"
#include "io/lines.h"
#include "io/text.h"

namespace lusine::io {
namespace {

// Gmsh's numbers for the types of element.
enum Type : std::uint8_t { line = 1, triangle, quadrangle, tetrahedron, hexahedron, prism, pyramid, point = 15 };

class GmshReader {
 public:
  GmshReader(std::string_view name, std::string_view bytes) : lines_(name, bytes) {}

  Mesh read() {
    while (lines_.next()) {
      const std::string section = lines_.keyword();
      if (section == "$meshformat") read_format();
      if (section != "$nodes" && section != "$parametricnodes" && section != "$elements") continue;
      if (version_.empty()) lines_.refuse("a Gmsh file starts with $MeshFormat");
      advance();
      const std::int64_t entries = whole(0);
      for (std::int64_t entry = 0; entry < entries; ++entry) {
        advance();
        read_entry(section == "$elements");
      }
      advance();
      if (!lines_.keyword().starts_with("$end")) lines_.refuse("this section is longer than its first line says");
    }
    return std::move(mesh_);
  }

 private:
  void advance() {
    if (!lines_.next()) lines_.refuse("the file ends inside a section, so it was cut short");
  }

  std::int64_t whole(std::size_t position) const {
    if (lines_.words()[0].starts_with('$')) lines_.refuse("this section is shorter than its first line says");
    if (position >= lines_.words().size()) lines_.refuse("this line has too few numbers");
    const std::string_view word = lines_.words()[position];
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc() || end != word.data() + word.size() || value < 0) {
      lines_.refuse(fmt::format("{} is not a whole number", excerpt(word)));
    }
    return value;
  }

  void read_format() {
    advance();
    version_ = lines_.words()[0];
    if (!version_.starts_with('2') && version_ != "4.1") {
      lines_.refuse(fmt::format("format {} is not read: save the mesh as version 2.2 or 4.1", excerpt(version_)));
    }
  }

  // Version 2 lists nodes and elements one by one, and version 4 in blocks.
  void read_entry(bool of_elements) {
    if (version_.starts_with('2')) {
      if (of_elements) return add_element(whole(1), 3 + static_cast<std::size_t>(whole(2)));
      name_node(mesh_.points.size());
      mesh_.points.push_back(lines_.point(1));
      return;
    }
    const std::int64_t type = whole(2);
    const std::int64_t count = whole(3);
    for (std::int64_t i = 0; i < count; ++i) {
      advance();
      of_elements ? add_element(type, 1) : name_node(mesh_.points.size() + i);
    }
    for (std::int64_t i = 0; i < count && !of_elements; ++i) {
      advance();
      mesh_.points.push_back(lines_.point(0));
    }
  }

  void name_node(std::size_t row) {
    if (!rows_.try_emplace(whole(0), row).second) lines_.refuse(fmt::format("node {} is listed twice", whole(0)));
  }

  std::size_t corners_of(std::int64_t type) const {
    if (type == triangle) return 3;
    if (type == quadrangle || type == tetrahedron) return 4;
    if (type >= hexahedron && type <= pyramid) {
      lines_.refuse("hexahedra, prisms and pyramids are not read: mesh the volume with tetrahedra");
    }
    lines_.refuse(fmt::format("elements of type {} are not read: mesh with Mesh.ElementOrder = 1", type));
  }

  void add_element(std::int64_t type, std::size_t first) {
    if (type == point || type == line) return;
    const std::size_t count = corners_of(type);
    if (lines_.words().size() != first + count) lines_.refuse(fmt::format("this element needs {} nodes", count));
    std::vector<int> corners;
    for (std::size_t i = first; i < first + count; ++i) {
      const auto row = rows_.find(whole(i));
      if (row == rows_.end()) lines_.refuse(fmt::format("this element names node {}, which is not listed", whole(i)));
      corners.push_back(row->second);
    }
    // Version 2 repeats an element for each physical group that it is in.
    std::array<int, 4> key{-1, -1, -1, -1};
    std::ranges::partial_sort_copy(corners, key);
    if (!seen_.insert(key).second) return;
    if (type != tetrahedron) return add_face(mesh_, std::move(corners));
    mesh_.tetrahedra.push_back({corners[0], corners[1], corners[2], corners[3]});
  }

  Lines lines_;
  std::string version_;
  Mesh mesh_;
  std::unordered_map<std::int64_t, int> rows_;
  std::set<std::array<int, 4>> seen_;
};

}  // namespace

Mesh read_gmsh(std::string_view name, std::string_view bytes) {
  const std::string_view head = bytes.substr(0, 32);
  if (head.starts_with("$MeshFormat") && head.find(" 1 ") != std::string_view::npos) {
    throw Refusal(fmt::format("{}: binary Gmsh files are not read: save it as ASCII, with Mesh.Binary = 0", name));
  }
  return GmshReader(name, bytes).read();
}

}  // namespace lusine::io
