#include "snapshot.h"

namespace lusine::backends {
namespace {

// Beads that fall through a thick fluid and warm a plate.
const std::string physics = R"(
lattice<cell, 2> plate(extent = (45, 31), spacing = pitch, boundary = wall);
table<bead> beads(rows = 1100);
void start() {
  for (b : beads) b.height = drop * (1 + index(b) % 7);
  for (c : plate) c.temperature = room + 5 K * sin(location(c).x / drop);
}
void main() {
  for (b : beads) {
    let drag = -drag_factor * b.velocity * abs(b.velocity);
    b.velocity += settings.dt * (drag / mass - lusine.constants.g);
    b.height += settings.dt * b.velocity;
    lost += -drag * b.velocity * settings.dt;
  }
  plate.temperature += settings.dt * diffusivity * laplacian(plate.temperature) + lost / capacity;
}
void measure() { speed = sqrt(mean(beads.velocity * beads.velocity)); }
)";

const std::string in_si = R"(
host struct { float<s> dt = 0.006 s; } settings;
const pitch = 0.00254 m; const drop = 0.3048 m; const mass = 0.45359237 kg; const room = 293.15 K;
const drag_factor = 0.5 kg/m; const diffusivity = 0.0001 m2/s; const capacity = 3600 J/K;
struct bead { float<m> height; float<m/s> velocity; };
struct cell { float<K> temperature; };
float<J> lost; float<m/s> speed;
)";

const std::string in_other_units = R"(
host struct { float<ms> dt = 0.0001 min; } settings;
const pitch = 0.1 in; const drop = 1 ft; const mass = 1 lb; const room = 68 degF;
const drag_factor = 5 g/cm; const diffusivity = 1 cm2/s; const capacity = 1 W*h/K;
struct bead { float<in> height; float<km/h> velocity; };
struct cell { float<degC> temperature; };
float<eV> lost; float<mi/day> speed;
)";

const std::string scales = "lusine.options o = { { length = 3 mm, mass = 70 kg, time = 1 min } };\n";

void expect_units_change_nothing(const Choices& choices, double relative) {
  const auto allowed = [&](const std::string&, double largest) { return relative * largest; };
  const Snapshot expected = run(in_si + physics, 40, {.precision = ir::Precision::double_});
  ASSERT_GT(expected.at("lost")[0], 100);
  EXPECT_TRUE(agree(expected, run(in_other_units + physics, 40, choices), allowed));
  EXPECT_TRUE(agree(expected, run(scales + in_other_units + physics, 40, choices), allowed));
}

TEST(Units, RewritingAProgramInOthersChangesNoResult) {
  expect_units_change_nothing({.precision = ir::Precision::double_}, 1e-13);
}

TEST(Units, RewritingAProgramInOthersChangesNoResultOnTheGpu) {
  if (!gpu_problem().empty()) GTEST_SKIP() << gpu_problem();
  expect_units_change_nothing({.gpu = true}, 1e-5);
}

}  // namespace
}  // namespace lusine::backends
