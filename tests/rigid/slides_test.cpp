// What acts on a body within the step of a blow: a slope, friction, a spring or a brake.
#include <gtest/gtest.h>

#include <numbers>

#include "scenes.h"

namespace lusine::rigid {
namespace {

TEST(Slide, ElasticBallsOnATiltedTableKeepTheirEnergy) {
  Dice dice(1);
  World<3> world(rotation(Vector<3>{0, 0, -0.2}) * at<3>(0, -g));
  const Material smooth{0, 0, 1};
  fix(world, plane(at<3>(0, 1)), {}, {0, 0, 0});
  fix(world, plane(at<3>(1, 0)), {}, smooth);
  fix(world, plane(at<3>(0, 0, 1)), {}, smooth);
  fix(world, plane(at<3>(0, 0, -1)), {at<3>(0, 0, 7.2)}, smooth);
  for (int i = 0; i < 18 * 18; ++i) {
    const int row = i / 18;
    const int body = put(world, ball<3>(0.1), at<3>(0.2 + 0.4 * row, 0.1, 0.2 + 0.4 * (i % 18)), 1, smooth);
    world.set_velocity(body, join<3>(at<3>(dice.between(-2, 2), 0, dice.between(-2, 2)), {}));
  }
  const auto total = [&] {
    double sum = 0;
    for (const Body<3>& body : world.scene().bodies)
      sum += body.mass * (squared(body.velocity) / 2 - world.scene().gravity[0] * body.pose.position[0]);
    return sum;
  };
  const double before = total();
  run(world, 3);
  EXPECT_NEAR(total() / before, 1, 2e-4);
}

// The velocities of two rough bodies on a slope after one has slid into the other.
template <int D>
Vector<2> after_sliding_blow(const Geometry<D>& geometry, double height, double distance, bool crowded) {
  World<D> world(at<D>(0.2 * g, -g));
  world.sleeping = false;
  fix(world, box(at<D>(10, 1, 10)), {at<D>(0, -0.5)});
  fix(world, plane(at<D>(0, 1)), {at<D>(0, -50)}, {0, 0, 0});
  for (int i = 0; crowded && i < 300; ++i) put(world, ball<D>(0.1), at<D>(i, -49.9), 1, {0, 0, 1});
  const int first = put(world, geometry, at<D>(0, height), 1, {0.3, 0, 0.8});
  const int second = put(world, geometry, at<D>(distance, height), 0.3, {0.3, 0, 0.8});
  world.set_velocity(first, join<D>(at<D>(2, 0), {}));
  for (int step = 0; step < (crowded ? 36 : 360); ++step) world.step(crowded ? default_step : default_step / 10);
  return {world.body(first).velocity[0], world.body(second).velocity[0]};
}

TEST_IN_BOTH(Slide, ABlowInACrowdIsAsItIsAloneAtAShorterStep) {
  for (const double distance : {0.5, 0.505, 0.51}) {
    for (const auto& [geometry, height] : {std::pair(ball<D>(0.1), 0.1), {box(at<D>(0.2, 0.1, 0.2)), 0.05}}) {
      EXPECT_LT(length(after_sliding_blow(geometry, height, distance, true) -
                       after_sliding_blow(geometry, height, distance, false)),
                3e-3)
          << distance << " " << height;
    }
  }
}

TEST_IN_BOTH(Slide, AMotorBrakesALandingOverTheDistanceThatItsWorkNeeds) {
  for (const int copies : {1, 100}) {
    for (const double drop : {0.5, 0.51, 0.52}) {
      World<D> world = on_earth<D>();
      add_ground(world);
      int upper = 0;
      for (int copy = 0; copy < copies; ++copy) {
        const int lower = put(world, cube<D>(0.2), at<D>(copy, 0.1 + drop));
        upper = put(world, cube<D>(0.2), at<D>(copy, 0.7 + drop), 3);
        world.add(NewJoint<D>{
            JointKind::prismatic, lower, upper, at<D>(copy, 1), at<D>(copy, 1), at<D>(0, 1), {.effort = 500}});
      }
      run(world, 0.5);
      EXPECT_NEAR(0.7 - position(world, upper)[1], 3 * g * drop / (500 - 3 * g), copies == 1 ? 1e-4 : 1e-3) << drop;
    }
  }
}

TEST_IN_BOTH(Slide, ABlowOnABoxThatSlidesOnACartKeepsTheMomentum) {
  World<D> world = on_earth<D>();
  fix(world, plane(at<D>(0, 1)), {}, {0, 0, 0});
  for (int copy = 0; copy < 300; ++copy) {
    put(world, box(at<D>(1, 0.1, 1)), at<D>(5 * copy, 0.05));
    const int slider = put(world, cube<D>(0.2), at<D>(5 * copy + 0.3, 0.2));
    put(world, ball<D>(0.2), at<D>(5 * copy + 0.75 + 1e-4 * copy, 0.2), 1, {0, 0, 1});
    world.set_velocity(slider, join<D>(at<D>(3, 0), {}));
  }
  run(world, 0.09);
  double momentum = 0;
  for (const Body<D>& body : world.scene().bodies) momentum += body.mass * body.velocity[0];
  EXPECT_GT(world.body(3).velocity[0], 1);
  EXPECT_NEAR(momentum / 300, 3, 1e-3);
}

TEST(Slide, APuckThatSpinsOnTheSpotGoesNowhereBeforeItIsStruck) {
  World<3> world = on_earth<3>();
  add_ground(world);
  std::vector<int> balls;
  for (int copy = 0; copy < 300; ++copy) {
    const Matrix<3> turn = rotation(at<3>(0, 0.1 * copy)) * rotation(at<3>(0, 0, std::numbers::pi / 2));
    world.add(NewBody<3>{.shapes = {shape_of(cylinder(0.1, 0.1), {})},
                         .pose = {at<3>(copy, 0.05), turn},
                         .velocity = join<3>({}, at<3>(0, 30)),
                         .mass = 1});
  }
  world.step();
  for (int copy = 0; copy < 300; ++copy) {
    balls.push_back(put(world, ball<3>(0.05), at<3>(copy - 0.153, 0.05), 1, {0, 0, 1}));
    world.set_velocity(balls.back(), join<3>(at<3>(0.5, 0), {}));
  }
  world.step();
  for (const int body : balls) ASSERT_NEAR(world.body(body).velocity[0], 0, 2e-3);
}

TEST_IN_BOTH(Slide, ASpringDoesNotThrowABallThroughAThinWall) {
  for (const int copies : {1, 300}) {
    World<D> world(Vector<D>{});
    int last = 0;
    for (int copy = 0; copy < copies; ++copy) {
      last = put(world, ball<D>(0.01), at<D>(0, 2 * copy), 0.01);
      fix(world, box(at<D>(0.004, 1, 1)), {at<D>(0.017, 2 * copy)});
      tie(world, at<D>(-1, 2 * copy), last, {.stiffness = 200, .rest = 1.2});
    }
    run(world, 0.1);
    EXPECT_NEAR(position(world, last)[0], 0.005, 2e-4) << copies;
  }
}

}  // namespace
}  // namespace lusine::rigid
