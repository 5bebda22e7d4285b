// A crowd's contact gives in proportion to the square of the substep. So a pile that has sunk under its own weight
// would rise again when something calls for shorter substeps. To prevent that, a contact keeps the overlap that it had.
#pragma once

#include <utility>

#include "rigid/scene/contact.h"

namespace lusine::rigid {

// An overlap of more than this share of the size is deep: no load accounts for it, and few contacts have one.
constexpr double deep_share = 0.1;

// The overlap that the contact's spring is not to undo. `give` is the sum of its bodies' inverse masses, and `substep`
// is zero in a shock, in which contacts do not give.
template <int D>
double kept_overlap(Contact<D>& contact, const std::array<double, most_points<D>>& gaps, double give, float substep) {
  if (substep >= contact.softest) {
    contact.softest = substep;
    contact.stiffened = false;
    return 0;
  }
  const double softest = static_cast<double>(contact.softest) * contact.softest;
  if (!std::exchange(contact.stiffened, true)) {
    double work = 0;
    for (int i = 0; i < contact.count; ++i) work -= contact.pressures[i] * gaps[i];
    const double force = pressure_on(contact);
    // Any more is not the load's doing.
    const double most = std::min(2 * force * give * softest, deep_share * contact.size);
    contact.sag = force > 0 ? std::clamp(work / force, 0.0, most) : 0;
  }
  return contact.sag * (1 - static_cast<double>(substep) * substep / softest);
}

// Less gravity would lift a pile as a shorter substep does, and its old forces would throw it up.
template <int D>
void follow_gravity(Scene<D>& scene, const Vector<D>& gravity) {
  constexpr double least_gravity = 1e-6;
  constexpr double least_change = 1e-3;
  const double share = std::max(length(gravity), least_gravity) / std::max(length(scene.gravity), least_gravity);
  if (std::abs(share - 1) < least_change) return;
  const double kept = std::min(share, 1.0);
  for (Body<D>& body : scene.bodies) body.pressed *= squared(gravity) > 0 ? kept : 0;
  for (Contact<D>& contact : scene.contacts) {
    contact.softest /= static_cast<float>(std::sqrt(share));
    for (double& pressure : contact.pressures) pressure *= kept;
    contact.friction = kept * contact.friction;
    contact.twist *= kept;
  }
}

}  // namespace lusine::rigid
