// Short ways to put bodies into a world. Up is the second axis.
#pragma once

#include <random>

#include "rigid/geometry/cylinder.h"
#include "rigid/world.h"

namespace lusine::rigid {

constexpr double g = 9.80665;

template <int D>
Vector<D> at(double x, double y, double z = 0) {
  Vector<D> point{x, y};
  if constexpr (D == 3) point[2] = z;
  return point;
}

template <int D>
Geometry<D> cube(double side) {
  return box(at<D>(side, side, side));
}

template <int D>
World<D> on_earth() {
  World<D> world(at<D>(0, -g));
  world.sleeping = false;
  world.threads = 1;
  return world;
}

template <int D>
int put(World<D>& world, Geometry<D> geometry, const Vector<D>& position, double mass = 1, Material material = {}) {
  return world.add(NewBody<D>{.shapes = {shape_of(std::move(geometry), material)}, .pose = {position}, .mass = mass});
}

template <int D>
int fix(World<D>& world, Geometry<D> geometry, const Pose<D>& pose = {}, Material material = {infinity}) {
  return world.add(NewBody<D>{{shape_of(std::move(geometry), material)}, pose, {}, Mobility::fixed});
}

template <int D>
int add_ground(World<D>& world) {
  return fix(world, plane(at<D>(0, 1)));
}

template <int D>
int add_field(World<D>& world, const HeightField<D>& field) {
  NewBody<D> plan{.mobility = Mobility::fixed};
  for (Geometry<D>& piece : pieces_of(field)) plan.shapes.push_back(shape_of(std::move(piece), {infinity}));
  return world.add(std::move(plan));
}

template <int D>
std::vector<int> add_pyramid(World<D>& world, int rows, double base) {
  std::vector<int> bodies;
  for (int row = 0; row < rows; ++row) {
    for (int i = 0; i < rows - row; ++i)
      bodies.push_back(put(world, cube<D>(0.2), at<D>(0.2 * i + 0.1 * (row - rows + 1), base + 0.1 + 0.2 * row)));
  }
  return bodies;
}

// Balls on a far floor, so many that small islands are left to the crowd.
template <int D>
void leave_to_crowd(World<D>& world) {
  fix(world, box(at<D>(300, 1, 1)), {at<D>(149, 49.5)});
  for (int i = 0; i < 257; ++i) put(world, ball<D>(0.1), at<D>(i, 50.1));
}

template <int D>
int pin(World<D>& world, JointKind kind, int first, int second, const Vector<D>& anchor, Drive drive = {}) {
  const Vector<D> axis = D == 3 && kind == JointKind::revolute ? at<D>(0, 0, 1) : at<D>(1, 0);
  return world.add(NewJoint<D>{kind, first, second, anchor, anchor, axis, drive});
}

template <int D>
int tie(World<D>& world, const Vector<D>& anchor, int body, const Drive& drive) {
  return world.add(NewJoint<D>{
      .second = body, .first_anchor = anchor, .second_anchor = world.body(body).pose.position, .drive = drive});
}

template <int D>
void run(World<D>& world, double seconds) {
  for (long step = std::lround(seconds / default_step); step > 0; --step) world.step();
}

template <int D>
Vector<D> position(const World<D>& world, int body) {
  return world.body(body).pose.position;
}

template <int D>
double top_speed(const World<D>& world) {
  double top = 0;
  for (const Body<D>& body : world.scene().bodies) top = std::max(top, body.speed(body.velocity));
  return top;
}

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  double between(double low, double high) { return low + (high - low) * static_cast<double>(engine_()) / 0x1p32; }

  template <int N>
  Vector<N> vector(double most) {
    Vector<N> result{};
    for (double& entry : result.entries) entry = between(-most, most);
    return result;
  }

  template <int D>
  Pose<D> pose(double most) {
    return {vector<D>(most), rotation(vector<turns<D>>(3))};
  }

  // A ball, a capsule, a box or a hull, within 0.5 of its origin.
  template <int D>
  Geometry<D> geometry(int kind) {
    if (kind % 4 == 0) return ball<D>(between(0.1, 0.4));
    if (kind % 4 == 1) return capsule<D>(between(0.1, 0.2), between(0.2, 0.6));
    if (kind % 4 == 2) return box(at<D>(0.4, 0.4, 0.4) + vector<D>(0.15));
    std::vector<Vector<D>> points(10);
    for (Vector<D>& point : points) point = 0.4 * unit(vector<D>(1));
    return hull(std::span<const Vector<D>>(points));
  }

 private:
  std::mt19937 engine_;
};

// Runs a test written as `template <int D> void name()` in both dimensions.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TEST_IN_BOTH(suite, name)      \
  template <int D>                     \
  void name();                         \
  TEST(suite, name##2D) { name<2>(); } \
  TEST(suite, name##3D) { name<3>(); } \
  template <int D>                     \
  void name()
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace lusine::rigid
