#include "io/mesh.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>

#include "base/errors.h"
#include "io/gmsh.h"
#include "io/lines.h"
#include "io/text.h"

namespace lusine::io {
namespace {

using Point = std::array<double, 3>;

constexpr std::size_t most_corners = 1000;

// Twice the triangle's area, along its normal.
Point area_of(const Point& a, const Point& b, const Point& c) {
  const auto along = [&](int i, int j) { return (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i]); };
  return {along(1, 2), along(2, 0), along(0, 1)};
}

}  // namespace

// Cuts off ears, since a fan would cover the notch of a face that is not convex.
void add_face(Mesh& mesh, std::vector<int> loop) {
  const auto area = [&](int a, int b, int c) { return area_of(mesh.points[a], mesh.points[b], mesh.points[c]); };
  Point normal{};
  for (std::size_t i = 2; i < loop.size(); ++i) {
    std::ranges::transform(normal, area(loop[0], loop[i - 1], loop[i]), normal.begin(), std::plus());
  }
  const auto turn = [&](int a, int b, int c) {
    const Point part = area(a, b, c);
    return part[0] * normal[0] + part[1] * normal[1] + part[2] * normal[2];
  };
  for (std::size_t tip = 1, misses = 0; loop.size() >= 3; tip %= loop.size()) {
    const int a = loop[(tip + loop.size() - 1) % loop.size()];
    const int b = loop[tip];
    const int c = loop[(tip + 1) % loop.size()];
    const auto inside = [&](int other) {
      return other != a && other != b && other != c &&
             std::min({turn(a, b, other), turn(b, c, other), turn(c, a, other)}) >= 0;
    };
    if (misses++ < loop.size() && (turn(a, b, c) <= 0 || std::ranges::any_of(loop, inside))) {
      ++tip;
      continue;
    }
    mesh.triangles.push_back({a, b, c});
    loop.erase(loop.begin() + static_cast<std::ptrdiff_t>(tip));
    // A face with no ear crosses itself, and the rest of it is cut anyhow.
    if (misses <= loop.size() + 1) misses = 0;
  }
}

namespace {

// "7", "7/2", "7//3" or "-1", which counts back from the latest vertex.
int corner_of(const Lines& lines, std::string_view word, std::size_t points) {
  const std::string_view digits = word.substr(0, word.find('/'));
  long long written = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), written);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    lines.refuse(fmt::format("{} is not the number of a vertex", excerpt(word)));
  }
  const long long index = written < 0 ? written + static_cast<long long>(points) : written - 1;
  if (index < 0 || index >= static_cast<long long>(points)) {
    lines.refuse(fmt::format("this face names vertex {}, but those so far are 1 to {}", written, points));
  }
  return static_cast<int>(index);
}

Mesh read_obj(Lines lines) {
  Mesh mesh;
  while (lines.next()) {
    const std::string keyword = lines.keyword();
    if (keyword == "v") mesh.points.push_back(lines.point(1));
    if (keyword == "surf") lines.refuse("curved surfaces are not read: export the model as polygons");
    if (keyword != "f") continue;
    if (lines.words().size() < 4) lines.refuse("a face needs at least three corners");
    if (lines.words().size() > most_corners + 1)
      lines.refuse(fmt::format("a face may have {} corners at most", most_corners));
    std::vector<int> loop;
    for (std::size_t i = 1; i < lines.words().size(); ++i)
      loop.push_back(corner_of(lines, lines.words()[i], mesh.points.size()));
    add_face(mesh, std::move(loop));
  }
  return mesh;
}

// STL repeats a point for each triangle that has it.
Mesh welded(const std::vector<Point>& corners) {
  Mesh mesh;
  std::map<Point, int> seen;
  mesh.triangles.resize(corners.size() / 3);
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const auto [entry, fresh] = seen.try_emplace(corners[i], mesh.points.size());
    if (fresh) mesh.points.push_back(corners[i]);
    mesh.triangles[i / 3][i % 3] = entry->second;
  }
  return mesh;
}

Mesh read_text_stl(Lines lines) {
  std::vector<Point> corners;
  std::size_t finished = 0;
  bool ended = true;
  while (lines.next()) {
    const std::string keyword = lines.keyword();
    ended = keyword == "endsolid";
    if (keyword == "vertex") corners.push_back(lines.point(1));
    if (keyword != "endfacet") continue;
    if (corners.size() != finished + 3) {
      lines.refuse(fmt::format("a facet needs three vertices, and this has {}", corners.size() - finished));
    }
    finished = corners.size();
  }
  if (!ended || finished != corners.size())
    lines.refuse("the file ends before its `endsolid`, so it was cut short or is not STL");
  return welded(corners);
}

std::uint32_t little_endian(std::string_view bytes) {
  std::uint32_t word = 0;
  for (int i = 3; i >= 0; --i) word = word << 8U | static_cast<unsigned char>(bytes[i]);
  return word;
}

// A binary file may start with "solid" too, so its length is what tells it.
Mesh read_stl(std::string_view name, std::string_view bytes) {
  constexpr std::size_t header = 84;
  constexpr std::size_t record = 50;
  const std::size_t count = bytes.size() >= header ? little_endian(bytes.substr(header - 4)) : 0;
  const std::size_t needed = header + count * record;
  if (bytes.size() < needed || count == 0) {
    const bool wide = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
    if (wide || bytes.find('\0') == std::string_view::npos) return read_text_stl(Lines(name, bytes));
  }
  if (bytes.size() < needed || bytes.size() >= needed + record) {
    throw Refusal(fmt::format("{}: it says that it has {} triangles, which take {} bytes, but it has {} bytes", name,
                              count, needed, bytes.size()));
  }
  std::vector<Point> corners(3 * count);
  for (std::size_t i = 0; i < 9 * count; ++i) {
    const auto value = std::bit_cast<float>(little_endian(bytes.substr(header + i / 9 * record + 4 * (3 + i % 9))));
    if (!std::isfinite(value))
      throw Refusal(fmt::format("{}: triangle {} has a corner that is not finite", name, i / 9 + 1));
    corners[i / 3][i % 3] = value;
  }
  return welded(corners);
}

}  // namespace

bool names_mesh(std::string_view name) {
  const std::string lower = lower_case(name);
  return lower.ends_with(".obj") || lower.ends_with(".stl") || lower.ends_with(".msh");
}

Mesh read_mesh(std::string_view name, std::string_view bytes) {
  if (!names_mesh(name)) throw Refusal(fmt::format("{}: a mesh's name must end in .obj, .stl or .msh", name));
  const std::string lower = lower_case(name);
  Mesh mesh = lower.ends_with(".obj")   ? read_obj(Lines(name, bytes))
              : lower.ends_with(".stl") ? read_stl(name, bytes)
                                        : read_gmsh(name, bytes);
  if (mesh.points.empty()) throw Refusal(fmt::format("{}: it has no vertices", name));
  return mesh;
}

}  // namespace lusine::io
