#include "rigid_glue/joint_table.h"

#include <initializer_list>
#include <utility>

namespace lusine::rigid_glue {
namespace {

using rigid::JointKind;

constexpr std::string_view joints = "world.joints";

template <int D>
bool is_pivot(const rigid::Joint<D>& joint) {
  return joint.kind == JointKind::revolute || joint.kind == JointKind::ball;
}

// A body that turns about a point outside itself is drawn on an arm.
template <int D>
bool is_on_arm(const rigid::Scene<D>& scene, const rigid::Joint<D>& joint) {
  if (!is_pivot(joint) || !scene.free(joint.second)) return false;
  const rigid::Body<D>& body = scene.bodies[joint.second];
  return length(joint.on_second.position) > body.arm + body.size;
}

// Pairs of rows of the anchors.
struct Lines {
  std::int32_t* from = nullptr;
  std::int32_t* to = nullptr;
  int count = 0;

  void add_to(int anchor) {
    from[count] = anchor - 1;
    to[count++] = anchor;
  }
};

}  // namespace

template <int D>
JointTable<D>::JointTable(const native::Call& call)
    : table_(call, joints),
      anchors_(call, "world.anchors"),
      cords_(call, "world.cords"),
      coils_(call, "world.coils"),
      first_(call, joints, "first"),
      second_(call, joints, "second"),
      length_(call, joints, "length"),
      angle_(call, joints, "angle"),
      force_(call, joints, "force"),
      torque_(call, joints, "torque"),
      energy_(call, joints, "energy"),
      broken_(call, joints, "broken"),
      removed_(call, joints, "removed"),
      anchor_(call, "world.anchors", "value"),
      cord_(call, "world.cords", "value"),
      coil_(call, "world.coils", "value"),
      eager_(table_.read_at_once()) {}

template <int D>
void JointTable<D>::write_rows(const rigid::World<D>& world, int first, int end) {
  const auto length = length_.reals<1>();
  const auto angle = angle_.reals<1>();
  const auto force = force_.reals<D>();
  const auto torque = torque_.reals<rigid::turns<D>>();
  const auto energy = energy_.reals<1>();
  std::int32_t* const broken = broken_.wholes();
  for (int index = first; index < end; ++index) {
    const rigid::Joint<D>& joint = world.joint(index);
    length.set(index, {is_angular(joint.kind) ? 0 : joint.coordinate});
    angle.set(index, {is_angular(joint.kind) ? joint.coordinate : 0});
    force.set(index, linear(joint.reaction).entries);
    torque.set(index, angular(joint.reaction).entries);
    energy.set(index, {spring_energy(joint)});
    broken[index] = joint.condition == rigid::Condition::broken ? 1 : 0;
  }
}

template <int D>
void JointTable<D>::write_changed(const rigid::World<D>& world, int index) {
  const rigid::Joint<D>& joint = world.joint(index);
  table_.set_rows(static_cast<int>(world.scene().joints.size()));
  first_.wholes()[index] = joint.first;
  second_.wholes()[index] = joint.second;
  removed_.wholes()[index] = joint.condition == rigid::Condition::removed ? 1 : 0;
  write_rows(world, index, index + 1);
}

template <int D>
void JointTable<D>::write_step(const rigid::World<D>& world) {
  behind_ = !eager_;
  if (eager_) write_rows(world, 0, static_cast<int>(world.scene().joints.size()));
}

template <int D>
void JointTable<D>::publish(const rigid::World<D>& world) {
  if (std::exchange(behind_, false)) write_rows(world, 0, static_cast<int>(world.scene().joints.size()));
  draw(world.scene());
}

// A joint has at most four anchors, and three cords or a coil: the library gives the tables that much room.
template <int D>
void JointTable<D>::draw(const rigid::Scene<D>& scene) {
  const int most = static_cast<int>(scene.joints.size());
  anchors_.set_rows(4 * most);
  cords_.set_rows(3 * most);
  coils_.set_rows(most);
  const auto anchor = anchor_.reals<D>();
  int anchors = 0;
  Lines cords{cord_.wholes(0), cord_.wholes(1)};
  Lines coils{coil_.wholes(0), coil_.wholes(1)};
  const auto trace = [&](Lines& lines, std::initializer_list<rigid::Vector<D>> points) {
    for (const rigid::Vector<D>& point : points) {
      if (&point != points.begin()) lines.add_to(anchors);
      anchor.set(anchors++, point.entries);
    }
  };
  for (const rigid::Joint<D>& joint : scene.joints) {
    if (joint.condition != rigid::Condition::whole) continue;
    const rigid::Vector<D> from = scene.pose_of(joint.first) * joint.on_first.position;
    const rigid::Pose<D> second = scene.pose_of(joint.second);
    if (joint.kind == JointKind::distance) {
      trace(joint.drive.stiffness + joint.drive.damping > 0 ? coils : cords, {from, second * joint.on_second.position});
    } else if (joint.kind == JointKind::pulley) {
      trace(cords, {from, joint.over[0], joint.over[1], second * joint.on_second.position});
    } else if (is_on_arm(scene, joint)) {
      trace(cords, {from, second.position});
    } else if (is_pivot(joint)) {
      trace(cords, {from});
    }
  }
  anchors_.set_rows(anchors);
  cords_.set_rows(cords.count);
  coils_.set_rows(coils.count);
}

template class JointTable<2>;
template class JointTable<3>;

}  // namespace lusine::rigid_glue
