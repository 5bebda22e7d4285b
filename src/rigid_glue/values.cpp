#include "rigid_glue/values.h"

#include "base/errors.h"
#include "io/mesh.h"
#include "rigid_glue/terms.h"

namespace lusine::rigid_glue {
namespace {

template <int D>
struct Surface {
  std::vector<rigid::Vector<D>> points;
  std::vector<std::array<int, 3>> triangles;
};

template <int D>
Surface<D> surface_of(const native::Call& call) {
  Surface<D> surface;
  if (call.has("shape.file")) {
    require_dimensions(3, D);
    io::Mesh mesh = call.mesh("shape.file");
    const double unit = call.number("shape.size");
    if (!(unit > 0)) throw Refusal("a file's unit must be positive");
    for (const auto& point : mesh.points) surface.points.push_back(unit * row_of<D>(point));
    surface.triangles = std::move(mesh.triangles);
    return surface;
  }
  require_dimensions(call.field("shape.points", "value").columns.size(), D);
  const std::vector<double> points = call.read("shape.points", "value");
  for (std::size_t row = 0; row < points.size() / D; ++row) surface.points.push_back(row_of<D>(points, row));
  const std::vector<double> corners =
      call.has("shape.corners") ? call.read("shape.corners", "value") : std::vector<double>{};
  surface.triangles.resize(corners.size() / 3);
  for (std::size_t i = 0; i < corners.size(); ++i) surface.triangles[i / 3][i % 3] = static_cast<int>(corners[i]);
  return surface;
}

template <int D>
rigid::HeightField<D> height_field_of(const native::Call& call) {
  const rigid::Vector<D - 1> counts = vector_of<D - 1>(call, "shape.grid.counts");
  rigid::HeightField<D> field{.heights = call.read("shape.grid.heights", "value"),
                              .spacing = vector_of<D - 1>(call, "shape.grid.spacing"),
                              .origin = vector_of<D - 1>(call, "shape.grid.origin")};
  for (int axis = 0; axis < D - 1; ++axis) field.counts[axis] = static_cast<int>(counts[axis]);
  return field;
}

template <int D>
std::vector<rigid::Geometry<D>> geometries_of(const native::Call& call) {
  const Form form = call.choice("shape.form", forms);
  if (form == Form::ball) return {rigid::ball<D>(call.number("shape.radius"))};
  if (form == Form::capsule) return {rigid::capsule<D>(call.number("shape.radius"), call.number("shape.size"))};
  if (form == Form::plane) return {rigid::plane(vector_of<D>(call, "shape.normal"))};
  if (form == Form::height_field) return rigid::pieces_of(height_field_of<D>(call));
  if (form == Form::cylinder) {
    require_dimensions(3, D);
    if constexpr (D == 3) {
      return {
          rigid::cylinder(call.number("shape.radius"), call.number("shape.size"), call.number("shape.inner_radius"))};
    }
  }
  if (form == Form::box) {
    std::vector<double> sides = call.numbers("shape.size");
    if (sides.size() == 1) sides.assign(D, call.number("shape.size"));
    require_dimensions(sides.size(), D);
    return {rigid::box(row_of<D>(sides))};
  }
  const Surface<D> surface = surface_of<D>(call);
  if constexpr (D == 3) {
    if (form == Form::mesh) return rigid::triangles(surface.points, surface.triangles);
  }
  return {rigid::hull(std::span(surface.points))};
}

}  // namespace

void require_dimensions(std::size_t given, std::size_t wanted) {
  if (given == wanted) return;
  throw Refusal(given > wanted ? "this shape is made for three dimensions, but the world has two"
                               : "this shape is made for two dimensions, but the world has three");
}

rigid::Matrix<2> turn_of(const Orientation<2>& angle) { return rigid::rotation(angle); }

rigid::Matrix<3> turn_of(const Orientation<3>& quaternion) {
  if (squared(quaternion) == 0) throw Refusal("an orientation cannot be all zeros: make one with `lusine.rigid.turn`");
  const Orientation<3> turn = quaternion / length(quaternion);
  const rigid::Matrix<3> across = rigid::skew(row_of<3>(turn.entries));
  return rigid::Matrix<3>::identity() + 2 * turn[3] * across + 2 * (across * across);
}

// Each row below is the quaternion times four of one of its parts. The longest loses least to rounding.
Orientation<3> orientation_of(const rigid::Matrix<3>& m, const Orientation<3>& near) {
  const double sum = trace(m);
  const std::array<Orientation<3>, 4> rows{{
      {1 + 2 * m[0][0] - sum, m[0][1] + m[1][0], m[0][2] + m[2][0], m[2][1] - m[1][2]},
      {m[0][1] + m[1][0], 1 + 2 * m[1][1] - sum, m[1][2] + m[2][1], m[0][2] - m[2][0]},
      {m[0][2] + m[2][0], m[1][2] + m[2][1], 1 + 2 * m[2][2] - sum, m[1][0] - m[0][1]},
      {m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1], 1 + sum},
  }};
  // Taken by weights, since a branch would be a poor guess.
  const Orientation<3> weights = Orientation<3>::axis(greatest(Orientation<3>{m[0][0], m[1][1], m[2][2], sum}));
  const Orientation<3> found = weights * rigid::Matrix<4>{rows};
  return (rigid::sign_of(dot(found, near)) / length(found)) * found;
}

template <int D>
std::vector<rigid::Shape<D>> shapes_of(const native::Call& call) {
  rigid::Pose<D> pose{vector_of<D>(call, "shape.position")};
  if (call.has("shape.orientation")) pose.turn = turn_of(vector_of<D == 2 ? 1 : 4>(call, "shape.orientation"));
  std::vector<rigid::Shape<D>> shapes;
  for (rigid::Geometry<D>& geometry : geometries_of<D>(call))
    shapes.push_back(rigid::shape_of(std::move(geometry), {}, pose));
  return shapes;
}

template std::vector<rigid::Shape<2>> shapes_of<2>(const native::Call&);
template std::vector<rigid::Shape<3>> shapes_of<3>(const native::Call&);

}  // namespace lusine::rigid_glue
