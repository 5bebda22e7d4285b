// Most contacts lie on a face, so the best face is tried first. If what it gives is not as near as the face promised,
// the nearest points decide, or in overlap the axis of least overlap.
#include "rigid/geometry/collide.h"

#include <utility>

#include "rigid/geometry/cylinder.h"
#include "rigid/geometry/quick.h"
#include "rigid/geometry/surface.h"
#include "rigid/support/parallel.h"

namespace lusine::rigid {
namespace {

// A contact whose normal is within this of one side's of a triangle is on that side.
constexpr double sided_cosine = 0.5;

// The other's face that most opposes `normal`, among those with its deepest vertex; or all of a point or a segment.
template <int D>
void incident(const View<D>& view, const Vector<D>& normal, Polygon<D>& polygon) {
  const Geometry<D>& other = *view.other;
  if (other.vertices.size() <= 2) {
    for (const Vector<D>& vertex : other.vertices) polygon.add(view.pose * vertex);
    return;
  }
  const Vector<D> direction = normal * view.pose.turn;
  const int deepest = other.support(-direction);
  const Face<D>* best = nullptr;
  double lowest = infinity;
  for (const Face<D>& face : other.faces) {
    const double facing = dot(face.normal, direction);
    if (facing >= lowest || std::ranges::find(face.corners, deepest) == face.corners.end()) continue;
    lowest = facing;
    best = &face;
  }
  if (best == nullptr) return polygon.add(view.pose * other.vertices[deepest]);
  for (const int corner : best->corners) polygon.add(view.pose * other.vertices[corner]);
}

template <int D>
Vector<D> side_normal(const Face<D>& face, const Vector<D>& from, const Vector<D>& to) {
  if constexpr (D == 2) {
    return unit(from - to);
  } else {
    return unit(cross(to - from, face.normal));
  }
}

// Clips the other's nearest face to the sides of a face. The gap is infinite if nothing is left.
template <int D>
Manifold<D> on_face(const View<D>& view, const FaceGap& found, double margin, double tolerance) {
  const Face<D>& face = view.own->faces[found.face];
  Clipper<D> clipper;
  if (!view.other->is_cylinder()) incident(view, face.normal, clipper.polygon());
  Bias<D> bias;
  if constexpr (D == 3) {
    if (view.has_cylinder()) {
      const Vector<3> spoke = first_spoke(view, face.normal);
      if (view.other->is_cylinder()) add_cylinder(view, face.normal, spoke, clipper.polygon());
      if (view.own->is_cylinder()) clip_to_rim(*view.own, spoke, tolerance, clipper);
      bias = rim_bias(view, spoke);
    }
  }
  for (std::size_t i = 0; i < face.corners.size(); ++i) {
    const Vector<D>& from = view.own->vertices[face.corners[i]];
    const Vector<D>& to = view.own->vertices[face.corners[i + 1 == face.corners.size() ? 0 : i + 1]];
    const Vector<D> side = side_normal(face, from, to);
    clipper.clip(side, dot(side, from) + tolerance);
  }
  Manifold<D> manifold;
  take_points(clipper.polygon(), face.normal, face.offset, margin, manifold, bias);
  return manifold;
}

// Overlapping cores touch within the depth of their overlap from each other's faces, and most edges are farther out.
bool may_touch(const Geometry<3>& other, const FaceGap& best, const Vector<3>& from, const Vector<3>& to,
               double depth) {
  if (best.face < 0) return true;
  const Face<3>& face = other.faces[best.face];
  return std::min(dot(face.normal, from), dot(face.normal, to)) <= face.offset + depth;
}

// Of cores that overlap, the pair of edges that do so least, if that is less than the best faces do.
std::optional<Manifold<3>> across_edges(const View<3>& view, const FaceGap& our_face, const FaceGap& their_face,
                                        double tolerance) {
  double least = std::max(our_face.gap, their_face.gap);
  const double depth = tolerance - least;
  std::array<const Edge<3>*, 3 * most_hull_vertices> near;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  std::size_t count = 0;
  for (const Edge<3>& edge : view.own->edges) {
    if (count == near.size()) break;
    near[count] = &edge;
    count += static_cast<std::size_t>(may_touch(*view.other, their_face, view.pose.local(view.own->vertices[edge.from]),
                                                view.pose.local(view.own->vertices[edge.to]), depth));
  }
  std::optional<Manifold<3>> best;
  for (const Edge<3>& theirs : view.other->edges) {
    const Vector<3> start = view.pose * view.other->vertices[theirs.from];
    const Vector<3> run = view.pose * view.other->vertices[theirs.to] - start;
    if (!may_touch(*view.own, our_face, start, start + run, depth)) continue;
    const std::array wings{view.pose.turn * theirs.wings[0], view.pose.turn * theirs.wings[1]};
    for (const Edge<3>* const edge : std::span(near).first(count)) {
      const Edge<3>& ours = *edge;
      const Vector<3>& origin = view.own->vertices[ours.from];
      const Vector<3> along = view.own->vertices[ours.to] - origin;
      const Vector<3> axis = cross(along, run);
      const auto [low, high] =
          std::minmax({dot(axis, ours.wings[0]), dot(axis, ours.wings[1]), -dot(axis, wings[0]), -dot(axis, wings[1])});
      if ((low < 0 && high > 0) || squared(axis) < 1e-12 * squared(along) * squared(run)) continue;
      const Vector<3> normal = unit(high > 0 ? -axis : axis);
      const double gap = dot(normal, start - origin);
      if (gap <= least) continue;
      least = gap;
      const double share = std::clamp(dot(cross(start - origin, run), axis) / squared(axis), 0.0, 1.0);
      const Vector<3> point = origin + share * along;
      best = {.normal = normal, .gap = gap, .count = 1, .points = {{{point, point + gap * normal}}}};
    }
  }
  return best;
}

// The ends of an edge that lies square to `direction` and through `point`, if there is one. Where a face is
// nearly level too, its other edges are far from where the geometries meet.
std::optional<std::array<Vector<3>, 2>> level_edge(const Geometry<3>& geometry, const Vector<3>& direction,
                                                   const Vector<3>& point, double size) {
  const Vector<3> on_core = point - spoke_along(direction, geometry.rim);
  const double width = shallow_overlap * size + parallel_sine * geometry.rim;
  for (const Edge<3>& edge : geometry.edges) {
    const std::array ends{geometry.vertices[edge.from], geometry.vertices[edge.to]};
    const Vector<3> run = ends[1] - ends[0];
    const double rise = dot(run, direction);
    if (rise * rise < parallel_sine * parallel_sine * squared(run) &&
        squared(cross(on_core - ends[0], run)) <= width * width * squared(run))
      return ends;
  }
  return std::nullopt;
}

// The true contact of two cores in the first's frame, or none if it is the best face's.
template <int D>
std::optional<Manifold<D>> off_face(const View<D>& view, const FaceGap& our_face, const FaceGap& their_face,
                                    double reach) {
  if constexpr (D == 3) {
    if (view.has_cylinder()) return off_face_of_cylinder(view, our_face, their_face, reach);
  }
  const double size = std::min(view.own->size, view.other->size);
  Manifold<D> found = between(nearest(*view.own, *view.other, view.pose));
  if (found.gap > least_distance * size) return found;
  if constexpr (D == 3) {
    if (const auto edges = across_edges(view, our_face, their_face, face_preference * size)) return edges;
  }
  if (our_face.face >= 0 || their_face.face >= 0) return std::nullopt;
  // Points or segments that lie on each other part in any direction across both.
  const bool ours = view.own->form == Form::capsule;
  found.normal = tangents(ours ? Vector<D>::axis(0) : view.pose.turn.column(0))[0];
  found.carrier = Carrier::first;
  return found;
}

// A body that slides over a mesh must not catch on the seams between its triangles. Gives what takes the place of a
// contact, in the triangle's frame, unless that stands.
template <int D>
std::optional<Manifold<D>> over_seam(const View<D>& view, FaceGap side, const Manifold<D>& contact, double reach) {
  const double size = std::min(view.own->size, view.other->size);
  const double tolerance = face_preference * size;
  const Footing footing = footing_at(*view.own, contact.points[0].on_first, contact.normal, 2 * tolerance);
  if (footing == Footing::edge) return std::nullopt;
  const double cosine = dot(contact.normal, view.own->faces[0].normal);
  if (std::abs(cosine) > sided_cosine) side.face = cosine > 0 ? 0 : 1;
  Manifold<D> flat = on_face(view, side, reach, tolerance);
  // What lies far below the face is beside the next, which holds it.
  if (footing == Footing::beyond && flat.gap < std::min(contact.gap, view.other->radius) - shallow_overlap * size) {
    return Manifold<D>{.gap = contact.gap};
  }
  flat.gap = std::min(flat.gap, contact.gap);
  return flat;
}

template <int D>
Manifold<D> collide_in_order(const Geometry<D>& first, const Pose<D>& first_pose, const Geometry<D>& second,
                             const Pose<D>& second_pose, double margin, const Vector<D>& lean) {
  const double radii = first.radius + second.radius;
  const double reach = margin + radii;
  const double size = std::min(first.size, second.size);
  const double tolerance = face_preference * size;

  const View<D> view{&first, &second, first_pose.local(second_pose), lean * first_pose.turn};
  const FaceGap ours = best_face(view, reach);
  if (ours.gap > reach) return {.gap = ours.gap - radii};
  const View<D> back{&second, &first, view.pose.local(Pose<D>{}), lean * second_pose.turn};
  const FaceGap theirs = best_face(back, reach);
  if (theirs.gap > reach) return {.gap = theirs.gap - radii};

  const double face_gap = std::max(ours.gap, theirs.gap);
  Manifold<D> flat{.gap = infinity};
  if (theirs.gap > ours.gap + tolerance / 2) {
    flat = reversed(in_world(on_face(back, theirs, reach, tolerance), second_pose, radii));
  } else if (ours.face >= 0) {
    flat = in_world(on_face(view, ours, reach, tolerance), first_pose, radii);
  }
  if (first.form == Form::plane) return flat;
  const bool own_face = first.form != Form::triangle || flat.carrier == Carrier::first;
  if (std::abs(flat.gap + radii - face_gap) <= tolerance && face_gap > -shallow_overlap * size && own_face) return flat;

  std::optional<Manifold<D>> exact = off_face(view, ours, theirs, reach);
  if (exact && exact->gap > reach) return {.gap = exact->gap - radii};
  if (first.form == Form::triangle && (exact || (!own_face && flat.count > 0))) {
    const Manifold<D> contact = exact ? *exact
                                      : Manifold<D>{.normal = flat.normal * first_pose.turn,
                                                    .gap = face_gap,
                                                    .points = {{{first_pose.local(flat.points[0].on_first), {}}}}};
    if (const auto smooth = over_seam(view, ours, contact, reach)) return in_world(*smooth, first_pose, radii);
  }
  const double rounding = rim_shortfall * std::sqrt(2 * (1 - facing_cosine)) * (first.rim + second.rim);
  if (!exact || (std::abs(flat.gap + radii - exact->gap) <= tolerance + rounding &&
                 dot(flat.normal, first_pose.turn * exact->normal) > facing_cosine)) {
    if (flat.count == 0) flat.gap = face_gap - radii;
    return flat;
  }
  if constexpr (D == 3) spread_along_edges(view, *exact);
  if (exact->carrier == Carrier::line && (radii == 0 || exact->count > 1)) exact->carrier = Carrier::first;
  return in_world(*exact, first_pose, radii);
}

}  // namespace

void spread_along_edges(const View<3>& view, Manifold<3>& manifold) {
  const double size = std::min(view.own->size, view.other->size);
  const auto ours = level_edge(*view.own, manifold.normal, manifold.points[0].on_first, size);
  if (!ours) return;
  const auto theirs =
      level_edge(*view.other, -manifold.normal * view.pose.turn, view.pose.local(manifold.points[0].on_second), size);
  if (!theirs) return;
  const auto [from, to] = *ours;
  const Vector<3> along = unit(to - from);
  const Vector<3> start = view.pose * (*theirs)[0];
  const Vector<3> run = view.pose * (*theirs)[1] - start;
  if (length(cross(along, unit(run))) > parallel_sine) return;
  const auto share_at = [&](const Vector<3>& end) {
    return std::clamp(dot(end - start, along) / dot(run, along), 0.0, 1.0);
  };
  if (share_at(from) == share_at(to)) return;
  const Vector<3> our_spoke = spoke_along(manifold.normal, view.own->rim);
  const Vector<3> their_spoke = view.pose.turn * spoke_along(-manifold.normal * view.pose.turn, view.other->rim);
  manifold.count = 0;
  for (const Vector<3>& end : *ours) {
    const Vector<3> point = start + share_at(end) * run;
    manifold.points[manifold.count++] = {from + dot(point - from, along) * along + our_spoke, point + their_spoke};
  }
}

template <int D>
[[gnu::noinline]] Manifold<D> collide_any(const Geometry<D>& first, const Pose<D>& first_pose,
                                          const Geometry<D>& second, const Pose<D>& second_pose, double margin,
                                          const Vector<D>& lean) {
  if (is_surface(second.form) && !is_surface(first.form)) {
    return reversed(collide_any(second, second_pose, first, first_pose, margin, lean));
  }
  return with_vectors([&] { return collide_in_order(first, first_pose, second, second_pose, margin, lean); });
}

template <int D>
Manifold<D> collide(const Geometry<D>& first, const Pose<D>& first_pose, const Geometry<D>& second,
                    const Pose<D>& second_pose, double margin, const Vector<D>& lean) {
  Manifold<D> manifold{};
  with_vectors([&] { find_manifold(first, first_pose, second, second_pose, margin, manifold, lean); });
  return manifold;
}

// Conservative advancement: the plane between the nearest points cannot be crossed before the geometries meet.
template <int D>
std::optional<Arrival<D>> sweep(const Geometry<D>& first, const Pose<D>& first_pose, const Geometry<D>& second,
                                const Pose<D>& second_pose, const Vector<D>& path, double tolerance) {
  constexpr int most_advances = 64;
  Arrival<D> arrival{.normal = -unit(path)};
  for (int advance = 0; advance < most_advances; ++advance) {
    const Pose<D> moved{second_pose.position + arrival.share * path, second_pose.turn};
    const bool half_space = first.form == Form::plane || second.form == Form::plane;
    const Manifold<D> manifold = half_space ? collide(first, first_pose, second, moved, infinity)
                                            : in_world(between(nearest(first, second, first_pose.local(moved))),
                                                       first_pose, first.radius + second.radius);
    if (manifold.gap > tolerance / 4 || first.radius + second.radius > 0) arrival.normal = manifold.normal;
    if (manifold.gap <= tolerance) break;
    const double closing = -dot(manifold.normal, path);
    if (closing * (1 - arrival.share) < manifold.gap - tolerance) return std::nullopt;
    arrival.share += (manifold.gap - tolerance / 2) / closing;
  }
  return arrival;
}

template Manifold<2> collide_any(const Geometry<2>&, const Pose<2>&, const Geometry<2>&, const Pose<2>&, double,
                                 const Vector<2>&);
template Manifold<3> collide_any(const Geometry<3>&, const Pose<3>&, const Geometry<3>&, const Pose<3>&, double,
                                 const Vector<3>&);
template Manifold<2> collide(const Geometry<2>&, const Pose<2>&, const Geometry<2>&, const Pose<2>&, double,
                             const Vector<2>&);
template Manifold<3> collide(const Geometry<3>&, const Pose<3>&, const Geometry<3>&, const Pose<3>&, double,
                             const Vector<3>&);
template std::optional<Arrival<2>> sweep(const Geometry<2>&, const Pose<2>&, const Geometry<2>&, const Pose<2>&,
                                         const Vector<2>&, double);
template std::optional<Arrival<3>> sweep(const Geometry<3>&, const Pose<3>&, const Geometry<3>&, const Pose<3>&,
                                         const Vector<3>&, double);

}  // namespace lusine::rigid
