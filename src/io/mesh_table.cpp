#include "io/mesh_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "io/mesh.h"

namespace lusine::io {
namespace {

// A plane mesh may leave its plane by this share of its size, as rounding.
constexpr double flatness = 1e-6;

// Where the components of a vector field are among the columns.
std::vector<std::size_t> parts_of(const std::vector<WantedColumn>& wanted, std::string_view field, Cell cell) {
  std::vector<std::size_t> parts;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i].cell == cell && wanted[i].name.starts_with(field)) parts.push_back(i);
  }
  return parts;
}

void require_plane(std::string_view name, const Mesh& mesh) {
  const auto spread = [&](int axis) {
    const auto [low, high] = std::ranges::minmax(mesh.points, {}, [&](const auto& point) { return point[axis]; });
    return high[axis] - low[axis];
  };
  if (spread(2) > flatness * std::max(spread(0), spread(1))) {
    throw Refusal(fmt::format("{}: a mesh in two dimensions must lie in the plane of x and y, but its z varies", name));
  }
}

template <typename Row>
Table tabulate(const std::vector<Row>& rows, const std::vector<std::size_t>& parts,
               const std::vector<WantedColumn>& wanted) {
  Table table{rows.size(), std::vector<TableColumn>(wanted.size())};
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const WantedColumn& field = wanted[parts[part]];
    TableColumn& column = table.columns[parts[part]];
    column.present = true;
    for (const Row& row : rows)
      column.numbers.push_back(row[part] * (field.cell == Cell::real ? field.unit.factor : 1));
  }
  return table;
}

}  // namespace

Table read_mesh_table(std::string_view name, std::string_view bytes, const std::vector<WantedColumn>& wanted) {
  if (bytes.size() > mesh_size_limit) {
    throw Refusal(fmt::format("{}: a mesh may have {} MB at most", name, mesh_size_limit / megabyte));
  }
  const Mesh mesh = read_mesh(name, bytes);
  const auto axes = parts_of(wanted, "position.", Cell::real);
  const auto corners = parts_of(wanted, "corners.", Cell::integer);
  if (corners.empty() && (axes.size() == 2 || axes.size() == 3)) {
    if (axes.size() == 2) require_plane(name, mesh);
    return tabulate(mesh.points, axes, wanted);
  }
  if (!axes.empty() || (corners.size() != 3 && corners.size() != 4)) {
    throw Refusal(fmt::format(
        "{}: a mesh fills rows that have either a `position` of 2 or 3 numbers, or `corners` of 3 or 4 ints", name));
  }
  if (corners.size() == 3 && mesh.triangles.empty()) throw Refusal(fmt::format("{}: it has no faces", name));
  if (corners.size() == 3) return tabulate(mesh.triangles, corners, wanted);
  if (mesh.tetrahedra.empty()) {
    throw Refusal(fmt::format("{}: it has no tetrahedra: mesh its volume, as `gmsh -3` does", name));
  }
  return tabulate(mesh.tetrahedra, corners, wanted);
}

}  // namespace lusine::io
