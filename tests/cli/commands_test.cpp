#include "binary.h"

namespace lusine::testing {
namespace {

TEST_F(Cli, ChecksAProgramAndEmitsEachForm) {
  EXPECT_EQ(lusine({"check", "examples/bond.lus"}).status, 0);
  EXPECT_TRUE(mentions(lusine({"check", "examples/bond.lus", "--emit", "ir"}).out, {"body.r"}));
  EXPECT_TRUE(mentions(lusine({"check", "examples/bond.lus", "--emit", "llvm"}).out, {"define "}));
  EXPECT_TRUE(mentions(lusine({"check", "examples/bond.lus", "--emit", "wgsl"}).out, {"@compute"}));
}

TEST_F(Cli, GivesEditorsEveryDiagnosticWithItsPlace) {
  folder.write("a.lus", "float<m> x;\nvoid main() {\n  x = speeed;\n  x = 1 s;\n}");
  const Ended ended = lusine({"check", "a.lus", "--json"});
  EXPECT_EQ(ended.status, 2);
  const nlohmann::json found = ended.json()["diagnostics"];
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0]["file"], "a.lus");
  EXPECT_EQ(found[0]["line"], 3);
  EXPECT_EQ(found[0]["column"], 7);
  EXPECT_EQ(found[0]["end_column"], 13);
  EXPECT_EQ(lusine({"check", "examples/bond.lus", "--json"}).json()["ok"], true);
}

TEST_F(Cli, WarnsOnceWithoutChangingTheStatus) {
  folder.write("a.lus", "int a = 90; void mian() { a = 1; }");
  const Ended ran = lusine({"run", "a.lus", "--json"});
  EXPECT_EQ(ran.status, 0);
  EXPECT_EQ(ran.json()["values"]["a"], 90);
  EXPECT_TRUE(ran.err.starts_with("a.lus:1:18: warning: ")) << ran.err;
  EXPECT_EQ(ran.err.find("warning"), ran.err.rfind("warning"));
  const Ended checked = lusine({"check", "a.lus", "--json"});
  EXPECT_EQ(checked.status, 0);
  EXPECT_EQ(checked.err, "");
  EXPECT_EQ(checked.json()["ok"], true);
  EXPECT_EQ(checked.json()["diagnostics"][0]["severity"], "warning");
}

TEST_F(Cli, CheckRefusesALoopThatIsTooLargeToRun) {
  folder.write("a.lus", R"(table<matrix<float, 40, 40>> t(rows = 2);
                           void main() { for (m : t) m = m * m; })");
  const Ended ended = lusine({"check", "a.lus"});
  EXPECT_EQ(ended.status, 2);
  EXPECT_TRUE(mentions(ended.err, {"a.lus:2:", "100000 operations"}));
}

constexpr const char* leaky_proof = R"(
  host struct { float x = 1; } settings;
  float root;
  void start() { root = sqrt(settings.x); }
  output table<lusine.widget> panels = {
    lusine.check { { label = "root", measured = root, expected = settings.x, tolerance = 0.1 } },
    lusine.trial { { set = "x = 4" } },
    lusine.trial { { set = "x = 0", quick = true } },
    lusine.trial { { set = "x = -1" } } };)";

TEST_F(Cli, VerifiesEachTrialAndFailsOnAMiss) {
  folder.write("leaky.lus", leaky_proof);
  const Ended ended = lusine({"verify", "leaky.lus", "--json"});
  EXPECT_EQ(ended.status, 1);
  const nlohmann::json trials = ended.json()["proofs"][0]["trials"];
  ASSERT_EQ(trials.size(), 3U);
  EXPECT_EQ(trials[0]["set"]["x"], "4");
  EXPECT_EQ(trials[0]["pass"], false);
  EXPECT_EQ(trials[0]["checks"][0]["error"], -2);
  EXPECT_EQ(trials[1]["pass"], true);
  EXPECT_TRUE(mentions(trials[2].at("failure").get<std::string>(), {"root"}));
  EXPECT_TRUE(mentions(lusine({"verify", "leaky.lus"}).out, {"expected", "measured", "2 of 3 trials fail"}));
  EXPECT_EQ(lusine({"verify", "leaky.lus", "--quick"}).status, 0);
}

TEST_F(Cli, DoesNotPassAProofThatChecksNothing) {
  folder.write("empty.lus", "float x;");
  EXPECT_EQ(lusine({"verify", "empty.lus"}).status, 1);
}

TEST_F(Cli, VerifiesABuiltInProofFromAnyFolder) {
  const Ended ended = lusine({"verify", "bond_force"});
  EXPECT_EQ(ended.status, 0) << ended.out << ended.err;
}

TEST_F(Cli, RunsTheExamplesWithTheirChecksHolding) {
  for (const std::string name : {"bond", "chain", "plate", "cluster"}) {
    const Ended ended = lusine({"run", "examples/" + name + ".lus", "--threads", "1"});
    EXPECT_EQ(ended.status, 0) << ended.out << ended.err;
    EXPECT_TRUE(mentions(ended.out, {"checks hold"}));
  }
}

TEST_F(Cli, ReleasesTheBondAfterTenSecondsAndFailsItWithALongStep) {
  const auto length = [&](const char* steps) {
    return lusine({"run", "examples/bond.lus", "--steps", steps, "--json"}).json()["values"].at("body.r").get<double>();
  };
  EXPECT_EQ(length("1007"), length("7"));
  EXPECT_EQ(lusine({"run", "examples/bond.lus", "--set", "dt=0.05 s"}).status, 1);
}

TEST_F(Cli, PlotsASweep) {
  const auto sweep = [&](const char* file) {
    return lusine({"sweep", "examples/bond.lus", "--over", "stiffness=10, 20", "--steps", "5", "--plot", file}).status;
  };
  EXPECT_EQ(sweep("bond.svg"), 0);
  EXPECT_TRUE(mentions(folder.read("bond.svg"), {"<svg"}));
  EXPECT_EQ(sweep("bond.jpg"), 2);
}

TEST_F(Cli, StartsAProgramFromAnExampleButReplacesNothing) {
  EXPECT_TRUE(mentions(lusine({"examples"}).out, {"examples/plate.lus", "hot spot", "proofs/bond_force.lus"}));
  ASSERT_EQ(lusine({"new", "mine", "--from", "plate"}).status, 0);
  EXPECT_EQ(lusine({"check", "mine.lus"}).status, 0);
  EXPECT_EQ(lusine({"new", "mine.lus"}).status, 2);
  EXPECT_TRUE(mentions(folder.read("mine.lus"), {"namespace plate;"}));
}

TEST_F(Cli, GivesItsVersionAndItsHelp) {
  EXPECT_TRUE(lusine({"--version"}).out.starts_with("lusine "));
  const Ended help = lusine({"run", "--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_TRUE(mentions(help.out, {"lusine run FILE [OPTIONS]", "--until", "cpu|gpu"}));
  EXPECT_TRUE(mentions(lusine({"run", "examples/bond.lus", "--steps"}).err, {"--steps needs a value"}));
  EXPECT_TRUE(mentions(lusine({"run", "examples/bond.lus", "--json=3"}).err, {"--json takes no value"}));
  EXPECT_EQ(lusine({"help", "run"}).out, help.out);
  EXPECT_TRUE(mentions(lusine({"converge", "-h"}).out, {"converge FILE --watch NAME"}));
  EXPECT_TRUE(mentions(lusine({"--json", "run", "examples/bond.lus"}).err, {"before its options"}));
}

}  // namespace
}  // namespace lusine::testing
