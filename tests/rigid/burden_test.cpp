// Crowds under heavy loads, and towers, against what rigid bodies would do.
#include <gtest/gtest.h>

#include "scenes.h"

namespace lusine::rigid {
namespace {

constexpr double brick = 0.2;

// Bricks of 1 kg, each on two or four, centred on the origin. Returns the height.
template <int D>
double build_wall(World<D>& world, int across, int rows) {
  add_ground(world);
  for (int row = 0; row < rows; ++row) {
    const int count = across - row % 2;
    const auto place = [&](int i) { return 1.02 * brick * (i - (count - 1) / 2.0); };
    for (int i = 0; i < count; ++i) {
      for (int k = 0; k < (D == 3 ? count : 1); ++k)
        put(world, cube<D>(brick), at<D>(place(i), (row + 0.5) * brick, place(k)));
    }
  }
  return rows * brick;
}

template <int D>
double ground_force(const World<D>& world) {
  double sum = 0;
  for (const Touch<D>& touch : world.touches()) sum += touch.first == 0 ? touch.force[1] : 0;
  return sum;
}

TEST_IN_BOTH(Burden, AWallBearsAnyLoadAndPassesItToTheGround) {
  for (const double load : {10.0, 300.0, 1e4, 1e5}) {
    World<D> world = on_earth<D>();
    const double top = build_wall(world, D == 2 ? 16 : 6, D == 2 ? 10 : 5);
    const double bricks = static_cast<double>(world.scene().bodies.size()) - 1;
    const int crate = put(world, cube<D>(3 * brick), at<D>(0, top + 1.5 * brick), load);
    run(world, 0.25);
    EXPECT_LT(length(position(world, crate) - at<D>(0, top + 1.5 * brick)), 2e-3 * brick) << load;
    EXPECT_NEAR(ground_force(world) / ((load + bricks) * g), 1, 0.01) << load;
  }
}

TEST_IN_BOTH(Burden, AHeavyCrateLandsOnAWallWithoutBouncing) {
  constexpr double drop = 0.1;
  for (const double load : {100.0, 1e4}) {
    World<D> world = on_earth<D>();
    const double rest = build_wall(world, D == 2 ? 16 : 6, D == 2 ? 10 : 5) + 1.5 * brick;
    const int crate = put(world, cube<D>(3 * brick), at<D>(0, rest + drop), load);
    run(world, std::sqrt(2 * drop / g) + default_step);
    double farthest = 0;
    for (int step = 0; step < 30; ++step) {
      world.step();
      farthest = std::max(farthest, length(position(world, crate) - at<D>(0, rest)));
    }
    EXPECT_LT(farthest, 0.03 * drop) << load;
    EXPECT_LT(length(position(world, crate) - at<D>(0, rest)), 0.01 * brick) << load;
  }
}

TEST(Burden, AHeavyCrateFromAHeightDoesNotBurstAWall) {
  for (const double mass : {10.0, 1e3}) {
    World<3> world = on_earth<3>();
    const double rest = build_wall(world, 6, 5) + 1.5 * brick;
    const int crate = put(world, cube<3>(3 * brick), at<3>(0, rest + 2), mass);
    run(world, 0.9);
    EXPECT_LT(length(position(world, crate) - at<3>(0, rest)), 5e-3) << mass;
  }
}

TEST_IN_BOTH(Burden, APyramidStaysStillWhenItsLoadGoes) {
  for (const int rows : {6, 20}) {
    for (const int way : {0, 1, 2}) {
      World<D> world = on_earth<D>();
      add_ground(world);
      const int top = add_pyramid(world, rows, 0).back();
      run(world, 0.5);
      const double rest = position(world, top)[1];
      const int load = put(world, cube<D>(0.2), at<D>(0, rest + 0.2), way == 2 ? 1 : 1e4);
      for (int step = 0; step < 20; ++step) {
        if (way == 2) world.set_load(load, join<D>(at<D>(0, -3e3), {}));
        world.step();
      }
      if (way == 0) world.remove_body(load);
      if (way == 1) world.set_pose(load, {at<D>(50, 0.1)});
      if (way == 2) world.set_load(load, {});
      double highest = 0;
      for (int step = 0; step < 40; ++step) {
        world.step();
        highest = std::max(highest, position(world, top)[1]);
      }
      EXPECT_LT(highest - rest, 1e-3) << rows << " rows, in way " << way;
    }
  }
}

TEST(Burden, AWallStaysStillWhenOneOfTwoLoadsOrASpringGoes) {
  for (const bool by_spring : {false, true}) {
    World<2> world = on_earth<2>();
    world.sleeping = by_spring;
    add_ground(world);
    const std::vector<int> bodies = add_pyramid(world, 20, 0);
    const int top = bodies.back();
    const Vector<2> rest = position(world, top);
    const int spring = tie(world, at<2>(0, -10), top, {.stiffness = by_spring ? 1e4 : 1e-3, .rest = 4});
    const int load = put(world, cube<2>(0.2), rest + at<2>(0, 0.2), by_spring ? 1 : 1e5);
    put(world, cube<2>(0.2), at<2>(2.1, 0.1), by_spring ? 1 : 1e5);
    run(world, by_spring ? 2 : 0.2);
    by_spring ? world.remove_joint(spring) : void(world.remove_body(load));
    for (int step = 0; step < 20; ++step) {
      world.step();
      EXPECT_LT(position(world, top)[1] - rest[1], 1e-3) << by_spring;
    }
  }
}

TEST(Burden, APyramidStaysStillAsGravityComesAndGoes) {
  World<2> world = on_earth<2>();
  add_ground(world);
  const int top = add_pyramid(world, 50, 0).back();
  run(world, 2);
  const double rest = position(world, top)[1];
  for (const double gravity : {0.0, g, 1.6, g, 0.0, g}) {
    world.set_gravity(at<2>(0, -gravity));
    run(world, 1);
    EXPECT_NEAR(position(world, top)[1], rest, 3e-3) << gravity;
  }
}

TEST(Burden, AForceIsBorneAsAWeightIs) {
  World<2> world = on_earth<2>();
  const double rest = build_wall(world, 16, 10) + 0.5 * brick;
  const int plate = put(world, box(at<2>(3 * brick, brick)), at<2>(0, rest));
  for (int step = 0; step < 30; ++step) {
    world.set_load(plate, join<2>(at<2>(0, -1e4), {}));
    world.step();
  }
  EXPECT_NEAR(position(world, plate)[1], rest, 5e-3 * brick);
}

TEST(Burden, AMotorOrASpringIsBorneAsAWeightIs) {
  constexpr double force = 1e5;
  for (const Drive& drive : {Drive{.speed = -0.5, .effort = force}, Drive{.stiffness = force, .rest = -1}}) {
    World<2> world = on_earth<2>();
    const double rest = build_wall(world, 20, 12) + 0.5 * brick;
    const int ram = put(world, box(at<2>(6 * brick, brick)), at<2>(0, rest), 2);
    world.add(NewJoint<2>{JointKind::prismatic, no_body, ram, at<2>(0, rest), at<2>(0, rest), at<2>(0, 1), drive});
    run(world, 0.5);
    EXPECT_NEAR(position(world, ram)[1], rest, 0.01 * rest) << drive.effort;
    EXPECT_NEAR(ground_force(world) / force, 1, 0.05) << drive.effort;
  }
}

TEST(Burden, ManyLongLeversEachRestOnTheirBricks) {
  World<2> world = on_earth<2>();
  add_ground(world);
  int lever = 0;
  for (int i = 0; i < 60; ++i) {
    for (int row = 0; row < 3; ++row) put(world, cube<2>(brick), at<2>(30 * i, (row + 0.5) * brick));
    lever = put(world, box(at<2>(20, brick)), at<2>(30 * i + 9.8, 3.5 * brick), 3);
    pin(world, JointKind::revolute, no_body, lever, at<2>(30 * i - brick / 2, 3 * brick));
  }
  run(world, 0.3);
  EXPECT_NEAR(position(world, lever)[1], 3.5 * brick, 1e-5);
}

TEST(Burden, WithoutGravityAWallStopsAHeavyRam) {
  // It meets the wall at the very end of a step, and in the middle of one.
  for (const double gap : {0.05, 0.054}) {
    World<2> world(at<2>(0, 0));
    const double rest = build_wall(world, 16, 10) + 1.5 * brick;
    const int ram = put(world, cube<2>(3 * brick), at<2>(0, rest + gap), 1000);
    world.set_velocity(ram, join<2>(at<2>(0, -1), {}));
    run(world, 0.2);
    EXPECT_NEAR(position(world, ram)[1], rest, 0.01 * brick) << gap;
    EXPECT_LT(top_speed(world), 0.02) << gap;
  }
}

// The short end of a lever presses with ten times the weight of its long end, which is more than all the weights.
TEST(Burden, AWallBearsMoreThanAnyWeightUnderALever) {
  World<2> world = on_earth<2>();
  const double top = build_wall(world, 16, 10);
  put(world, cube<2>(brick), at<2>(0, top + 0.5 * brick));
  const int lever = put(world, box(at<2>(10, brick)), at<2>(4.5, top + 1.5 * brick), 500);
  pin(world, JointKind::revolute, no_body, lever, at<2>(-0.5, top + 1.5 * brick));
  run(world, 1);
  EXPECT_NEAR(position(world, lever - 1)[1], top + 0.5 * brick, 0.01 * brick);
}

// Whether the columns are apart, and so many islands, or touch and are one.
TEST_IN_BOTH(Burden, TallColumnsStandHoweverManyThereAre) {
  constexpr int columns = 8;
  constexpr int layers = 45;
  for (const double spacing : {1.005, 2.0}) {
    World<D> world = on_earth<D>();
    add_ground(world);
    Dice dice(3);
    for (int layer = 0; layer < layers; ++layer) {
      const double aside = dice.between(-0.02, 0.02);
      for (int i = 0; i < columns; ++i)
        put(world, cube<D>(brick), brick * at<D>(spacing * i + aside, layer + 0.5, aside));
    }
    const int top = columns * layers;
    const Vector<D> start = position(world, top);
    run(world, 4);
    EXPECT_LT(length(position(world, top) - start), 0.05 * brick) << spacing;
  }
}

TEST(Burden, FineGrainsDoNotSinkIntoEachOther) {
  constexpr double side = 1e-3;
  constexpr int rows = 30;
  World<2> world = on_earth<2>();
  add_ground(world);
  int top = 0;
  for (int row = 0; row < rows; ++row) {
    for (int i = 0; i < rows - row; ++i) top = put(world, cube<2>(side), side * at<2>(i + row / 2.0, row + 0.5), 1e-6);
  }
  run(world, 0.3);
  EXPECT_NEAR(position(world, top)[1], (rows - 0.5) * side, 2e-3 * rows * side);
}

}  // namespace
}  // namespace lusine::rigid
