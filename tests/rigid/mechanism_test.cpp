// The accurate path, against closed forms.
#include <gtest/gtest.h>

#include <numbers>
#include <numeric>

#include "scenes.h"

namespace lusine::rigid {
namespace {

using std::numbers::pi;

// The mean time between the upward zero crossings of a signal, over so many periods.
template <int D>
double period_of(World<D>& world, int periods, const auto& signal) {
  std::vector<double> times;
  for (int step = 0; std::ssize(times) <= periods && step < 20000; ++step) {
    const double before = signal();
    world.step();
    if (before < 0 && signal() >= 0) times.push_back((step + before / (before - signal())) * default_step);
  }
  return (times.back() - times.front()) / periods;
}

TEST_IN_BOTH(Mechanism, APendulumKeepsItsPeriodAndEnergy) {
  for (const auto& [angle, reach] : {std::pair{0.1, 1.0}, {1.4, 1.0}, {2.5, 0.3}}) {
    World<D> world = on_earth<D>();
    const int bob = put(world, ball<D>(0.02), reach * at<D>(std::sin(angle), -std::cos(angle)));
    pin(world, JointKind::revolute, no_body, bob, {});
    const double energy = world.energy();
    const double effective = reach + world.body(bob).inertia[0][0] / reach;
    const double period = 4 * std::sqrt(effective / g) * std::comp_ellint_1(std::sin(angle / 2));
    EXPECT_NEAR(period_of(world, 3, [&] { return position(world, bob)[0]; }) / period, 1, 1e-5);
    EXPECT_NEAR(world.energy(), energy, 3e-5 * (energy + g * reach));
  }
}

TEST_IN_BOTH(Mechanism, ABallRollsAndABoxSlidesByCoulombsLaw) {
  for (const auto& [slope, friction] : {std::pair{0.35, 0.2}, {0.35, 0.4}, {0.35, 0.05}, {0.9, 0.7}}) {
    World<D> world = on_earth<D>();
    Pose<D> ramp{{}, rotation(-slope * Spin<D>::axis(turns<D> - 1))};
    if constexpr (D == 3) ramp.turn = rotation(Vector<3>{0, 0.65, 0}) * ramp.turn;
    fix(world, plane(at<D>(0, 1)), ramp);
    const std::array starts{ramp * Pose<D>{at<D>(20, 0.1)}, ramp * Pose<D>{at<D>(0, 0.1)}};
    const int roller = world.add(NewBody<D>{{shape_of(ball<D>(0.1), {friction})}, starts[0]});
    const int slider = world.add(NewBody<D>{{shape_of(cube<D>(0.2), {friction})}, starts[1]});
    run(world, 1.5);
    const double sliding = g * (std::sin(slope) - friction * std::cos(slope));
    const double rolling = g * std::sin(slope) * (D == 2 ? 2 / 3.0 : 5 / 7.0);
    EXPECT_LT(length(starts[0].local(position(world, roller)) - at<D>(std::max(sliding, rolling) * 1.125, 0)), 1e-5);
    EXPECT_LT(length(starts[1].local(position(world, slider)) - at<D>(std::max(sliding, 0.0) * 1.125, 0)), 1e-5);
  }
}

TEST_IN_BOTH(Mechanism, StaticFrictionHoldsWhatSlidingFrictionCannot) {
  for (const double force : {0.55 * g, 0.65 * g}) {
    World<D> world = on_earth<D>();
    add_ground(world);
    const int crate = put(world, box(at<D>(1, 0.2, 1)), at<D>(0, 0.1), 1, {0.3, 0.6});
    world.set_load(crate, join<D>(at<D>(force, 0), {}));
    run(world, 1);
    EXPECT_NEAR(world.body(crate).velocity[0], force < 0.6 * g ? 0 : force - 0.3 * g, 0.01);
  }
}

TEST_IN_BOTH(Mechanism, ABounceRisesToTheSquareOfRestitution) {
  for (const auto& [restitution, height] : {std::pair{0.2, 3.0}, {0.9, 3.0}, {1.0, 0.37}, {0.6, 20.0}}) {
    for (const Geometry<D>& geometry : {ball<D>(0.1), cube<D>(0.2)}) {
      World<D> world = on_earth<D>();
      add_ground(world);
      const int body = put(world, geometry, at<D>(0, height + 0.1), 1, {0.5, 0, restitution});
      while (world.body(body).velocity[1] <= 0 && world.energy() > 0.11 * g) world.step();
      EXPECT_NEAR((world.energy() / g - 0.1) / height, restitution * restitution, 1e-4);
    }
  }
}

TEST_IN_BOTH(Mechanism, BouncingEndsInRest) {
  World<D> world = on_earth<D>();
  add_ground(world);
  const int body = put(world, ball<D>(0.1), at<D>(0, 1), 1, {0.5, 0, 0.7});
  run(world, 4);
  EXPECT_LT(top_speed(world), 1e-6);
  EXPECT_NEAR(position(world, body)[1], 0.1, 2e-4);
}

TEST_IN_BOTH(Mechanism, ASpringKeepsItsPeriodAndAmplitude) {
  World<D> world = on_earth<D>();
  const int weight = put(world, ball<D>(0.05), at<D>(0, -1), 0.25);
  tie(world, {}, weight, {.stiffness = 40, .rest = 1});
  const double energy = world.energy();
  const double period = period_of(world, 10, [&] { return world.body(weight).velocity[1]; });
  EXPECT_NEAR(period / (2 * pi * std::sqrt(0.25 / 40)), 1, 3e-5);
  EXPECT_NEAR(world.energy(), energy, 1e-7);
}

TEST_IN_BOTH(Mechanism, ASpringIsStableAtAnyStiffness) {
  for (const double stiffness : {1e4, 1e8, 1e14}) {
    World<D> world = on_earth<D>();
    tie(world, {}, put(world, ball<D>(0.05), at<D>(1, 0)), {.stiffness = stiffness, .rest = 1});
    run(world, 5);
    EXPECT_NEAR(world.energy(), 0, 1e-3 * g) << stiffness;
  }
}

TEST(Mechanism, ADamperTakesEnergyAtItsRate) {
  World<2> world({});
  const int weight = put(world, ball<2>(0.05), {1.1, 0});
  tie(world, {}, weight, {.stiffness = 101, .damping = 2, .rest = 1});
  run(world, 1);
  EXPECT_NEAR(position(world, weight)[0] - 1, 0.1 * std::exp(-1) * (std::cos(10) + std::sin(10) / 10), 1e-5);
}

TEST(Mechanism, ATumblingBoxKeepsEnergyAndAngularMomentum) {
  World<3> world({});
  const int body = put(world, box<3>({0.3, 0.2, 0.1}), {}, 12);
  world.set_velocity(body, {0, 0, 0, 0.1, 5, 0});
  const double energy = world.energy();
  const Motion<3> momentum = world.momentum();
  const double square = squared(momentum);
  const double gap = 0.05 * (2 * energy * 0.13 - square);
  const double flip =
      2 * std::comp_ellint_1(std::sqrt(0.03 * (square - 2 * energy * 0.05) / gap)) / std::sqrt(gap / 6.5e-4);
  EXPECT_NEAR(
      period_of(world, 2, [&] { return (angular(world.body(body).velocity) * world.body(body).pose.turn)[1]; }) /
          (2 * flip),
      1, 1e-4);
  EXPECT_NEAR(world.energy() / energy, 1, 1e-10);
  EXPECT_LT(length(world.momentum() - momentum), 1e-10);
}

TEST(Mechanism, AGyroscopePrecessesAndDoesNotFall) {
  World<3> world = on_earth<3>();
  const int top = put(world, box<3>({0.02, 0.3, 0.3}), {0.1, 0, 0});
  pin(world, JointKind::ball, no_body, top, {});
  const double precession = g * 0.1 / (world.body(top).inertia[0][0] * 100);
  world.set_velocity(top, {0, 0, -0.1 * precession, 100, precession, 0});
  run(world, 2);
  EXPECT_LT(length(position(world, top) - rotation(Vector<3>{0, 2 * precession, 0}) * Vector<3>{0.1, 0, 0}), 3e-4);
}

TEST_IN_BOTH(Mechanism, AChainHoldsAHeavyLoadAsItSwings) {
  for (const double ratio : {1e3, 1e5}) {
    World<D> world = on_earth<D>();
    int above = no_body;
    for (int link = 0; link <= 20; ++link) {
      const int next = put(world, box(at<D>(0.1, 0.5, 0.1)), at<D>(0, -0.25 - 0.5 * link), link < 20 ? 1 : ratio);
      pin(world, JointKind::ball, above, next, at<D>(0, -0.5 * link));
      above = next;
    }
    run(world, 0.1);
    EXPECT_NEAR(world.joint(0).reaction[1] / ((ratio + 20) * g), 1, 1e-6);
    world.set_velocity(above, join<D>(at<D>(0.3, 0, 0.1), {}));
    const double energy = world.energy();
    run(world, 0.5);
    EXPECT_LT(length(position(world, above)), 10.25 + 1e-6);
    EXPECT_NEAR(world.energy(), energy, 1e-3 * ratio);
  }
}

TEST_IN_BOTH(Mechanism, ALightBoxBearsAHeavyOne) {
  for (const double ratio : {1e3, 1e6}) {
    World<D> world = on_earth<D>();
    add_ground(world);
    put(world, cube<D>(0.5), at<D>(0, 0.25));
    const int load = put(world, cube<D>(0.5), at<D>(0.1, 0.8, 0.05), ratio);
    run(world, 2);
    EXPECT_LT(length(position(world, load) - at<D>(0.1, 0.75, 0.05)), 1e-4);
    EXPECT_NEAR(world.touches()[0].force[1] / ((ratio + 1) * g), 1, 1e-4);
  }
}

TEST_IN_BOTH(Mechanism, TwentyBoxesStandForAMinute) {
  World<D> world = on_earth<D>();
  Dice dice(5);
  add_ground(world);
  for (int level = 0; level < 20; ++level) {
    put(world, cube<D>(0.5), at<D>(dice.between(-0.02, 0.02), 0.26 + 0.51 * level, dice.between(-0.02, 0.02)));
  }
  const Vector<D> top = position(world, 20);
  run(world, 60);
  EXPECT_LT(length(position(world, 20) - top + at<D>(0, 0.2)), 5e-3);
  EXPECT_LT(top_speed(world), 1e-4);
}

TEST_IN_BOTH(Mechanism, ACradlePassesItsMomentumToTheLastBall) {
  for (const double gap : {0.0, 1e-3}) {
    World<D> world = on_earth<D>();
    for (int i = 0; i < 5; ++i) {
      const double x = i * (0.1 + gap);
      tie(world, at<D>(x, 10), put(world, ball<D>(0.05), at<D>(x, 0), 1, {0, 0, 1}), {10, 10});
    }
    world.set_velocity(0, join<D>(at<D>(2, 0), {}));
    run(world, 0.025);
    for (int i = 0; i < 5; ++i) EXPECT_NEAR(world.body(i).velocity[0], i == 4 ? 2 : 0, 2e-3) << i;
  }
}

TEST_IN_BOTH(Joint, ARopePullsButDoesNotPush) {
  World<D> world = on_earth<D>();
  const int weight = put(world, ball<D>(0.05), at<D>(0, -0.5), 2);
  const int rope = tie(world, {}, weight, {.upper = 1});
  run(world, 0.25);
  EXPECT_NEAR(position(world, weight)[1], -0.5 - g / 32, 1e-9);
  run(world, 1);
  EXPECT_NEAR(position(world, weight)[1], -1, 1e-6);
  EXPECT_NEAR(world.joint(rope).reaction[1], 2 * g, 1e-6);
}

TEST_IN_BOTH(Joint, AMotorGivesNoMoreThanItsEffortAndCountsTurns) {
  World<D> world({});
  const int wheel = put(world, ball<D>(1), {});
  const int axle =
      pin(world, JointKind::revolute, no_body, wheel, {}, {.speed = 10, .effort = 5 * world.body(wheel).inertia[0][0]});
  run(world, 1);
  EXPECT_NEAR(world.joint(axle).coordinate, 2.5, 1e-6);
  run(world, 2);
  EXPECT_NEAR(world.joint(axle).coordinate, 20, 1e-5);
}

TEST_IN_BOTH(Joint, LimitsStopHingesSlidersAndBalls) {
  for (const JointKind kind : {JointKind::revolute, JointKind::prismatic, JointKind::ball}) {
    World<D> world(at<D>(kind == JointKind::prismatic ? 3 : 0, -g));
    const int arm = put(world, box(at<D>(1, 0.1, 0.1)), at<D>(0.5, 0));
    const int joint = pin(world, kind, no_body, arm, {}, {-0.4, 0.4});
    run(world, 1);
    EXPECT_NEAR(world.joint(joint).coordinate, kind == JointKind::revolute ? -0.4 : 0.4, 1e-6);
    EXPECT_LT(top_speed(world), 1e-6);
  }
}

TEST_IN_BOTH(Joint, RedundantWeldsShareTheLoadOfABeam) {
  World<D> world = on_earth<D>();
  const int beam = put(world, box(at<D>(2, 0.1, 0.1)), at<D>(1, 0), 3);
  for (int copy = 0; copy < 3; ++copy) pin(world, JointKind::weld, no_body, beam, {});
  run(world, 1);
  EXPECT_LT(length(position(world, beam) - at<D>(1, 0)), 1e-8);
  const Motion<D> total = world.joint(0).reaction + world.joint(1).reaction + world.joint(2).reaction;
  EXPECT_NEAR(total[1], 3 * g, 1e-5);
  EXPECT_NEAR(total[freedoms<D> - 1], 3 * g, 1e-5);
}

TEST_IN_BOTH(Joint, ARedundantLinkageSwingsFreely) {
  World<D> world = on_earth<D>();
  const int bar = put(world, box(at<D>(2, 0.1, 0.1)), at<D>(0.6, -0.8));
  for (const double x : {-1.0, 0.0, 1.0}) {
    const int arm = put(world, ball<D>(0.05), at<D>(x + 0.3, -0.4));
    pin(world, JointKind::revolute, no_body, arm, at<D>(x, 0));
    pin(world, JointKind::revolute, arm, bar, at<D>(x + 0.6, -0.8));
  }
  const double energy = world.energy();
  run(world, 2);
  EXPECT_NEAR(world.energy(), energy, 1e-4);
  EXPECT_NEAR(length(position(world, bar)), 1, 1e-7);
}

TEST_IN_BOTH(Joint, RodsThatContradictEachOtherDoNotExplode) {
  World<D> world = on_earth<D>();
  const int weight = put(world, ball<D>(0.05), at<D>(0.6, -0.8));
  tie(world, {}, weight, {1, 1});
  tie(world, {}, weight, {1.2, 1.2});
  run(world, 1);
  EXPECT_NEAR(length(position(world, weight)), 1.1, 0.11);
  EXPECT_LT(top_speed(world), 3);
}

}  // namespace
}  // namespace lusine::rigid
