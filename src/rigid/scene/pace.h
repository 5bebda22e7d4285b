// How short a substep joints need, and how a spring acts in one.
#pragma once

#include "rigid/scene/scene.h"

namespace lusine::rigid {

// In a step, of an island with joints.
constexpr int least_jointed_substeps = 8;
constexpr int most_jointed_substeps = 4096;

// An attempt at a step or a substep stands unless it shows a need for this many times the substeps.
constexpr double tolerated_shortfall = 1.5;

// A joint that is off by more than this share of its smaller body's size, or this many radians, is mended by moving
// its bodies. A substep mends less through their velocities.
constexpr double joint_slop_share = 1e-6;

// Radians of an undamped spring's swing in a substep. Its period errs by the square / 12.
constexpr double spring_phase = 0.04;

// A taut joint is a stiff spring sideways. This is what its force adds to the square of the frequency at which each of
// its two bodies sways, of which a substep may span one radian.
template <int D>
std::array<double, 2> swaying(const Scene<D>& scene, const Joint<D>& joint, double force);

// A chain that snaps taut turns back within a radian of its swaying, so a force that changes from one half of a substep
// to the next counts as this many times the change.
constexpr double jolt_factor = 32;

template <class T>
LUSINE_INLINE T telling_force(const T& force, const T& before) {
  return larger(magnitude(force), jolt_factor * magnitude(force - before));
}

// The reciprocal of the mass or inertia that a joint's coordinate moves. Other joints can only make it less.
template <int D>
double give_of(const Scene<D>& scene, const Joint<D>& joint);

// The substeps a second that follow a joint's spring. It is zero for one that is too quick to follow and that does not
// ring, since keeping that stable is enough.
template <int D>
double substeps_for_spring(const Scene<D>& scene, const Joint<D>& joint, double dt);

// How far its spring or its motor could throw a joint's bodies in a step, if nothing held them back.
template <int D>
double throw_of(const Scene<D>& scene, const Joint<D>& joint, double dt);

// After a step, how many times too long it was for the spring that rang quickest or the joint that was tautest. It is
// at most 1 if all could be followed.
template <int D>
double excess_of_step(const Scene<D>& scene, double dt);

// A spring's impulse in the first half of a substep is −h/2 (k (C₀ + C₁)/2 + c (C₁ − C₀)/h), which keeps its energy at
// any k. As a row, that is (C₁ − goal)/h + compliance × impulse = 0.
template <class T>
struct SpringRow {
  T goal;
  T compliance;
};

template <class T>
LUSINE_INLINE SpringRow<T> spring_row(const T& stiffness, const T& damping, const T& stretch, double time) {
  const T spring = 0.5 * stiffness;
  const T damper = (1 / time) * damping;
  return {stretch * (damper - spring) / (damper + spring), (2 / (time * time)) / (damper + spring)};
}

// The second half repeats that impulse, which would make a strong damper turn the velocity round. So it adds
// −(change of rate) / compliance, with this compliance: it is vast while a = c × give × h/2 is small, and the velocity
// falls as e^−2a to the second order, and to zero as a grows. A damper too weak to need it gets infinity.
template <class T>
LUSINE_INLINE T settling_compliance(const T& damping, const T& give, double time) {
  const T a = (time / 2) * damping * give;
  return choose(a > 1e-2, give * (1 + a * a) / (a * a * a), T(infinity));
}

}  // namespace lusine::rigid
