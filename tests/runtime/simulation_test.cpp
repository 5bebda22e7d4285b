#include "runtime/simulation.h"

#include <algorithm>

#include "../support/scratch.h"
#include "base/errors.h"
#include "driver/compile.h"
#include "os/memory.h"
#include "runtime/memory.h"
#include "runtime/run.h"
#include "runtime/widgets.h"

namespace lusine::runtime {
namespace {

using testing::mentions;
using testing::thrown;
using Values = std::vector<double>;

Simulation simulate(const std::string& text, const Options& options = {}) {
  return Simulation(check::Source{.path = "case.lus", .text = text}, options);
}

double number(Simulation& simulation, std::string_view name) {
  return simulation.read(simulation.quantity(name)).at(0);
}

constexpr const char* walker = R"(
  host struct { float<cm> stride = 50 cm; int feet = 2; } settings;
  struct foot { vector<float<m>, 2> place; };
  table<foot> feet(rows = settings.feet);
  float<m> walked; float<m> twice;
  void start() { walked = settings.stride; for (f : feet) f.place = 1 m * vector<float, 2>(index(f), 10 + index(f)); }
  void main() { walked += settings.stride; }
  void measure() { twice = 2 * walked; }
  output table<lusine.widget> panels = {
    lusine.series { { quantity = walked, steps = 4, every = 3 } },
    lusine.series { { quantity = twice, steps = 7 } } };)";

TEST(Simulation, StartsAndMeasuresBeforeARead) {
  Simulation simulation = simulate(walker);
  EXPECT_EQ(number(simulation, "twice"), 1);
  EXPECT_EQ(simulation.step(3), 3);
  EXPECT_EQ(number(simulation, "twice"), 4);
}

TEST(Simulation, KeepsAChangedSettingThroughARestart) {
  Simulation simulation = simulate(walker);
  simulation.step(1);
  EXPECT_EQ(simulation.set("stride", "200"), Change::made);
  simulation.step(1);
  EXPECT_EQ(number(simulation, "walked"), 3);
  simulation.restart();
  EXPECT_EQ(simulation.steps(), 0);
  EXPECT_EQ(number(simulation, "walked"), 2);
}

TEST(Simulation, SaysWhenAChangeNeedsCompiling) {
  Simulation simulation = simulate(walker);
  EXPECT_EQ(simulation.set("feet", "2"), Change::made);
  EXPECT_EQ(simulation.set("feet", "4"), Change::structural);
  EXPECT_EQ(number(simulation, "settings.feet"), 2);
}

TEST(Simulation, RefusesASettingThatDoesNotFitAndChangesNothing) {
  Simulation simulation = simulate(walker, {.compiler = {.precision = ir::Precision::single}});
  const auto refusal = [&](const char* name, const char* text) {
    return thrown<Refusal>([&] { simulation.set(name, text); });
  };
  EXPECT_TRUE(mentions(refusal("stride", "1e50 m"), {"single precision", "lusine.options"}));
  EXPECT_TRUE(mentions(refusal("stride", "1e-50 m"), {"single precision"}));
  EXPECT_TRUE(mentions(refusal("stride", "1 kg"), {"settings.stride", "kg"}));
  EXPECT_TRUE(mentions(refusal("stirde", "1 m"), {"did you mean `stride`"}));
  EXPECT_TRUE(mentions(refusal("walked", "1 m"), {"no setting"}));
  EXPECT_EQ(number(simulation, "settings.stride"), 0.5);
}

TEST(Simulation, ReadsAndSetsInSiWhateverTheScales) {
  Simulation simulation = simulate("lusine.options o = { { length = 1024 m } };" + std::string(walker));
  simulation.set("stride", "3 m");
  EXPECT_EQ(number(simulation, "twice"), 6);
  const ir::Field& place = simulation.interface().collections.at(0).fields.at(0);
  EXPECT_EQ(simulation.read(place, 0, 2), (Values{0, 10, 1, 11}));
  EXPECT_EQ(simulation.read(place, 1, 1), (Values{1, 11}));
  EXPECT_THROW(simulation.read(place, 1, 2), Refusal);
}

TEST(Simulation, DeliversEverySampleOnceThoughTheRingsAreSmall) {
  Simulation simulation = simulate(walker);
  std::array<Values, 2> heard;
  simulation.listen([&](std::size_t widget, const Samples& samples) {
    EXPECT_EQ(samples.first, std::ssize(heard.at(widget)));
    for (const double value : samples.values.at("quantity")) heard.at(widget).push_back(value);
  });
  for (const int steps : {1, 40, 2, 57}) simulation.step(steps);
  ASSERT_EQ(heard[0].size(), 34U);
  ASSERT_EQ(heard[1].size(), 101U);
  for (int sample = 0; sample < 34; ++sample) EXPECT_EQ(heard[0][sample], 0.5 + 1.5 * sample);
  for (int sample = 0; sample < 101; ++sample) EXPECT_EQ(heard[1][sample], 1 + sample);
}

TEST(Simulation, GivesTheSamplesThatARingStillHolds) {
  Simulation simulation = simulate(walker);
  simulation.step(16);
  const Samples samples = simulation.samples(simulation.interface().widgets.at(0));
  EXPECT_EQ(samples.first, 2);
  EXPECT_EQ(samples.values.at("quantity"), (Values{3.5, 5, 6.5, 8}));
}

TEST(Simulation, ReportsAFaultAtItsPlaceAndStepUntilItIsRestarted) {
  Simulation simulation = simulate(
      "struct row { int n; }; table<row> rows(rows = 5); int i;\n"
      "void main() { i += 2; rows[i].n = 1; }");
  const auto step = [&] { simulation.step(10); };
  EXPECT_TRUE(mentions(thrown<Failure>(step), {"case.lus:2:", "error:", "6", "in step 3"}));
  EXPECT_EQ(simulation.steps(), 2);
  EXPECT_TRUE(mentions(thrown<Failure>(step), {"in step 3"}));
  simulation.restart();
  EXPECT_EQ(simulation.step(2), 2);
}

TEST(Simulation, NamesTheVariableThatBlewUp) {
  Simulation simulation = simulate("float<m> runaway = 1 m;\nvoid main() { runaway *= 1e100; }");
  EXPECT_TRUE(mentions(thrown<Failure>([&] { simulation.step(10); }), {"`runaway`", "in step 4"}));
}

TEST(Run, EndsAtTheLimitAtAStopOrWhenTold) {
  Simulation simulation = simulate("int n; void main() { n += 1; if (n == 100000) lusine.stop(); }");
  EXPECT_EQ(default_steps(simulation.program()), std::nullopt);
  EXPECT_FALSE(run(simulation, 1234).interrupted);
  EXPECT_EQ(simulation.steps(), 1234);
  EXPECT_TRUE(run(simulation, std::nullopt, [] { return false; }).interrupted);
  EXPECT_EQ(simulation.steps(), 1234);
  run(simulation, std::nullopt);
  EXPECT_EQ(simulation.steps(), 100000);
  EXPECT_EQ(number(simulation, "n"), 100000);
}

TEST(Checks, HoldUpToTheToleranceAndOnlyIfFinite) {
  Simulation simulation = simulate(R"(
    float<m> x = 1.5 m; float huge = 1e300;
    output table<lusine.widget> panels = {
      lusine.check { { label = "edge", measured = x, expected = 1 m, tolerance = 50 cm } },
      lusine.check { { measured = x, expected = 2.1 m, tolerance = 50 cm } },
      lusine.check { { measured = 1, expected = 2, tolerance = huge * huge } },
      lusine.check { { measured = sqrt(-huge), expected = 0, tolerance = 1e30 } } };)");
  const std::vector<Check> checks = read_checks(simulation);
  ASSERT_EQ(checks.size(), 4U);
  EXPECT_TRUE(checks[0].pass);
  EXPECT_EQ(checks[0].tolerance, 0.5);
  EXPECT_FALSE(checks[1].pass);
  EXPECT_EQ(checks[1].label, "x");
  EXPECT_FALSE(checks[2].pass);
  EXPECT_FALSE(checks[3].pass);
}

TEST(Memory, RefusesStateThatIsTooLargeAndNamesTheLargestCollection) {
  const std::string text = R"(
    struct cell { float a; float b; };
    table<cell> few(rows = 1000);
    lattice<cell, 2> many(extent = (20000, 10000), spacing = 1 m, boundary = wall);)";
  const auto program = driver::compile({.path = "case.lus", .text = text}, {});
  EXPECT_NO_THROW(require_room(*program, 4'000'000'000));
  EXPECT_TRUE(mentions(thrown<Refusal>([&] { require_room(*program, 1'000'000'000); }),
                       {"`many`", "20000 × 10000", "3.2 GB", "1 GB"}));
}

// Counts its calls in its argument, and refuses a fourth.
class Tally : public native::Module {
 public:
  void call(const ir::Native& native, ir::State& engine) override {
    if (++calls_ > 3) throw Refusal("too many calls");
    engine.set(native.quantities.at(0).variables.at(0), calls_);
  }

 private:
  int calls_ = 0;
};

TEST(Modules, KeepTheirStateUntilARestartAndAreBlamedAtTheCall) {
  ir::Program program = driver::checked({.path = "case.lus", .text = "int calls;\nvoid main() {}"}, {});
  const ir::Quantity calls = *std::ranges::find(program.interface.quantities, "calls", &ir::Quantity::name);
  program.natives.push_back({.name = "tally.step", .quantities = {calls}, .place = {0, 11, 15}});
  program.step.insert(program.step.begin(), {.op = ir::Op::native, .native = 0});
  const auto shared = std::make_shared<const ir::Program>(std::move(program));

  Simulation without(shared, {});
  EXPECT_TRUE(mentions(thrown<Refusal>([&] { without.step(1); }), {"no native module `tally`"}));

  const auto make = [](const native::Host&) { return std::make_unique<Tally>(); };
  Simulation simulation(shared, {.modules = {{"tally", make}}});
  simulation.step(3);
  EXPECT_EQ(number(simulation, "calls"), 3);
  EXPECT_TRUE(mentions(thrown<Refusal>([&] { simulation.step(1); }), {"case.lus:2:1: error: too many calls"}));
  simulation.restart();
  simulation.step(1);
  EXPECT_EQ(number(simulation, "calls"), 1);
}

}  // namespace
}  // namespace lusine::runtime
