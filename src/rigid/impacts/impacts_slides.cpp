// Bodies that slide or roll on one surface between their bounces. Any other that is held goes straight on, and so does
// one whose surface is free, since that would have to be given the opposite force.
#include "rigid/impacts/impacts.h"
#include "rigid/scene/contact.h"

namespace lusine::rigid {
namespace {

// Contacts are of one surface if their normals are within about 3°.
constexpr double level_cosine = 0.9986;

// Where a body meets its surface.
template <int D>
struct Footing {
  Vector<D> normal{};  // Towards the body.
  Vector<D> slip{};
  std::array<Vector<D>, 2> arms{};  // Of the first points.
  int points = 0;
  Material material;

  // Friction acts under the centre.
  Vector<D> under() const { return dot(arms[0], normal) * normal; }
};

// A ball turns any way on its point, and a cylinder or a capsule about the line of its two.
template <int D>
Spin<D> turning_under(const Body<D>& body, const Pose<D>& pose, const Footing<D>& footing, const Spin<D>& torque) {
  const auto inverse = turned(pose.turn, body.inverse_inertia);
  if (footing.points == 1) return inverse * torque;
  if constexpr (D == 3) {
    const Vector<3> axis = unit(footing.arms[1] - footing.arms[0]);
    if (footing.points == 2) return dot(axis, inverse * axis) * dot(axis, torque) * axis;
  }
  return {};
}

// By Coulomb's law, with a slip that friction would end within the step ended over all of it.
template <int D>
Motion<D> acceleration_on(const Footing<D>& footing, const Body<D>& body, const Pose<D>& pose, const Vector<D>& gravity,
                          double dt) {
  const Vector<D> force = body.mass * gravity + linear(body.load);
  const double pressed = -dot(force, footing.normal);
  const Vector<D> arm = footing.under();
  // One whose centre is not over its point or line is rocking.
  const Spin<D> tipping = turning_under(body, pose, footing, angular(push(footing.normal, footing.arms[0])));
  if (pressed <= 0 || body.mass * length(tipping) * length(arm) > near_share) return {};
  const auto answer = [&](const Motion<D>& load) {
    return join<D>(body.inverse_mass * linear(load), turning_under(body, pose, footing, angular(load)));
  };
  const Motion<D> unhindered = answer(join<D>(force + pressed * footing.normal, angular(body.load)));
  Vector<D> friction{};
  for (const Vector<D>& tangent : tangents(footing.normal)) {
    const Motion<D> row = push(tangent, arm);
    friction -= (dot(tangent, footing.slip) / dt + dot(row, unhindered)) / dot(row, answer(row)) * tangent;
  }
  const Material& material = footing.material;
  if (length(friction) > std::max(material.friction, material.static_friction) * pressed)
    friction = material.friction * pressed * unit(friction);
  return unhindered + answer(push(friction, arm));
}

}  // namespace

template <int D>
Motion<D> Impacts<D>::drift_of(int body) const {
  Footing<D> footing;
  for (const int index : watches_of(body)) {
    const Watch& watch = watches_[index];
    if (!watch.resting) continue;
    const Contact<D>& contact = scene_->contacts[watch.contact];
    const std::array poses{scene_->bodies[watch.first].pose, scene_->bodies[watch.second].pose};
    if (contact.count == 0 || (scene_->free(watch.first) && scene_->free(watch.second))) return {};
    const Vector<D> normal = normal_at(contact, poses[0], poses[1]);
    const int own = watch.second == body ? 1 : 0;
    const Vector<D> towards = own == 1 ? normal : -normal;
    if (footing.points > 0 && dot(towards, footing.normal) < level_cosine) return {};
    footing.normal = towards;
    footing.material = contact.material;
    for (int i = 0; i < contact.count; ++i) {
      const Spot<D> spot = spot_at(contact, i, normal, poses[0], poses[1]);
      if (spot.gap > near_share * contact.size) continue;
      const Vector<D> at = spot.middle(contact.carrier, normal);
      if (footing.points < 2) footing.arms[footing.points] = at - poses[own].position;
      if (footing.points++ > 0) continue;
      const Motion<D> below = state_at(own == 1 ? watch.first : watch.second, now_).velocity;
      const Motion<D> above = state_at(body, now_).velocity;
      for (const Vector<D>& tangent : tangents(towards)) {
        const Vector<D> from_other = poses[own].position + footing.under() - poses[1 - own].position;
        footing.slip += (dot(push(tangent, footing.under()), above) - dot(push(tangent, from_other), below)) * tangent;
      }
    }
  }
  if (footing.points == 0) return {};
  return acceleration_on(footing, scene_->bodies[body], scene_->bodies[body].pose, scene_->gravity, dt_);
}

template <int D>
void Impacts<D>::slide(int body) {
  Flight& flight = flights_[body];
  if (!flight.followed || !flight.held || beds_.bears(body)) return;
  const Motion<D> drift = drift_of(body);
  if (drift == flight.drift) return;
  bring_to(body, now_);
  flight.drift = drift;
  flight.pull = linear(drift);
  flight.twist = angular(drift);
  look_ahead_again(body);
}

template void Impacts<2>::slide(int);
template void Impacts<3>::slide(int);

}  // namespace lusine::rigid
