#include "rigid_glue/posing.h"

#include <algorithm>
#include <utility>

namespace lusine::rigid_glue {
namespace {

// In so many steps the hand closes half of its distance. Each keeps this share of a body's velocity, so that what is
// pushed does not coast.
constexpr int steps = 8;
constexpr double kept_velocity = 0.5;

// A body that moves by less than this share of its size has only settled among its contacts.
constexpr double least_move = 1e-3;

// A copy in which nothing acts but joints and contacts.
template <int D>
rigid::World<D> slackened(const rigid::World<D>& world) {
  rigid::Snapshot<D> snapshot = world.save();
  snapshot.scene.gravity = {};
  for (rigid::Body<D>& body : snapshot.scene.bodies) body.velocity = body.load = {};
  for (rigid::Shape<D>& shape : snapshot.scene.shapes) shape.material = {.friction = 0};
  for (rigid::Joint<D>& joint : snapshot.scene.joints) {
    joint.drive = {.lower = joint.drive.lower, .upper = joint.drive.upper};
    joint.strength = {};
  }
  rigid::World<D> copy({});
  copy.threads = world.threads;
  copy.restore(std::move(snapshot));
  return copy;
}

template <int D>
bool has_moved(const rigid::Body<D>& was, const rigid::Body<D>& now) {
  const double reach = was.arm + was.size;
  double most = length(now.pose.position - was.pose.position);
  for (int axis = 0; axis < D; ++axis) most = std::max(most, reach * length(now.pose.turn[axis] - was.pose.turn[axis]));
  return most > least_move * reach;
}

}  // namespace

template <int D>
void pose(rigid::World<D>& world, Hand<D>& hand, int body, const rigid::Vector<D>& pointer) {
  const int count = static_cast<int>(world.scene().bodies.size());
  rigid::World<D> copy = slackened(world);
  for (int step = 0; step < steps; ++step) {
    copy.set_load(body, hand.drag(copy, body, pointer, rigid::default_step));
    copy.step();
    for (int index = 0; index < count; ++index) {
      if (index != body) copy.set_velocity(index, kept_velocity * copy.body(index).velocity);
    }
  }
  // A pose does not tell whole turns, which gears and torsion springs count.
  rigid::Snapshot<D> snapshot = world.save();
  for (int index = 0; rigid::Joint<D>& joint : snapshot.scene.joints) joint.coordinate = copy.joint(index++).coordinate;
  world.restore(std::move(snapshot));
  for (int index = 0; index < count; ++index) {
    if (index == body || has_moved(world.body(index), copy.body(index))) world.set_velocity(index, {});
    world.set_pose(index, copy.body(index).pose);
  }
}

template void pose(rigid::World<2>&, Hand<2>&, int, const rigid::Vector<2>&);
template void pose(rigid::World<3>&, Hand<3>&, int, const rigid::Vector<3>&);

}  // namespace lusine::rigid_glue
