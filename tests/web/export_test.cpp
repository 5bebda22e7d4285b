#include "web/export.h"

#include <gtest/gtest.h>

#include "base/errors.h"
#include "programs.h"
#include "web/shown.h"

namespace lusine::web {
namespace {

constexpr const char* large_plate = R"(
  struct cell { float heat; };
  lattice<cell, 2> plate(extent = (600, 600), spacing = 1 mm, boundary = wall);
  void main() { for (c : plate) c.heat += index(c).x; }
)";

std::optional<Recording> recorded(const std::string& text, const RecordingLimits& limits = {}) {
  const Subject subject = subject_of(text);
  return record(*simulate(subject, build(subject)), limits);
}

TEST(Build, IsInSinglePrecisionWithAPlanUnlessMoreIsNeeded) {
  const Build usual = build(subject_of("float x = 1;"));
  EXPECT_EQ(usual.program->precision, ir::Precision::single);
  EXPECT_FALSE(usual.plan.empty());
  for (const char* text : {"float<kg> x = 1e60 kg;", "lusine.options o = { { precision = lusine.double } };"}) {
    const Build built = build(subject_of(text));
    EXPECT_EQ(built.program->precision, ir::Precision::double_) << text;
    EXPECT_TRUE(built.plan.empty());
    EXPECT_TRUE(holds(built.native, "precision"));
  }
  EXPECT_THROW(build(subject_of("float<m> x = 1 s;")), Refusal);
}

TEST(Recording, LastsTwentySecondsOfPlaying) {
  const Recording recording = recorded(counting_program).value();
  EXPECT_NEAR(recording.rate, 10, 1e-5);
  EXPECT_EQ(recording.steps, 200);
  EXPECT_EQ(recording.stride, 1);
}

TEST(Recording, EndsWhereTheProgramStopsOrFails) {
  const Recording stopped = recorded("int n; void main() { n += 1; if (n == 7) lusine.stop(); }").value();
  EXPECT_EQ(stopped.steps, 7);
  EXPECT_EQ(stopped.ending.state, State::stopped);
  const Recording failed = recorded("float x = 1; void main() { x *= 1e10; }").value();
  EXPECT_EQ(failed.steps, 3);
  EXPECT_EQ(failed.ending.state, State::failed);
}

TEST(Recording, SpreadsTheFramesThatFitOverTheWholeRun) {
  const Recording recording = recorded(large_plate, {.steps = 100, .bytes = 500'000}).value();
  EXPECT_TRUE(recording.coarse);
  EXPECT_EQ(recording.steps, 100);
  EXPECT_EQ(recording.stride, 10);  // A frame of 200 by 200 bytes, and room for twelve.
}

TEST(Recording, IsNotCutShortByLargeColumnsThatNeverChangeOrByEmptyRows) {
  constexpr const char* text = R"(
    struct dot { float<m> position; };
    table<dot> still(rows = 10000);
    table<dot> spare(capacity = 1000000);
    void main() {}
  )";
  EXPECT_EQ(recorded(text, {.steps = 50, .bytes = 100'000}).value().steps, 50);
}

TEST(Export, WithoutRoomForAFrameNeedsWebGpuOrIsRefused) {
  Subject subject = subject_of(large_plate);
  EXPECT_TRUE(holds(export_page(subject, {.steps = 1, .bytes = 1000}).summary, "needs WebGPU"));
  subject.options.compiler.precision = ir::Precision::double_;
  EXPECT_THROW(export_page(subject, {.steps = 1, .bytes = 1000}), Refusal);
}

TEST(Export, HoldsTheFormulaRendererOnlyForFormulas) {
  const auto page = [](const std::string& body) {
    return export_page(subject_of("output table<lusine.widget> w = { lusine.prose { { body = \"" + body + "\" } } };"));
  };
  EXPECT_TRUE(holds(page("$x$").html, "KaTeX"));
  EXPECT_FALSE(holds(page("x").html, "KaTeX"));
}

TEST(Export, HoldsThreeJsOnlyForAScene) {
  EXPECT_TRUE(holds(export_page(subject_of("struct dot { float<m> position; }; table<dot> dots(rows = 1);")).html,
                    "three.js authors"));
  EXPECT_FALSE(holds(export_page(subject_of("float<m> length;")).html, "three.js authors"));
}

TEST(Frames, LeaveOutColumnsThatHaveNotChanged) {
  const Subject subject = subject_of(counting_program);
  const auto simulation = simulate(subject, build(subject));
  FrameWriter writer(simulation->program(), false);
  constexpr std::size_t block = 16 + 3 * sizeof(float);
  const std::size_t first = writer.write(*simulation, {}).size();
  EXPECT_EQ(writer.write(*simulation, {}).size(), first - 2 * block);
  simulation->step(1);
  EXPECT_EQ(writer.write(*simulation, {}).size(), first - block);
}

TEST(Base64, PadsAsTheStandardDoes) {
  EXPECT_EQ(base64(""), "");
  EXPECT_EQ(base64("f"), "Zg==");
  EXPECT_EQ(base64("fo"), "Zm8=");
  EXPECT_EQ(base64("foo\xff\xfe\xfd"), "Zm9v//79");
}

}  // namespace
}  // namespace lusine::web
