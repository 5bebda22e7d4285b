// Crowds in which masses differ by more than single precision can tell.
#include <gtest/gtest.h>

#include "scenes.h"

namespace lusine::rigid {
namespace {

// The farthest that a brick of 1 kg is from its place, half a second after a crate was let go above the wall.
template <int D>
double damage_to_wall(double crate, double drop, double pebble = 0) {
  World<D> world = on_earth<D>();
  leave_to_crowd(world);
  add_ground(world);
  std::vector<std::pair<int, Vector<D>>> bricks;
  for (int row = 0; row < (D == 2 ? 10 : 8); ++row) {
    for (int i = 0; i < 12 - row % 2; ++i) {
      const Vector<D> place = at<D>(0.2 * i + 0.1 * (row % 2), 0.1 + 0.2 * row);
      bricks.emplace_back(put(world, cube<D>(0.2), place), place);
    }
  }
  const double top = bricks.back().second[1] + 0.1;
  if (pebble > 0) put(world, cube<D>(0.1), at<D>(0.1, top + 0.05), pebble);
  const int load = put(world, box(at<D>(1, 0.4, 0.4)), at<D>(1.1, top + 0.2 + drop), crate);
  run(world, 0.5);
  EXPECT_EQ(world.body(bricks.back().first).mass, 1);
  EXPECT_NEAR(position(world, load)[1], top + 0.2, 2e-3);
  double most = 0;
  for (const auto& [brick, place] : bricks) most = std::max(most, length(position(world, brick) - place));
  return most;
}

TEST_IN_BOTH(Ballast, AWallBearsAnyLoad) {
  for (const double crate : {1e7, 1e10}) EXPECT_LT(damage_to_wall<D>(crate, 0), 2e-3) << crate;
}

TEST(Ballast, AWallStandsWhenAThousandTonnesLandOnIt) { EXPECT_LT(damage_to_wall<2>(1e6, 0.5), 5e-3); }

TEST_IN_BOTH(Ballast, APebbleChangesNothingInABlow) { EXPECT_LT(damage_to_wall<D>(1e3, 0.5, 1e-3), 1e-3); }

TEST_IN_BOTH(Ballast, HeavyBodiesShareTheirMomentumThroughLightOnes) {
  World<D> world = on_earth<D>();
  add_ground(world);
  const Material smooth{0, 0, 0};
  const int striker = put(world, ball<D>(0.1), at<D>(-0.23, 0.1), 1e8, smooth);
  for (int i = 0; i < 100; ++i) put(world, ball<D>(0.1), at<D>(0.2 * i, 0.1), 1, smooth);
  const int struck = put(world, ball<D>(0.1), at<D>(20, 0.1), 3e8, smooth);
  world.set_velocity(striker, join<D>(at<D>(4, 0), {}));
  run(world, 0.05);
  for (const int body : {striker, struck}) EXPECT_NEAR(world.body(body).velocity[0], 1, 0.01);
}

TEST_IN_BOTH(Ballast, SmoothShimsAreNotSqueezedOutUnderAnyLoad) {
  for (const double slab : {1e5, 1e7, 1e9}) {
    World<D> world = on_earth<D>();
    const Material smooth{0, 0, 0};
    for (int i = 0; i < 120; ++i) put(world, box(at<D>(0.2, 0.1, 0.2)), at<D>(0.5 * i, 0.05), 1, smooth);
    put(world, box(at<D>(62, 0.5, 0.2)), at<D>(29.75, 0.35), slab, smooth);
    add_ground(world);
    world.set_velocity(0, join<D>(at<D>(-0.25, 0), {}));
    run(world, 0.25);
    EXPECT_NEAR(world.body(0).velocity[0], -0.25, 2e-3) << slab;
    EXPECT_NEAR(world.body(1).velocity[0], 0, 2e-3) << slab;
  }
}

TEST(Ballast, DoesNotSlowASmoothShimUnderAHeavySlab) {
  World<2> world = on_earth<2>();
  add_ground(world);
  const Material smooth{0, 0, 0};
  for (int i = 0; i < 120; ++i) put(world, box(at<2>(0.2, 0.1)), at<2>(0.5 * i, 0.05), 1, smooth);
  put(world, box(at<2>(62, 0.5)), at<2>(29.75, 0.35), 5e5, smooth);
  tie(world, at<2>(-1, 0.05), 1, {.stiffness = 100, .rest = 0.95});
  run(world, 38 * default_step);
  EXPECT_NEAR(position(world, 1)[0], -0.1, 3e-3);
}

TEST(Ballast, DoesNotGrowWithoutEndInAJam) {
  World<2> world = on_earth<2>();
  leave_to_crowd(world);
  add_ground(world);
  for (int i = 0; i < 60; ++i) put(world, cube<2>(0.2), at<2>(0.2 * i, 0.1));
  put(world, cube<2>(0.05), at<2>(0, 0.225), 1e-5);
  fix(world, cube<2>(1), {at<2>(12.4, 0.5)});
  world.add(NewBody<2>{{shape_of(cube<2>(1), {})}, {at<2>(-0.62, 0.5)}, join<2>(at<2>(1, 0), {}), Mobility::driven});
  for (int step = 0; step < 6; ++step) {
    world.step();
    for (const Contact<2>& contact : world.scene().contacts) ASSERT_LT(length(contact.force), 1e9);
  }
}

}  // namespace
}  // namespace lusine::rigid
