// How a body moves while nothing touches it.
#pragma once

#include "rigid/scene.h"

namespace lusine::rigid {

// The most that a body turns in a substep, in radians.
constexpr double most_turn = 0.1;

template <int D>
struct Moving {
  Pose<D> pose;
  Motion<D> velocity{};
};

// Moves with no force or torque for a time, keeping energy and angular momentum to rounding.
template <int D>
Moving<D> coast(const Body<D>& body, const Moving<D>& from, double time);

// What gravity and its load do to a body that is turned so.
template <int D>
LUSINE_INLINE Motion<D> acceleration(const Body<D>& body, const Matrix<D>& turn, const Vector<D>& gravity) {
  if (!body.free()) return {};
  const auto axes = on_spins(turn);
  return join<D>(gravity + body.inverse_mass * linear(body.load),
                 axes * (body.inverse_inertia * (angular(body.load) * axes)));
}

// A whole step for a body that is alone, or driven.
template <int D>
void fly(Body<D>& body, const Vector<D>& gravity, double dt);

// Gives a body its state at the end of a step.
template <int D>
void arrive(Body<D>& body, const Moving<D>& state);

}  // namespace lusine::rigid
