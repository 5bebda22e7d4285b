#include "web/viewer.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <chrono>
#include <cstring>
#include <future>

#include "../support/scratch.h"
#include "base/errors.h"
#include "driver/compile.h"
#include "programs.h"

namespace lusine::web {
namespace {

Response advance(Viewer& viewer, const std::string& run, bool restart, int steps, std::string revision = {}) {
  if (revision.empty()) revision = viewer.answer({"GET", "/revision"}).body;
  const std::string body = fmt::format(R"({{"run":"{}","revision":"{}","restart":{},"steps":{},"settings":{{}}}})", run,
                                       revision, restart, steps);
  return viewer.answer({"POST", "/advance", {}, body});
}

double step_of(const Response& frame) {
  double step = -1;
  if (frame.status == 200) std::memcpy(&step, frame.body.data(), sizeof step);
  return step;
}

TEST(Viewer, GivesEachPageItsOwnRunAndDropsTheOldest) {
  Viewer viewer(subject_of(counting_program), false);
  EXPECT_EQ(step_of(advance(viewer, "a", true, 5)), 5);
  EXPECT_EQ(step_of(advance(viewer, "b", true, 2)), 2);
  EXPECT_EQ(step_of(advance(viewer, "a", false, 1)), 6);
  for (const char* run : {"c", "d", "e"}) advance(viewer, run, true, 0);
  EXPECT_EQ(step_of(advance(viewer, "a", false, 1)), 7);
  EXPECT_EQ(advance(viewer, "b", false, 1).status, 409);
}

TEST(Viewer, RefusesRequestsThatAreBrokenOrForAnotherRevision) {
  Viewer viewer(subject_of(counting_program), false);
  EXPECT_EQ(viewer.answer({"POST", "/advance", {}, "{"}).status, 400);
  EXPECT_EQ(viewer.answer({"POST", "/advance", {}, R"({"run": 1})"}).status, 400);
  EXPECT_EQ(advance(viewer, "a", true, 0, "old").status, 409);
}

TEST(Viewer, TakesOnlySizesFromTheUrl) {
  Subject subject = subject_of(counting_program);
  subject.options.compiler.overrides = {{"count", "4"}};
  Viewer viewer(subject, false);
  const auto page = [&](const Query& query) { return viewer.answer({"GET", "/", query}).body; };
  EXPECT_TRUE(holds(page({{"count", "17"}}), R"("extent":[17,1,1])"));
  EXPECT_TRUE(holds(page({{"count", "many"}}), R"("extent":[4,1,1])"));
  EXPECT_TRUE(holds(viewer.answer({"POST", "/check", {{"count", "many"}}}).body, "many"));
  EXPECT_EQ(page({{"beads.file", "other.csv"}, {"dt", "1"}}), page({}));
}

TEST(Viewer, TakesFromTheUrlOnlyTextsThatTheProgramHolds) {
  Viewer viewer(subject_of(R"(host struct { text side = "left"; } settings; bool right = settings.side == "right";)"),
                false);
  const auto refusal = [&](const std::string& text) {
    return viewer.answer({"POST", "/check", {{"side", text}}, "{}"}).body;
  };
  EXPECT_EQ(refusal("right"), "");
  EXPECT_TRUE(holds(refusal("other.csv"), "is not in the program"));
}

TEST(Viewer, ShowsAProgramsMistakesButRefusesAWrongOverride) {
  Viewer viewer(subject_of("float<m> x = 1 s;"), false);
  EXPECT_TRUE(holds(viewer.answer({"GET", "/"}).body, "test.lus:1:"));
  Subject subject = subject_of(counting_program);
  subject.options.compiler.overrides = {{"nothing", "4"}};
  EXPECT_THROW(Viewer(subject, false), Refusal);
}

TEST(Viewer, WatchesATableThatIsMalformedAtFirst) {
  const testing::Scratch folder;
  folder.write("rows.csv", "x\nmany\n");
  folder.write("rows.lus", R"(struct row { float x; }; input table<row> rows(file = "rows.csv");)");
  Viewer viewer({driver::load_source((folder.path() / "rows.lus").string())}, true);
  EXPECT_TRUE(holds(viewer.diagnostics(), "rows.csv:2"));
  folder.write("rows.csv", "x\n1\n");
  viewer.answer({"GET", "/revision"});
  EXPECT_EQ(viewer.diagnostics(), "");
}

TEST(Viewer, LeavesAnEndlessStartOnceItsFileIsSaved) {
  const testing::Scratch folder;
  folder.write("loop.lus", "float x; void start() { while (x < 2) x = sin(x + 1 rad); }");
  Viewer viewer({driver::load_source((folder.path() / "loop.lus").string())}, true);
  const std::string first = viewer.answer({"GET", "/revision"}).body;
  auto stuck = std::async(std::launch::async, [&] { return advance(viewer, "a", true, 0, first); });
  ASSERT_EQ(stuck.wait_for(std::chrono::seconds(1)), std::future_status::timeout);
  folder.write("loop.lus", "float x; void main() { x += 1; }");
  EXPECT_EQ(step_of(advance(viewer, "b", true, 3)), 3);
  EXPECT_TRUE(holds(stuck.get().body, "loop.lus:1:"));
}

TEST(Server, KnowsItsOwnHostAndOrigin) {
  const std::string own = "http://localhost:8000";
  const std::string neighbour = "http://localhost:8001";
  EXPECT_TRUE(is_own("127.0.0.1:8000", nullptr, 8000));
  EXPECT_TRUE(is_own("localhost:8000", &own, 8000));
  EXPECT_TRUE(is_own("localhost", nullptr, 80));
  EXPECT_FALSE(is_own("localhost:8000", &neighbour, 8000));
  EXPECT_FALSE(is_own("localhost.example:8000", nullptr, 8000));
  EXPECT_FALSE(is_own("", nullptr, 8000));
}

}  // namespace
}  // namespace lusine::web
