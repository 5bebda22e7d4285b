// Shapes whose edges cross must stay out of each other.
#include <gtest/gtest.h>

#include "scenes.h"

namespace lusine::rigid {
namespace {

double deepest_overlap(const World<3>& world) {
  const Scene<3>& scene = world.scene();
  const auto pose_of = [&](const Shape<3>& shape) { return scene.bodies[shape.body].pose * shape.pose; };
  double most = 0;
  for (const Contact<3>& contact : scene.contacts) {
    const Shape<3>& first = scene.shapes[contact.first_shape];
    const Shape<3>& second = scene.shapes[contact.second_shape];
    if (contact.near)
      most = std::max(most, -collide(*first.geometry, pose_of(first), *second.geometry, pose_of(second), 0).gap);
  }
  return most;
}

// The deepest overlap while 160 bodies fall from up to 5 m into a bin, and that which is left after 2.5 s.
std::pair<double, double> overlaps_in_pour(const Geometry<3>& geometry) {
  Dice dice(3);
  World<3> world = on_earth<3>();
  add_ground(world);
  for (const Vector<3>& side : {at<3>(1, 0), at<3>(-1, 0), at<3>(0, 0, 1), at<3>(0, 0, -1)})
    fix(world, plane(side), {-side}, {0.5});
  for (int i = 0; i < 160; ++i) {
    Pose<3> pose = dice.pose<3>(0.02);
    const int layer = i / 16;
    pose.position += at<3>(0.48 * (i % 4 - 1.5), 0.3 + 0.55 * layer, 0.48 * (i / 4 % 4 - 1.5));
    world.add(NewBody<3>{.shapes = {shape_of(geometry, {})}, .pose = pose, .mass = 1});
  }
  double most = 0;
  for (int step = 0; step < 300; ++step) {
    world.step();
    most = std::max(most, deepest_overlap(world));
  }
  return {most, deepest_overlap(world)};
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
