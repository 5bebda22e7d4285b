// The plain arrays that a world is made of. All quantities are in SI units.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "rigid/geometry/collide.h"
#include "rigid/support/memory.h"

namespace lusine::rigid {

// Tolerances are shares of the size of the smaller body, so that marbles and boulders are treated alike.
constexpr double touch_share = 1e-4;  // A narrower gap is closed.
constexpr double slop_share = 1e-3;   // A deeper overlap is pushed apart.
constexpr double near_share = 2e-2;   // A narrower gap is watched even if nothing moves.

// A fixed body stays, a driven one follows its velocity whatever it meets, and a free one obeys Newton.
enum class Mobility : std::uint8_t { fixed, driven, free };

template <int D>
struct Body {
  // What a program may change between steps, through World.
  Pose<D> pose;          // Of the centre of mass, if it is free.
  Motion<D> velocity{};  // In the world's axes.
  Motion<D> load{};      // A force through the centre and a torque, steady over a step.

  double turned = 0;  // In a plane, its angle's change in the last step: a pose does not tell whole turns.
  Mobility mobility = Mobility::free;
  double mass = 0;
  double inverse_mass = 0;  // Zero unless it is free.
  Matrix<turns<D>> inertia;
  Matrix<turns<D>> inverse_inertia;
  double size = infinity;  // The least of its shapes', if it is free.
  double arm = 0;          // To the farthest vertex of a core: how far turning can move its outline.
  std::uint32_t layers = 1;
  std::uint32_t hits = ~0U;

  double travel = 0;   // How far it has moved since its contacts were last looked at.
  Vector<D> shift{};   // The part of that which is the move of its centre.
  double calm = 0;     // For how long it has been still.
  double pressed = 0;  // The most with which any body of its island may have pressed on it in the last step.
  bool asleep = false;

  bool removed = false;  // It is then fixed, on no layer, and from the next step without shapes.
  bool revised = false;  // What it collides with, or how, has changed since the last step.

  bool free() const { return mobility == Mobility::free; }
  // A bound on the speed of its outline.
  double speed(const Motion<D>& motion) const { return length(linear(motion)) + arm * length(angular(motion)); }
};

// How a body has moved since its contacts were last looked at, and how far it may move in this step.
template <int D>
struct Move {
  Vector<D> shift{};   // Of its centre,
  double turning = 0;  // and of its outline beyond that.
  double reach = 0;
};

// Of two materials in contact, the lesser friction, the greater restitution and the greater `rolling` apply.
struct Material {
  double friction = 0.5;
  double static_friction = 0;  // It is never less than `friction`.
  double restitution = 0;
  // The torque that resists rolling is at most this times the rounded shape's radius times the normal force.
  double rolling = 0;

  bool operator==(const Material&) const = default;
};

template <int D>
struct Shape {
  std::shared_ptr<const Geometry<D>> geometry;
  Pose<D> pose;  // In its body's frame.
  Material material;
  double density = 1000;
  int body = 0;
};

// The pairs of forms whose points have a quicker way to be found anew.
enum class Pairing : std::uint8_t { other, balls, rectangles };

// Two shapes whose padded bounds overlap. A large pile is stepped only as fast as these are read, so each pass finds
// what it needs together: the narrow phase in the first cache line, and a crowd writes only from `force` to `normal`
// and reads nothing from `grips` on.
template <int D>
struct Contact {
  // A point's friction in a mechanism.
  struct Grip {
    Vector<D> friction{};
    bool held = false;  // It bore a load in the first half of this substep.
    bool slipping = false;
  };

  int first = 0;  // Bodies.
  int second = 0;
  int first_shape = 0;
  int second_shape = 0;
  int count = 0;
  bool near = false;  // It may close in this step.
  bool bounces = false;
  Carrier carrier = Carrier::first;
  // A bit for each point of the first shape and then of the second, which is set if the point rolls round a cylinder.
  // It is then kept on the axis, as a ball's is at its centre.
  std::uint8_t rims = 0;
  Pairing pairing = Pairing::other;
  bool stiffened = false;  // Its latest substep in a crowd was shorter than
  float softest = 0;       // the longest that it has had there.
  double size = 0;
  double clearance = 0;  // The gap is at least this.
  double margin = 0;     // The points were all those within this,
  double drift = 0;      // and the shapes have moved by no more than this since.

