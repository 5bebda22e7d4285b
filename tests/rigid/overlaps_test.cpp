// Shapes whose edges cross must stay out of each other.
#include <gtest/gtest.h>

#include "scenes.h"

namespace lusine::rigid {
namespace {

template <int D>
double deepest_overlap(const World<D>& world) {
  const Scene<D>& scene = world.scene();
  const auto pose_of = [&](const Shape<D>& shape) { return scene.bodies[shape.body].pose * shape.pose; };
  double most = 0;
  for (const Contact<D>& contact : scene.contacts) {
    const Shape<D>& first = scene.shapes[contact.first_shape];
    const Shape<D>& second = scene.shapes[contact.second_shape];
    if (contact.near)
      most = std::max(most, -collide(*first.geometry, pose_of(first), *second.geometry, pose_of(second), 0).gap);
  }
  return most;
}

// The deepest overlap while 160 bodies fall into a bin, from up to 5 m in space and 22 m in the plane, and that which
// is left when they have settled.
template <int D>
std::pair<double, double> overlaps_in_pour(const Geometry<D>& geometry) {
  Dice dice(3);
  World<D> world = on_earth<D>();
  add_ground(world);
  for (int axis = 0; axis < D; axis += 2) {
    for (const Vector<D>& side : {Vector<D>::axis(axis), -Vector<D>::axis(axis)})
      fix(world, plane(side), {-side}, {0.5});
  }
  for (int i = 0; i < 160; ++i) {
    Pose<D> pose = dice.pose<D>(0.02);
    const int layer = i / (D == 2 ? 4 : 16);
    pose.position += at<D>(0.48 * (i % 4 - 1.5), 0.3 + 0.55 * layer, 0.48 * (i / 4 % 4 - 1.5));
    world.add(NewBody<D>{.shapes = {shape_of(geometry, {})}, .pose = pose, .mass = 1});
  }
  double most = 0;
  for (int step = 0; step < (D == 2 ? 480 : 300); ++step) {
    world.step();
    most = std::max(most, deepest_overlap(world));
  }
  return {most, deepest_overlap(world)};
}

TEST(Overlap, InAPourOfThinBodiesInThePlaneIsAShareOfTheirThickness) {
  for (const Geometry<2>& geometry : {box(at<2>(0.02, 0.4)), capsule<2>(0.01, 0.4)}) {
    const auto [most, left] = overlaps_in_pour(geometry);
    EXPECT_LT(most, 0.25 * 0.02);
    EXPECT_LT(left, 0.05 * 0.02);
  }
}

TEST(Overlap, InAPourIsAShareOfTheThicknessAndDoesNotLast) {
  for (const auto& [geometry, thickness] : {std::pair(box(at<3>(0.04, 0.3, 0.3)), 0.04),
                                            {box(at<3>(0.25, 0.3, 0.3)), 0.25},
                                            {box(at<3>(0.03, 0.03, 0.4)), 0.03},
                                            {cylinder(0.2, 0.04), 0.04}}) {
    const auto [most, left] = overlaps_in_pour(geometry);
    EXPECT_LT(most, (geometry.is_cylinder() ? 0.5 : 0.25) * thickness) << thickness;
    EXPECT_LT(left, 0.05 * thickness) << thickness;
  }
}

TEST(Overlap, ThePointsOfPlatesThatLieNearlyFlatFaceEachOther) {
  Dice dice(4);
  const Geometry<3> plate = box(at<3>(0.04, 0.3, 0.3));
  for (int trial = 0; trial < 5000; ++trial) {
    const Pose<3> pose{at<3>(dice.between(0.035, 0.06), dice.between(-0.1, 0.1), dice.between(-0.25, 0.25)),
                       rotation(at<3>(dice.between(-0.04, 0.04), dice.between(-0.2, 0.2), dice.between(-0.04, 0.04)))};
    const Manifold<3> manifold = collide(plate, {}, plate, pose, 0.05);
    for (const auto& [on_first, on_second] : std::span(manifold.points).first(manifold.count))
      ASSERT_LT(length(cross(on_second - on_first, manifold.normal)), 0.02) << trial;
  }
}

}  // namespace
}  // namespace lusine::rigid
