// A contact's points, kept from step to step and followed as the bodies move.
#pragma once

#include <numeric>

#include "rigid/scene/scene.h"

namespace lusine::rigid {

template <int D>
Contact<D> make_contact(const Scene<D>& scene, int first_shape, int second_shape);

// Finds the points within `contact.margin` for these poses of the bodies. Each inherits from the old point near it.
template <int D>
void refresh(Contact<D>& contact, const Scene<D>& scene, const Pose<D>& first, const Pose<D>& second);

// The sum of its points' latest normal forces.
template <int D>
LUSINE_INLINE double pressure_on(const Contact<D>& contact) {
  return std::reduce(contact.pressures.begin(), contact.pressures.end());
}

template <int D>
void forget_forces(Contact<D>& contact) {
  contact.pressures = {};
  contact.friction = {};
  contact.twist = 0;
  contact.rolling = {};
}

template <int D>
LUSINE_INLINE bool is_loaded(const Contact<D>& contact) {
  return pressure_on(contact) > 0;
}

// `side` is 0 for the first shape and 1 for the second.
template <int D>
LUSINE_INLINE bool rolls(const Contact<D>& contact, int side, int point) {
  return D == 3 && (contact.rims >> (side * most_points<D> + point) & 1) != 0;
}

LUSINE_INLINE Vector<3> square_to(const Vector<3>& axis, const Vector<3>& vector) {
  return vector - (dot(vector, axis) / squared(axis)) * axis;
}

// From where a point is kept to the surface of its shape, whose body is turned so.
template <int D>
LUSINE_INLINE Vector<D> to_surface(const Contact<D>& contact, int side, int point, const Vector<D>& normal,
                                   const Matrix<D>& turn) {
  if constexpr (D == 3) {
    if (rolls(contact, side, point)) [[unlikely]] {
      return (1 - 2 * side) * length(contact.axes[side]) * unit(square_to(turn * contact.axes[side], normal));
    }
  }
  return (side == 0 ? contact.first_radius : -contact.second_radius) * normal;
}

template <int D>
LUSINE_INLINE Vector<D> normal_at(const Contact<D>& contact, const Pose<D>& first, const Pose<D>& second) {
  if (contact.carrier == Carrier::line) {
    const Vector<D> apart = second * contact.points[0].on_second - first * contact.points[0].on_first;
    if constexpr (D == 3) {
      if (contact.rims != 0) [[unlikely]] {
        return unit(
            square_to(rolls(contact, 0, 0) ? first.turn * contact.axes[0] : second.turn * contact.axes[1], apart));
      }
    }
    return unit(apart);
  }
  if (D == 3 && contact.carrier == Carrier::neither) return contact.normal;
  return (contact.carrier == Carrier::first ? first : second).turn * contact.normal;
}

// The length that makes a torque of a material's `rolling` and a normal force: the radius of the shape that is round,
// or the reduced radius if both are. None rolls without one.
template <int D>
double rolling_radius(const Contact<D>& contact, const Scene<D>& scene) {
  const auto radius = [&](int side, int shape) {
    const Geometry<D>& geometry = *scene.shapes[shape].geometry;
    return rolls(contact, side, 0) ? geometry.rim : geometry.radius;
  };
  const double first = radius(0, contact.first_shape);
  const double second = radius(1, contact.second_shape);
  return first > 0 && second > 0 ? first * second / (first + second) : first + second;
}

// The axes of rolling, and last in space that of turning on the spot.
template <class T>
LUSINE_INLINE std::array<Spin<2, T>, 1> rolling_axes(const Vector<2, T>& /*normal*/) {
  return {Spin<2, T>{1}};
}
template <class T>
LUSINE_INLINE std::array<Spin<3, T>, 3> rolling_axes(const Vector<3, T>& normal) {
  const auto across = tangents(normal);
  return {across[0], across[1], normal};
}

template <int D>
struct Spot {
  Vector<D> on_first{};  // On the surfaces, in the world.
  Vector<D> on_second{};
  double gap = 0;

  // Where the bodies act on each other: midway, on the normal through the point that does not carry it.
  Vector<D> middle(Carrier carrier, const Vector<D>& normal) const {
    return carrier == Carrier::second ? on_first + (gap / 2) * normal : on_second - (gap / 2) * normal;
  }
};

template <int D>
LUSINE_INLINE double closing_speed(const Spot<D>& spot, const Vector<D>& normal, const Body<D>& first,
                                   const Body<D>& second) {
  return dot(push(normal, spot.on_first - first.pose.position), first.velocity) -
         dot(push(normal, spot.on_second - second.pose.position), second.velocity);
}

template <int D>
LUSINE_INLINE Spot<D> spot_at(const Contact<D>& contact, int point, const Vector<D>& normal, const Pose<D>& first,
                              const Pose<D>& second) {
  const Vector<D> on_first = first * contact.points[point].on_first + to_surface(contact, 0, point, normal, first.turn);
  const Vector<D> on_second =
      second * contact.points[point].on_second + to_surface(contact, 1, point, normal, second.turn);
  return {on_first, on_second, dot(on_second - on_first, normal)};
}

}  // namespace lusine::rigid
