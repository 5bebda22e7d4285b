#include "rigid/scene/bracing.h"

#include <numbers>

#include "rigid/geometry/clipping.h"
#include "rigid/scene/contact.h"
#include "rigid/scene/points.h"

namespace lusine::rigid {
namespace {

// A face that is more than 45° from square to the normal cannot come down within a round.
constexpr double least_cosine = 0.7;

const Face<3>* face_towards(const Geometry<3>& geometry, const Vector<3>& direction) {
  if ((geometry.form != Form::polytope && !geometry.is_cylinder()) || geometry.radius > 0) return nullptr;
  const auto squareness = [&](const Face<3>& face) { return dot(face.normal, direction); };
  const Face<3>& best = *std::ranges::max_element(geometry.faces, {}, squareness);
  return squareness(best) > least_cosine ? &best : nullptr;
}

// A cylinder's end is taken as the octagon within its rim that has a corner towards `point`.
Polygon<3> corners_of(const Geometry<3>& geometry, const Face<3>& face, const Vector<3>& point) {
  Polygon<3> polygon;
  for (const int corner : face.corners) polygon.add(geometry.vertices[corner]);
  if (!geometry.is_cylinder()) return polygon;
  const Matrix<3> eighth = rotation((std::numbers::pi / 4) * face.normal);
  for (Vector<3> spoke = spoke_along(point, geometry.rim); polygon.count < 8; spoke = eighth * spoke)
    polygon.add(face.offset * face.normal + spoke);
  return polygon;
}

// The corners of what two faces that meet at a point share when they are seen along the normal, in the first's frame.
// They are on the second.
void overlay(const View<3>& view, const Face<3>& ours, const Face<3>& theirs, const Vector<3>& point,
             const Vector<3>& normal, Clipper<3>& clipper) {
  const Polygon<3> other = corners_of(*view.other, theirs, view.pose.local(point));
  for (int i = 0; i < other.count; ++i) clipper.polygon().add(view.pose * other.points[i]);
  const Polygon<3> own = corners_of(*view.own, ours, point);
  for (int i = 0; i < own.count; ++i) {
    const Vector<3> side = cross(own.points[(i + 1) % own.count] - own.points[i], normal);
    clipper.clip(side, dot(side, own.points[i]));
  }
}

}  // namespace

void brace(Contact<3>& contact, const Scene<3>& scene, double time) {
  const Body<3>& first = scene.bodies[contact.first];
  const Body<3>& second = scene.bodies[contact.second];
  const Vector<3> direction = normal_at(contact, first.pose, second.pose);
  const Spot<3> spot = spot_at(contact, 0, direction, first.pose, second.pose);
  if (!is_loaded(contact) && spot.gap > closing_speed(spot, direction, first, second) * time) return;

  const Shape<3>& one = scene.shapes[contact.first_shape];
  const Shape<3>& two = scene.shapes[contact.second_shape];
  const Pose<3> pose = first.pose * one.pose;
  const View<3> view{one.geometry.get(), two.geometry.get(), pose.local(second.pose * two.pose)};
  const Vector<3> normal = direction * pose.turn;
  const Face<3>* const ours = face_towards(*view.own, normal);
  const Face<3>* const theirs = face_towards(*view.other, -normal * view.pose.turn);
  if (!ours || !theirs) return;
  Clipper<3> clipper;
  const Vector<3> own = pose.local(spot.on_first);
  overlay(view, *ours, *theirs, own, normal, clipper);

  // Sheared along the normal, so that a point's height is its gap.
  const auto gap_at = [&](const Vector<3>& point) {
    return (dot(ours->normal, point) - ours->offset) / dot(ours->normal, normal);
  };
  Polygon<3>& polygon = clipper.polygon();
  for (Vector<3>& point : std::span(polygon.points).first(polygon.count))
    point += (gap_at(point) - dot(normal, point)) * normal;
  Manifold<3> sheared;
  take_points(polygon, normal, 0, contact.margin, sheared);

  for (const auto& [foot, top] : std::span(sheared.points).first(sheared.count)) {
    const Vector<3> on_face = foot - gap_at(foot) * normal;
    const double gap = dot(normal, top);
    const bool is_own = length(on_face - own) < same_point_share * contact.size;
    if (is_own || gap < spot.gap || contact.count == most_points<3>) continue;
    contact.pressures[contact.count] = 0;
    contact.points[contact.count++] = {one.pose * on_face, second.pose.local(pose * (on_face + gap * normal))};
    contact.drift = infinity;
  }
}

}  // namespace lusine::rigid
