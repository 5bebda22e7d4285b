#include "rigid/detection/burden.h"

#include "rigid/geometry/cylinder.h"
#include "rigid/scene/contact.h"

namespace lusine::rigid {
namespace {

// How far a contact may give, as a share of its size: under the weight of one body, under a burden, and under anything.
constexpr double own_share = 8e-4;
constexpr double burden_share = 5e-3;
constexpr double any_share = 0.1;

// Where nothing has weight, this share of the force that would stop a body in a step stands for it.
constexpr double stopping_share = 0.01;
// A contact that bears this share of a burden is taken to bear it all, so that its tremors do not change the substep.
constexpr double telling_share = 1.0 / 16;
// A body that is crushed has no force that holds it, so a force counts only up to this many burdens.
constexpr double most_burdens = 1000;

// Ballast is at most the first share of the mass that bears on it. It would slow a body that slides out sideways, so
// where friction is less than `gripping` the share falls with it, but not below what the most substeps can bear.
constexpr double ballast_share = 2e-5;
constexpr double gripping = 0.1;
constexpr double least_ballast_share = 5e-7;

// A blow closes a contact by at most this share of the size in a substep.
constexpr double travel_share = 0.5;
// One on a heap that is still closes it by this share, unless that takes more than so many substeps.
constexpr double dent_share = 0.01;
constexpr double most_denting_substeps = 64;

// A spring has just been let go if its force is this many times what its joint bore in the last step.
constexpr double sudden_rise = 10;
// The most of a wobble, in radians of its phase, that a round can follow.
constexpr double most_wobble = 1;
constexpr double harmless_dip = touch_share;
constexpr double most_rounds = 256;

// A tower is made stiff enough to stand at this many times its weight.
constexpr double tower_margin = 4;
// A contact is level if its normal is within about 3° of the vertical, and still if it moves by less than this
// share of its size in a step.
constexpr double level_cosine = 0.9986;
constexpr double still_share = 5e-3;

double steady_force(const Burden& burden, double force) { return std::min(force / telling_share, burden.force); }

double mean_size(const Stature& stature) { return stature.sizes / stature.bodies; }

double layers_of(const Stature& stature, double rise) {
  return std::min<double>(stature.bodies, 1 + (stature.highest - stature.lowest) / rise);
}

// By Greenhill's formula a column buckles at N³ = 7.84 a² / (t δ), for N layers of height t and half width a that
// each give by δ under the weight of one. In a crowd δ is about 1.6 g h².
double rate_for_column(double layers, double half_width, double rise, double gravity) {
  return std::sqrt(tower_margin * 1.6 / 7.84 * gravity * rise * layers) * layers / half_width;
}

template <int D>
double half_width(const Contact<D>& contact) {
  double least = infinity;
  for (int i = 0; i < contact.count; ++i) {
    for (int k = 0; k < i; ++k)
      least = std::min(least, squared(contact.points[i].on_first - contact.points[k].on_first));
  }
  return std::max(std::sqrt(least), contact.size) / 2;
}

}  // namespace

template <int D>
void Stacking::add(const Scene<D>& scene, const Contact<D>& contact, double dt) {
  ++seen;
  const Body<D>& first = scene.bodies[contact.first];
  const Body<D>& second = scene.bodies[contact.second];
  if (contact.count < D || contact.clearance > near_share * contact.size || !first.free() || !second.free()) return;
  if (length(linear(second.velocity - first.velocity)) * dt > still_share * contact.size) return;
  const Vector<D> down = unit(scene.gravity);
  if (std::abs(dot(normal_at(contact, first.pose, second.pose), down)) < level_cosine) return;
  // Neighbours that meet at a corner bear nothing.
  if (squared(contact.points[0].on_first - contact.points[D - 1].on_first) < contact.size * contact.size / 100) return;
  ++flat;
  highest = std::max({highest, -dot(down, first.pose.position), -dot(down, second.pose.position)});
  widths += half_width(contact);
  rises += std::max(contact.size, std::abs(dot(second.pose.position - first.pose.position, down)));
}

template <int D>
double strain_of(const Joint<D>& joint, double pressure, double size) {
  const bool turns = joint.kind == JointKind::revolute || joint.kind == JointKind::ball;
  const double spring = joint.drive.stiffness * std::abs(joint.coordinate - joint.drive.rest);
  const double borne = turns ? length(angular(joint.reaction)) : length(linear(joint.reaction));
  // No contact has yet felt a spring that has just been let go.
  if (spring > sudden_rise * borne) return turns ? spring / size : spring;
  return std::min(length(linear(joint.reaction)), pressure);
}

Burden burden_of(const Stature& stature, double gravity, double stopping) {
  const double pull = std::max(gravity, stopping_share * stopping);
  const double load = stature.load + stature.strain;
  const double force = greatest_force(stature, pull);
  const double total = stature.mass * pull + load;
  if (force <= least_burden * stature.lightest * pull) return {.weight = stature.heaviest * pull, .whole = total};
  return {force, total, force / stature.heaviest, stature.heaviest * pull, total, stature.lightest};
}

double rate_for_pile(const Stature& stature, double gravity, bool grounded) {
  const double own = 2 * gravity / (stature.smallest * own_share);
  const double deep = 2 * gravity * layers_of(stature, 2 * mean_size(stature)) / (mean_size(stature) * any_share);
  return std::sqrt(grounded ? std::max(own, deep) : own);
}

double most_rate_for_tower(const Stature& stature, double gravity) {
  const double size = mean_size(stature);
  return rate_for_column(layers_of(stature, 2 * size), size, 2 * size, gravity);
}

// Bodies that each lie on only one are so many columns, however many stand side by side. Any more, and they are bonded
// into one that is as wide as a layer.
double rate_for_tower(const Stature& stature, double gravity, const Stacking& stacking, int contacts, int dimensions) {
  const double supports = 1.0 * stacking.flat / stacking.seen * contacts / stature.bodies;
  if (supports < 0.7) return 0;
  const double rise = stacking.rises / stacking.flat;
  const double layers = std::min(layers_of(stature, rise), 1 + (stacking.highest - stature.lowest) / rise);
  const double across = supports < 1.4 ? 1 : std::pow(stature.bodies / layers, 1.0 / (dimensions - 1));
  return std::min(rate_for_column(layers, across * stacking.widths / stacking.flat, rise, gravity),
                  2 * most_rate_for_tower(stature, gravity));
}

double rate_for_blow(const Stature& stature, double speed) { return speed / (travel_share * stature.smallest); }

double rate_for_dent(const Stature& stature, double speed, double dt) {
  return std::min(speed / (dent_share * stature.smallest), most_denting_substeps / dt);
}

double ballast_for_force(const Burden& burden, double force, double friction) {
  return std::clamp(ballast_share * friction / gripping, least_ballast_share, ballast_share) *
         steady_force(burden, force) / burden.pull;
}

double rate_for_force(const Burden& burden, double force, double give) {
  const double steady = steady_force(burden, force) / burden_share;
  const double felt = std::max(force, (force - burden.total) / yielding_share);
  return std::sqrt(give * std::max(steady, std::min(felt, most_burdens * burden.force) / any_share));
}

// The flatter a rim lies, the farther a little turning sends its point round it, and the load there turns it back.
template <int D>
double whirl_of_wobble(const Scene<D>& scene, const Contact<D>& contact, double dt) {
  double most = 0;
  if constexpr (D == 3) {
    for (int side = 0; side < 2; ++side) {
      if (!rolls(contact, side, 0)) continue;
      const Body<3>& body = scene.bodies[side == 0 ? contact.first : contact.second];
      const Vector<3> normal = normal_at(contact, scene.bodies[contact.first].pose, scene.bodies[contact.second].pose);
      const Vector<3> axis = body.pose.turn * contact.axes[side];
      const double along = dot(axis, normal);
      const double across = std::max(length(cross(axis, normal)), lying_sine * length(axis));
      // A turn takes the rim below the point that the round knows of, by its square.
      const double turn = dt * length(cross(angular(body.velocity), unit(axis)));
      if (!body.free() || turn * turn * along * along / across < harmless_dip * contact.size) continue;
      most = std::max(most, pressure_on(contact) * along * along / across * trace(body.inverse_inertia) / 2);
    }
  }
  return most * dt * dt / (most_wobble * most_wobble);
}

int rounds_for(double whirl) { return static_cast<int>(std::clamp(std::ceil(std::sqrt(whirl)), 1.0, most_rounds)); }

template double strain_of(const Joint<2>&, double, double);
template double strain_of(const Joint<3>&, double, double);
template double whirl_of_wobble(const Scene<2>&, const Contact<2>&, double);
template double whirl_of_wobble(const Scene<3>&, const Contact<3>&, double);
template void Stacking::add(const Scene<2>&, const Contact<2>&, double);
template void Stacking::add(const Scene<3>&, const Contact<3>&, double);

}  // namespace lusine::rigid
