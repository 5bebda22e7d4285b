#include "rigid_glue/bound_world.h"

#include <fmt/format.h>

#include <iterator>
#include <utility>

#include "base/errors.h"
#include "rigid/scene/pace.h"
#include "rigid_glue/capacity.h"
#include "rigid_glue/posing.h"
#include "rigid_glue/terms.h"
#include "threads/threads.h"

namespace lusine::rigid_glue {
namespace {

using rigid::turns;

template <typename Number = double>
std::optional<Number> given(const native::Call& call, std::string_view name) {
  return call.has(name) ? std::optional(static_cast<Number>(call.number(name))) : std::nullopt;
}

// For one more body or joint, beside the `present` ones that have not been removed.
void require_row(const native::Table& table, std::size_t present, bool reuse, std::string_view argument) {
  require_capacity(table.capacity(), present + 1, argument);
  if (reuse || table.rows() < table.capacity()) return;
  throw Refusal(
      fmt::format("the world has room for {0} {1}, counting the {2} that were removed: give `lusine.rigid.world` "
                  "more `{1}`, or `reuse = true` if the program keeps no number of anything that it removes",
                  table.capacity(), argument, table.rows() - present));
}

// A rod, a rope, a spring or a pulley, whose present length is `now`.
void set_length(rigid::Drive& drive, const native::Call& call, double now) {
  drive.rest = call.number("length", now);
  if (call.has("resists_stretching")) drive.upper = drive.rest;
  if (call.has("resists_squeezing")) drive.lower = drive.rest;
  if (drive.rest < 0) throw Refusal("a joint's length must not be negative");
}

}  // namespace

template <int D>
void BoundWorld<D>::bind(const native::Call& call) {
  tables_.emplace(BodyTable<D>(call, std::move(written_)), JointTable<D>(call),
                  TouchTable<D>(call, std::move(touches_)), Picture<D>(call, body_rows()));
  if (call.number("world.reuse") == 0) return;
  world_.reuse = {static_cast<std::size_t>(tables_->bodies.table().capacity()),
                  static_cast<std::size_t>(tables_->joints.table().capacity())};
}

template <int D>
void BoundWorld<D>::serve(native::Call& call) {
  if (!tables_) bind(call);
  if (tables_->bodies.table().rows() != body_rows() ||
      tables_->joints.table().rows() != std::ssize(world_.scene().joints)) {
    throw Refusal(
        "the rows of a world's tables were changed in number: use `lusine.rigid.body` and `lusine.rigid.remove_body`");
  }
  called_ = true;
  const std::string_view verb = call.verb();
  if (verb == "step") return step(call);
  if (verb == "cast") return cast(call);
  if (verb == "drive") return drive(call);
  if (verb == "strength") {
    return world_.set_strength(call.integer("joint"),
                               {call.number("force", rigid::infinity), call.number("torque", rigid::infinity)});
  }
  // The rest may change the contacts.
  tables_->bodies.publish(world_);
  if (verb == "shape") std::ranges::move(shapes_of<D>(call), std::back_inserter(shapes_));
  if (verb == "pose") follow_pointer(call);
  if (verb == "body") add_body(call);
  if (verb == "change") change_body(call);
  if (verb == "remove_body") remove_body(call);
  if (verb == "joint") add_joint(call);
  if (verb == "remove_joint") remove_joint(call);
}

template <int D>
void BoundWorld<D>::publish() {
  if (!std::exchange(called_, false)) return;
  tables_->bodies.publish(world_);
  tables_->joints.publish(world_);
  tables_->touches.publish();
}

template <int D>
void BoundWorld<D>::exchange(Archive& archive) {
  rigid::Snapshot<D> snapshot = world_.save();
  rigid_glue::exchange(archive, snapshot);
  std::vector<Written<D>> written = tables_ ? tables_->bodies.written() : written_;
  written.resize(snapshot.scene.bodies.size());
  for (Written<D>& row : written) {
    archive["written"]["position"].exchange(row.position);
    archive["written"]["orientation"].exchange(row.orientation);
    archive["written"]["velocity"].exchange(row.velocity);
    archive["written"]["spin"].exchange(row.spin);
  }
  std::vector<rigid::Touch<D>> touches = tables_ ? tables_->touches.touches() : touches_;
  archive["touches"].list(touches, [](Archive& part, rigid::Touch<D>& touch) { rigid_glue::exchange(part, touch); });
  archive["time"].exchange(time_);
  archive["time_error"].exchange(time_error_);
  archive["held"].exchange(hand_.held);
  archive["grip"].exchange(hand_.grip);
  if (!archive.restoring()) return;
  world_.restore(std::move(snapshot));
  written_ = std::move(written);
  touches_ = std::move(touches);
}

// The body that an argument names, as the program has it now.
template <int D>
int BoundWorld<D>::body_of(const native::Call& call, std::string_view argument) {
  const int index = call.integer(argument);
  world_.require_body(index);
  tables_->bodies.take_changes(world_, index, index + 1);
  return index;
}

template <int D>
void BoundWorld<D>::add_body(native::Call& call) {
  require_row(tables_->bodies.table(), world_.body_count(), world_.reuse.has_value(), "bodies");
  const auto orientation = vector_of<D == 2 ? 1 : 4>(call, "orientation");
  rigid::NewBody<D> body{.shapes = std::exchange(shapes_, {}),
                         .pose = {vector_of<D>(call, "position"), turn_of(orientation)},
                         .velocity = rigid::join<D>(vector_of<D>(call, "velocity"), vector_of<turns<D>>(call, "spin")),
                         .mobility = call.choice("motion", motions),
                         .mass = given(call, "mass"),
                         .layers = static_cast<std::uint32_t>(call.number("layers")),
                         .hits = static_cast<std::uint32_t>(call.number("hits"))};
  const rigid::Material material{call.number("friction"), call.number("static_friction"), call.number("restitution"),
                                 call.number("rolling")};
  const double density = call.number("density");
  for (rigid::Shape<D>& shape : body.shapes) {
    shape.material = material;
    shape.density = density;
  }
  const int rows = body_rows();
  const int index = world_.add(std::move(body));
  if (index < rows) tables_->touches.forget(index);
  if (index == hand_.held) hand_.held = rigid::no_body;
  tables_->bodies.write_new(world_, index, orientation);
  tables_->picture.draw(world_, index);
  call.set("world.newest", std::array{1.0 * index});
}

template <int D>
void BoundWorld<D>::change_body(const native::Call& call) {
  const int index = body_of(call, "body");
  const rigid::Pose<D> pose = world_.body(index).pose;
  world_.change(index, {.mass = given(call, "mass"),
                        .density = given(call, "density"),
                        .friction = given(call, "friction"),
                        .static_friction = given(call, "static_friction"),
                        .restitution = given(call, "restitution"),
                        .rolling = given(call, "rolling"),
                        .mobility = call.has("motion") ? std::optional(call.choice("motion", motions)) : std::nullopt,
                        .layers = given<std::uint32_t>(call, "layers"),
                        .hits = given<std::uint32_t>(call, "hits")});
  tables_->bodies.write_changed(world_, index);
  if (world_.body(index).pose == pose) return;
  // Its frame has moved to its centre of mass.
  tables_->picture.erase(index);
  tables_->picture.draw(world_, index);
}

template <int D>
void BoundWorld<D>::remove_body(const native::Call& call) {
  const int index = body_of(call, "body");
  for (const int joint : world_.remove_body(index)) tables_->joints.write_changed(world_, joint);
  tables_->bodies.write_changed(world_, index);
  tables_->picture.erase(index);
}

// A point that is not given is its body's centre.
template <int D>
rigid::Vector<D> BoundWorld<D>::anchor_of(const native::Call& call, std::string_view body, std::string_view point) {
  if (call.integer(body) != rigid::no_body) {
    const int index = body_of(call, body);
    if (!call.has(point)) return world_.body(index).pose.position;
  }
  if (!call.has(point)) throw Refusal(fmt::format("an end that is fixed to `earth` needs a point: give `{}`", point));
  return vector_of<D>(call, point);
}

template <int D>
void BoundWorld<D>::add_joint(native::Call& call) {
  require_row(tables_->joints.table(), world_.joint_count(), world_.reuse.has_value(), "joints");
  rigid::NewJoint<D> joint{.kind = call.choice("kind", joint_kinds),
                           .first = call.integer("first"),
                           .second = call.integer("second"),
                           .first_anchor = anchor_of(call, "first", "from"),
                           .second_anchor = anchor_of(call, "second", "to"),
                           .drive = {.stiffness = call.number("stiffness", 0), .damping = call.number("damping", 0)},
                           .collide = call.number("collide") != 0,
                           .ratio = call.number("ratio", 1),
                           .over = {vector_of<D>(call, "first_wheel"), vector_of<D>(call, "second_wheel")}};
  if (call.has("axis")) joint.axis = vector_of<D>(call, "axis");
  if (call.has("second_axis")) joint.second_axis = vector_of<D>(call, "second_axis");
  if (joint.kind == rigid::JointKind::distance) {
    set_length(joint.drive, call, length(joint.second_anchor - joint.first_anchor));
  } else if (joint.kind == rigid::JointKind::pulley) {
    if (!(joint.ratio > 0)) throw Refusal("the ratio of a pulley must be positive");
    set_length(joint.drive, call,
               length(joint.first_anchor - joint.over[0]) + joint.ratio * length(joint.second_anchor - joint.over[1]));
  }
  const int index = world_.add(joint);
  tables_->joints.write_changed(world_, index);
  call.set("world.newest", std::array{1.0 * index});
}

template <int D>
void BoundWorld<D>::drive(const native::Call& call) {
  const int index = call.integer("joint");
  world_.require_joint(index);
  const rigid::Joint<D>& joint = world_.joint(index);
  const bool motor = call.has("speed");
  if (joint.kind == rigid::JointKind::weld) throw Refusal("a weld does not move, so it takes no limit and no motor");
  if (motor && joint.kind == rigid::JointKind::ball) throw Refusal("a socket takes no motor: use a hinge");
  if (motor && joint.drive.lower == joint.drive.upper)
    throw Refusal("this joint is held at one place, so a motor cannot move it");
  if (is_angular(joint.kind) != (call.number("angular") != 0)) {
    throw Refusal(is_angular(joint.kind) ? "this joint turns, so it takes angles, angular speeds and torques"
                                         : "this joint moves along a line, so it takes lengths, speeds and forces");
  }
  rigid::Drive drive = joint.drive;
  drive.lower = call.number("lower", drive.lower);
  drive.upper = call.number("upper", drive.upper);
  drive.speed = call.number("speed", drive.speed);
  drive.effort = call.number("most", drive.effort);
  world_.set_drive(index, drive);
}

template <int D>
void BoundWorld<D>::remove_joint(const native::Call& call) {
  const int index = call.integer("joint");
  world_.remove_joint(index);
  tables_->joints.write_changed(world_, index);
}

template <int D>
void BoundWorld<D>::cast(native::Call& call) {
  tables_->bodies.take_changes(world_, 0, body_rows());
  const rigid::Vector<D> from = vector_of<D>(call, "from");
  const rigid::Vector<D> to = vector_of<D>(call, "to");
  const rigid::Hit<D> hit = world_.cast(from, to, static_cast<std::uint32_t>(call.number("hits")))
                                .value_or(rigid::Hit<D>{rigid::no_body, length(to - from), to});
  call.set("world.hit.body", std::array{1.0 * hit.body});
  call.set("world.hit.distance", std::array{hit.distance});
  call.set("world.hit.point", hit.point.entries);
  call.set("world.hit.normal", hit.normal.entries);
}

// The free body that the pointer is on, if there is one. Otherwise the hand lets go.
template <int D>
int BoundWorld<D>::pointed_body(const native::Call& call) {
  const int row = call.number("pointer.down") != 0 ? call.integer("pointer.row") : rigid::no_body;
  if (row >= 0 && row < body_rows() && world_.body(row).free()) return row;
  return hand_.held = rigid::no_body;
}

template <int D>
void BoundWorld<D>::follow_pointer(const native::Call& call) {
  tables_->bodies.take_changes(world_, 0, body_rows());
  const int row = pointed_body(call);
  if (row == rigid::no_body) return;
  pose(world_, hand_, row, row_of<D>(call.numbers("pointer.position")));
  tables_->bodies.write_poses(world_);
  tables_->joints.write_step(world_);
}

template <int D>
void BoundWorld<D>::step(native::Call& call) {
  const double dt = call.number("dt");
  tables_->bodies.take_changes(world_, 0, body_rows());
  world_.sleeping = call.number("world.sleep") != 0;
  world_.set_gravity(vector_of<D>(call, "world.gravity"));
  const int row = pointed_body(call);
  rigid::Motion<D> pull{};
  if (row != rigid::no_body) pull = hand_.drag(world_, row, row_of<D>(call.numbers("pointer.position")), dt);
  tables_->bodies.take_loads(world_, hand_.held, pull);
  world_.step(dt);
  tables_->bodies.write_step(world_);
  tables_->joints.write_step(world_);
  tables_->touches.write_step(world_);
  threads::with_at_most(world_.threads, [&] {
    const double excess = rigid::excess_of_step(world_.scene(), dt);
    if (excess > 1) call.set("world.excess", std::array{std::max(excess, call.number("world.excess"))});
  });
  // Summed with Kahan's correction, so that a whole number of steps makes a round time.
  const double added = dt - time_error_;
  time_error_ = (time_ + added) - time_ - added;
  time_ += added;
  call.set("world.time", std::array{time_});
}

template class BoundWorld<2>;
template class BoundWorld<3>;

}  // namespace lusine::rigid_glue