  alignas(cache_line) Vector<D> force{};  // On the second body, the mean over the last step.
  // The latest forces on it, which the next solve starts from. In a crowd, friction acts at one point and about the
  // normal.
  std::array<double, most_points<D>> pressures{};
  Vector<D> friction{};
  double twist = 0;
  Spin<D> rolling{};  // The torque that resists rolling.

  Vector<D> normal{};  // In the carrier's frame.
  double first_radius = 0;
  double second_radius = 0;
  Material material;
  std::array<PointPair<D>, most_points<D>> points{};  // In the bodies' frames.
  std::array<Grip, most_points<D>> grips{};
  double sag = 0;                                // The overlap that it had when it was stiffened.
  std::array<Vector<D>, D == 3 ? 2 : 0> axes{};  // Of cylinders, in the bodies' frames and as long as their radii.
};

// Stands for the world at one end of a joint.
constexpr int no_body = -1;

// Each kind locks some motions and, but for a weld, leaves one coordinate for a limit, a motor and a spring to act on:
// the distance between the anchors, the angle about the axis, the travel along it, or the angle between the axes; the
// second gear's angle from the line of centres, a pinion's angle from its rack, or the length of a pulley's rope.
enum class JointKind : std::uint8_t { distance, revolute, prismatic, ball, weld, gears, rack, pulley };

// A joint that is broken or removed keeps its place in the scene, and does nothing.
enum class Condition : std::uint8_t { whole, broken, removed };

// A joint breaks at the end of a step in which its mean force or torque was greater.
struct Strength {
  double force = infinity;
  double torque = infinity;
};

struct Drive {
  double lower = -infinity;
  double upper = infinity;
  double speed = 0;  // The motor's aim, and the most force or torque that it has.
  double effort = 0;
  double stiffness = 0;
  double damping = 0;
  double rest = 0;

  bool brakes() const { return effort + damping > 0; }
  bool operator==(const Drive&) const = default;
};

// Five locks, two limits, a motor and a spring.
constexpr int most_equations = 9;

template <int D>
struct Joint {
  JointKind kind = JointKind::distance;
  int first = no_body;
  int second = no_body;
  Pose<D> on_first;  // Anchors in the bodies' frames. Their first axis is the joint's.
  Pose<D> on_second;
  Drive drive;
  bool collide = false;  // The two bodies still collide.
  Condition condition = Condition::whole;

  double coordinate = 0;  // An angle counts whole turns.
  Motion<D> reaction{};   // The force on the second body and the torque about its anchor, the mean over the last step.
  std::array<double, most_equations> forces{};  // The latest, which the next solve starts from.

  // Gears keep θ₁ + ratio θ₂ at zero, and a rack s + ratio θ₂, so its ratio is the pinion's radius. A pulley's length
  // is l₁ + ratio l₂, where each l runs from an anchor to the fixed point that the rope goes `over` on that side. Each
  // side swings as a rope of its own length does.
  double ratio = 1;
  std::array<Vector<D>, 2> over{};
  Strength strength;
};

template <int D>
struct Scene {
  Vector<D> gravity{};
  std::vector<Shape<D>> shapes;
  std::vector<Body<D>> bodies;
  std::vector<Joint<D>> joints;
  std::vector<Contact<D>> contacts;
  // Grows when a joint is added, breaks or is removed, and when a body is removed or its mass or mobility changes. A
  // number may then stand for another body or joint, so what was worked out from them must be worked out again.
  std::uint64_t revision = 0;

  Pose<D> pose_of(int body) const { return body == no_body ? Pose<D>{} : bodies[body].pose; }
  bool free(int body) const { return body != no_body && bodies[body].free(); }
  // Only such joints go to the solvers.
  bool acts(const Joint<D>& joint) const {
    return joint.condition == Condition::whole && (free(joint.first) || free(joint.second));
  }
};

// Free bodies that may act on each other in this step, and what joins them.
struct Island {
  std::vector<int> bodies;
  std::vector<int> contacts;
  std::vector<int> joints;
};

}  // namespace lusine::rigid
