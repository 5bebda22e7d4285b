// Contacts into the lanes of a batch, and their forces out again.
#pragma once

#include "rigid/crowd/packed.h"
#include "rigid/scene/contact.h"

namespace lusine::rigid {

// Sizes a second at which an overlap is undone, at most.
constexpr double most_push_rate = 1.5;

// A body of a crowd. Its angular velocity is root × the packed one, where root rootᵀ is the inverse of the inertia.
template <int D>
struct Member {
  Matrix<turns<D>> root;
  double give = 0;      // The inverse of its mass.
  bool round = false;   // Its inertia is the same about every axis.
  bool landed = false;  // Its joints have moved it.
};

// What goes into a batch. A lane that is not taken repeats the first contact, with the slot of the fixed bodies.
struct Seating {
  using Numbers = std::array<std::int32_t, batch_width>;

  Numbers contacts{};
  Numbers first{};  // Slots.
  Numbers second{};
  int taken = 0;
  bool leads = false;  // As a batch does.
};

template <int D>
struct Filling {
  Scene<D>* scene = nullptr;
  const Member<D>* members = nullptr;  // By slot,
  int free = 0;                        // of which so many come first.
  double dt = 0;
  double horizon = 0;    // The time for which contacts are aimed.
  double push_rate = 0;  // For an overlap that is not deep.
  float giving = 0;      // The substep, or zero in a shock.
};

// Contacts are aimed as they go in.
template <int D>
void fill_batches(const Filling<D>& filling, std::span<const Seating> seatings, std::span<Batch<D>> batches);

// The factors make a force of the impulse of half a substep, and of that of the step. `kept` is as in Softness.
template <int D>
void drain_lane(const Batch<D>& batch, int lane, double to_force, double to_mean_force, float kept,
                Contact<D>& contact) {
  for (int i = 0; i < most_points<D>; ++i) {
    const float impulse = batch.points[i].axis.impulse[lane];
    contact.pressures[i] = to_force * std::min(impulse, batch.lasting[lane] + kept * impulse);
  }
  if (kept == 0) [[unlikely]] {
    // Nothing is kept of a shock's friction either, which would throw its bodies aside in the next step.
    double whole = 0;
    for (const auto& point : batch.points) whole += point.axis.impulse[lane];
    if (whole > 0) to_force = pressure_on(contact) / whole;
  }
  Vector<D> impulse{};
  Vector<D> friction{};
  for (int i = 0; i < D; ++i) {
    const Vector<D> direction = get(batch.directions[i], lane);
    impulse += batch.totals[i][lane] * direction;
    if (i > 0) friction += batch.slides[i - 1].impulse[lane] * direction;
  }
  contact.force = to_mean_force * impulse;
  contact.friction = to_force * friction;
  if constexpr (D == 3) contact.twist = to_force * batch.twists[0].impulse[lane];
  if (!batch.any_rolling || batch.rolling[lane] == 0) return;
  const auto axes = rolling_axes(get(batch.directions[0], lane));
  contact.rolling = {};
  for (int i = 0; i < D - 1; ++i) contact.rolling += to_force * batch.rolls[i].impulse[lane] * axes[i];
}

}  // namespace lusine::rigid
