// Blows without restitution, in crowds.
#include <gtest/gtest.h>

#include "scenes.h"

namespace lusine::rigid {
namespace {

// How far some bodies' centre rises again after its fall.
template <int D>
double rise_of(World<D>& world, const std::vector<int>& bodies, double seconds) {
  double lowest = infinity;
  double rise = 0;
  for (long step = std::lround(seconds / default_step); step > 0; --step) {
    world.step();
    double height = 0;
    for (const int body : bodies) height += position(world, body)[1] / static_cast<double>(bodies.size());
    lowest = std::min(lowest, height);
    rise = std::max(rise, height - lowest);
  }
  return rise;
}

TEST_IN_BOTH(Shock, ARowOfAnyLengthEndsAtOneSpeed) {
  Dice dice(1);
  for (const auto& [count, moving] : {std::pair(3, 1), {10, 5}, {40, 20}, {250, 1}, {250, 100}}) {
    World<D> world = on_earth<D>();
    leave_to_crowd(world);
    add_ground(world);
    const double speed = dice.between(0.3, 8);
    double momentum = 0;
    double mass = 0;
    std::vector<int> row;
    for (int i = 0; i < count; ++i) {
      const double own = dice.between(1, 2);
      row.push_back(put(world, ball<D>(0.1), at<D>(0.2 * i + (i < moving ? 0 : 0.05), 0.1), own, {0, 0, 0}));
      if (i < moving) world.set_velocity(row.back(), join<D>(at<D>(speed, 0), {}));
      momentum += i < moving ? own * speed : 0;
      mass += own;
    }
    run(world, 0.5);
    for (const int body : row) ASSERT_NEAR(world.body(body).velocity[0], momentum / mass, 2e-3 * speed) << count;
  }
}

TEST_IN_BOTH(Shock, ARowOfBoxesStopsAtAWall) {
  for (const int high : {1, 2}) {
    World<D> world = on_earth<D>();
    add_ground(world);
    fix(world, cube<D>(1), {at<D>(0.63, 0.5)});
    for (int i = 0; i < 150 * high; ++i) {
      const int column = i / high;
      const int box = put(world, cube<D>(0.2), at<D>(-0.2 * column, 0.1 + 0.2 * (i % high)), 1, {0, 0, 0});
      world.set_velocity(box, join<D>(at<D>(10, 0), {}));
    }
    run(world, 0.2);
    EXPECT_LT(top_speed(world), 0.02) << high;
  }
}

TEST_IN_BOTH(Shock, WeldedPairsLandAndStayAsSingleBodiesWould) {
  World<D> world = on_earth<D>();
  add_ground(world);
  std::vector<int> lower;
  for (int i = 0; i < 300; ++i) {
    lower.push_back(put(world, cube<D>(0.2), at<D>(i, 0.6)));
    pin(world, JointKind::weld, lower.back(), put(world, cube<D>(0.2), at<D>(i, 0.8), 10), at<D>(i, 0.7));
  }
  EXPECT_LT(rise_of(world, lower, 1), 2e-4);
  EXPECT_NEAR(position(world, lower[0])[1], 0.1, 1e-3);
}

TEST_IN_BOTH(Shock, ABoxDoesNotReboundFromAStack) {
  Dice dice(5);
  for (int trial = 0; trial < 24; ++trial) {
    const bool crowded = trial % 4 > 0;
    World<D> world = on_earth<D>();
    if (crowded) leave_to_crowd(world);
    add_ground(world);
    const int stacked = 1 + trial % 3;
    for (int i = 0; i < stacked; ++i) put(world, cube<D>(0.3), at<D>(0, 0.3 * i + 0.15));
    const double drop = dice.between(0.2, 2);
    const double rest = 0.3 * stacked + 0.15;
    const int box = put(world, cube<D>(0.3), at<D>(0, rest + drop), dice.between(0.5, 6));
    const double most = (crowded ? 2e-3 : 1e-6) * drop;
    EXPECT_LT(rise_of(world, {box}, 0.9), most) << trial;
    EXPECT_LT(position(world, box)[1] - rest, most) << trial;
  }
}

TEST_IN_BOTH(Shock, APyramidThatIsDroppedWholeDoesNotRebound) {
  for (const int rows : {10, 24}) {
    World<D> world = on_earth<D>();
    add_ground(world);
    EXPECT_LT(rise_of(world, add_pyramid(world, rows, 0.5), 0.7), 1e-3) << rows;
  }
}

TEST_IN_BOTH(Shock, ABoxDoesNotReboundFromALargePyramid) {
  World<D> world = on_earth<D>();
  add_ground(world);
  add_pyramid(world, 16, 0);
  run(world, 1);
  EXPECT_LT(rise_of(world, {put(world, cube<D>(0.2), at<D>(0, 3.8), 3)}, 0.7), 5e-4);
}

// The pyramid has sunk by 17 mm, and each of these calls for shorter substeps.
TEST(Shock, AVastPyramidDoesNotRiseWhateverLandsOnIt) {
  World<2> world = on_earth<2>();
  add_ground(world);
  const int top = add_pyramid(world, 60, 0).back();
  run(world, 2);
  const Snapshot<2> settled = world.save();
  const Vector<2> above = position(world, top) + at<2>(0, 0.25);
  for (const auto& [mass, speed] : {std::pair(1.0, 4.0), {1, 30}, {6, 4}, {30, 0}, {30, 4}}) {
    world.restore(settled);
    const int box = put(world, cube<2>(0.2), above, mass);
    world.set_velocity(box, join<2>(at<2>(0, -speed), {}));
    EXPECT_LT(rise_of(world, {box}, 0.5), 1.5e-3) << mass << " kg at " << speed;
  }
  world.restore(settled);
  world.set_velocity(put(world, cube<2>(0.2), at<2>(6.2, 0.15)), join<2>({}, {200}));
  EXPECT_LT(rise_of(world, {top}, 0.5), 1.5e-3);
}

TEST_IN_BOTH(Shock, AStackStandsUnderAHeavyBoxThatLandsOffCentre) {
  World<D> world = on_earth<D>();
  add_ground(world);
  std::vector<int> heavy;
  for (int copy = 0; copy < 60; ++copy) {
    for (int i = 0; i < 5; ++i) put(world, cube<D>(0.2), at<D>(3 * copy, 0.1 + 0.2 * i));
    heavy.push_back(put(world, cube<D>(0.2), at<D>(3 * copy + 0.05, 4), 30));
  }
  run(world, 2);
  EXPECT_LT(length(position(world, heavy[0]) - at<D>(0.05, 1.1)), 0.01);
}

TEST_IN_BOTH(Shock, ARopeThatGoesTautSharesItsBlowWithWhatIsPushed) {
  World<D> world = on_earth<D>();
  leave_to_crowd(world);
  add_ground(world);
  std::vector<int> boxes;
  for (int copy = 0; copy < 30; ++copy) {
    const auto slide = [&](double x) { return put(world, cube<D>(0.2), at<D>(20 * copy + x, 0.1), 1, {0, 0, 0}); };
    boxes = {slide(3)};
    for (int i = 0; i < 11; ++i) boxes.push_back(slide(0.2 * i));
    world.add(NewJoint<D>{.first = boxes[0],
                          .second = boxes[1],
                          .first_anchor = position(world, boxes[0]),
                          .second_anchor = position(world, boxes[1]),
                          .drive = {.upper = 3.3}});
    world.set_velocity(boxes[0], join<D>(at<D>(4, 0), {}));
  }
  run(world, 0.25);
  for (const int box : boxes) EXPECT_NEAR(world.body(box).velocity[0], 4.0 / 12, 4e-3);
}

// The blow's friction and resistance to rolling take v = 1 m/s down to rest.
TEST_IN_BOTH(Shock, ABallThatLandsIsHeldByItsResistanceToRolling) {
  World<D> world = on_earth<D>();
  leave_to_crowd(world);
  add_ground(world);
  const int lander = put(world, ball<D>(0.1), at<D>(0, 0.17), 1, {.rolling = 0.3});
  world.set_velocity(lander, join<D>(at<D>(1, -4), {}));
  run(world, 0.05);
  EXPECT_NEAR(world.body(lander).velocity[0], 0, 0.01);
}

TEST_IN_BOTH(Shock, ADrivenBarGivesBoxesItsSpeedAndNoSpin) {
  for (const double speed : {1, 10, 100}) {
    World<D> world(Vector<D>{});
    leave_to_crowd(world);
    world.add(NewBody<D>{{shape_of(box(at<D>(0.1, 1, 1)), {0, 0, 0})},
                         {at<D>(-0.537, 0)},
                         join<D>(at<D>(speed, 0), {}),
                         Mobility::driven});
    const std::array boxes{put(world, cube<D>(0.2), at<D>(0, 0)), put(world, cube<D>(0.2), at<D>(0.2, 0))};
    run(world, 0.6);
    for (const int body : boxes) {
      EXPECT_NEAR(world.body(body).velocity[0] / speed, 1, 2e-3) << speed;
      EXPECT_LT(0.1 * length(angular(world.body(body).velocity)), 2e-3 * speed) << speed;
    }
  }
}

}  // namespace
}  // namespace lusine::rigid
