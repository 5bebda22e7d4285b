#include "rigid/scene/pace.h"

#include <mutex>
#include <numbers>
#include <span>

#include "rigid/scene/joint.h"
#include "rigid/support/parallel.h"

namespace lusine::rigid {
namespace {

// In a step.
constexpr double most_swings = 50;

// A spring's motion.
struct Swing {
  double frequency = 0;  // Without its damper, in radians a second.
  double damping_ratio = 0;

  // Past critical damping it is a creep at k / c.
  double excess(double dt) const {
    return frequency / std::max(1.0, damping_ratio) * dt / (2 * std::numbers::pi * most_swings);
  }
};

template <int D>
Swing swing_of(const Scene<D>& scene, const Joint<D>& joint) {
  if (joint.drive.stiffness == 0 || (form_of(joint).parts & JointForm::spring) == 0) return {};
  const double give = give_of(scene, joint);
  const double frequency = std::sqrt(joint.drive.stiffness * give);
  return {frequency, frequency > 0 ? joint.drive.damping * give / (2 * frequency) : 0};
}

// Whether a quick spring swings about the stretch that its mean force gives it, by more than a joint may be off.
template <int D>
bool rings(const Scene<D>& scene, const Joint<D>& joint, double frequency) {
  const Pose<D> first = scene.pose_of(joint.first);
  const Pose<D> second = scene.pose_of(joint.second);
  const Equation<D> free = PlacedJoint(form_of(joint), joint, first, second).coordinate();
  double rate = 0;
  double size = infinity;
  for (const auto& [body, push] : {std::pair(joint.first, free.first), {joint.second, free.second}}) {
    if (body == no_body) continue;
    rate += dot(push, scene.bodies[body].velocity);
    size = std::min(size, scene.bodies[body].size);
  }
  const Motion<D> along = free.angle ? join<D>({}, angular(free.second)) : join<D>(linear(free.second), {});
  const double force = dot(joint.reaction, along) / squared(along);
  const double stretch = free.value - joint.drive.rest + force / joint.drive.stiffness;
  return std::hypot(stretch, rate / frequency) > joint_slop_share * (free.angle ? 1 : size);
}

// The force of a spring whose ends pass through each other turns round at once. Its energy then errs by about twice the
// share of its length that they move in a substep.
template <int D>
double substeps_for_passing(const Scene<D>& scene, const Joint<D>& joint, double dt) {
  constexpr double passing_share = 1e-3;
  if (joint.kind != JointKind::distance || joint.drive.stiffness * joint.drive.rest <= 0) return 0;
  if (joint.coordinate > joint.drive.rest / 2) return 0;
  const auto velocity = [&](int index, const Pose<D>& anchor) {
    if (index == no_body) return Vector<D>{};
    const Body<D>& body = scene.bodies[index];
    return linear(body.velocity) + cross(angular(body.velocity), body.pose.turn * anchor.position);
  };
  const double speed = length(velocity(joint.second, joint.on_second) - velocity(joint.first, joint.on_first));
  return joint.coordinate < 2 * speed * dt ? speed / (passing_share * joint.drive.rest) : 0;
}

}  // namespace

template <int D>
std::array<double, 2> swaying(const Scene<D>& scene, const Joint<D>& joint, double force) {
  const auto at_end = [&](int index, const Vector<D>& arm, int side) {
    if (!scene.free(index)) return 0.0;
    const Body<D>& body = scene.bodies[index];
    const double lever = length(arm);
    double give = trace(body.inverse_inertia);
    if constexpr (D == 3) give -= lever > 0 ? dot(arm, body.inverse_inertia * arm) / (lever * lever) : 0;
    const bool pulley = joint.kind == JointKind::pulley;
    const double pull = pulley && side == 0 ? force / joint.ratio : force;
    if (!pulley && joint.kind != JointKind::distance) return pull * lever * give;
    const double span = pulley ? length(body.pose * arm - joint.over[side]) : joint.coordinate;
    return pull * (lever * give + 2 * (body.inverse_mass + lever * lever * give) / std::max(span, body.size));
  };
  return {at_end(joint.first, joint.on_first.position, 0), at_end(joint.second, joint.on_second.position, 1)};
}

// Takes out of the coordinate's row what the joint's locks hold, by Gram and Schmidt's method.
template <int D>
double give_of(const Scene<D>& scene, const Joint<D>& joint) {
  const Pose<D> first = scene.pose_of(joint.first);
  const Pose<D> second = scene.pose_of(joint.second);
  const auto at_end = [&](int index, const Motion<D>& one, const Motion<D>& other) {
    if (!scene.free(index)) return 0.0;
    const Body<D>& body = scene.bodies[index];
    const auto axes = on_spins(body.pose.turn);
    return body.inverse_mass * dot(linear(one), linear(other)) +
           dot(angular(one) * axes, body.inverse_inertia * (angular(other) * axes));
  };
  const auto between = [&](const Equation<D>& one, const Equation<D>& other) {
    return at_end(joint.first, one.first, other.first) + at_end(joint.second, one.second, other.second);
  };
  Equations<D> all = equations(joint, first, second);
  for (int i = 0; i < all.count; ++i) {
    const Equation<D>& row = all.list[i];
    const double give = between(row, row);
    if (row.role != Role::lock) return give;
    for (int j = i + 1; j < all.count && give > 0; ++j) {
      const double share = between(row, all.list[j]) / give;
      all.list[j].first -= share * row.first;
      all.list[j].second -= share * row.second;
    }
  }
  return 0;
}

template <int D>
double substeps_for_spring(const Scene<D>& scene, const Joint<D>& joint, double dt) {
  // A swing that dies away gathers little error in its phase.
  constexpr double damped_phase = 0.2;
  const Swing swing = swing_of(scene, joint);
  if (swing.excess(dt) > 1 && !rings(scene, joint, swing.frequency)) return 0;
  const double ratio = swing.damping_ratio;
  const double rate = swing.frequency / std::max(spring_phase, damped_phase * std::max(std::sqrt(ratio), ratio));
  return std::max(rate, substeps_for_passing(scene, joint, dt));
}

template <int D>
double throw_of(const Scene<D>& scene, const Joint<D>& joint, double dt) {
  const Drive& drive = joint.drive;
  if (drive.stiffness + drive.effort == 0) return 0;
  const double give = dt * dt * give_of(scene, joint);
  const double way = std::min(2.0, give * drive.stiffness) * std::abs(joint.coordinate - drive.rest) +
                     std::min(dt * std::abs(drive.speed), give * drive.effort);
  if (joint.kind == JointKind::distance || joint.kind == JointKind::prismatic) return way;
  const auto radius = [&](int body, const Pose<D>& anchor) {
    return scene.free(body) ? scene.bodies[body].arm + length(anchor.position) : 0;
  };
  return std::min(way, 2.0) * std::max(radius(joint.first, joint.on_first), radius(joint.second, joint.on_second));
}

template <int D>
double excess_of_step(const Scene<D>& scene, double dt) {
  std::mutex mutex;
  double worst = 0;
  for_ranges(scene.joints.size(), 512, [&](std::size_t begin, std::size_t end) {
    double excess = 0;
    double square = 0;
    for (const Joint<D>& joint : std::span(scene.joints).subspan(begin, end - begin)) {
      if (!scene.acts(joint)) continue;
      // A link of a chain has a joint at each end.
      square = std::max(square, 2 * std::ranges::max(swaying(scene, joint, length(linear(joint.reaction)))));
      const Swing swing = swing_of(scene, joint);
      if (swing.excess(dt) > 1 && rings(scene, joint, swing.frequency)) excess = std::max(excess, swing.excess(dt));
    }
    const std::scoped_lock lock(mutex);
    worst = std::max({worst, excess, std::sqrt(square) * dt / most_jointed_substeps});
  });
  return worst;
}

template std::array<double, 2> swaying(const Scene<2>&, const Joint<2>&, double);
template std::array<double, 2> swaying(const Scene<3>&, const Joint<3>&, double);
template double give_of(const Scene<2>&, const Joint<2>&);
template double give_of(const Scene<3>&, const Joint<3>&);
template double substeps_for_spring(const Scene<2>&, const Joint<2>&, double);
template double substeps_for_spring(const Scene<3>&, const Joint<3>&, double);
template double throw_of(const Scene<2>&, const Joint<2>&, double);
template double throw_of(const Scene<3>&, const Joint<3>&, double);
template double excess_of_step(const Scene<2>&, double);
template double excess_of_step(const Scene<3>&, double);

}  // namespace lusine::rigid
