// The commands that help with writing programs.
#include "binary.h"

namespace lusine::testing {
namespace {

TEST_F(Cli, DescribesALibraryNameWithItsUnitsAndComment) {
  const Ended ended = lusine({"reference", "lusine.laws.bond_force"});
  EXPECT_TRUE(
      mentions(ended.out, {"// Hooke's law.\nfloat<N> bond_force(float<m> r, float<N/m> stiffness, float<m> rest);"}));
  EXPECT_FALSE(mentions(ended.out, {"morse"}));
  EXPECT_TRUE(mentions(lusine({"reference", "laws"}).out, {"bond_force", "morse_force"}));
  EXPECT_TRUE(mentions(lusine({"reference", "bond_froce"}).err, {"did you mean `bond_force`"}));
}

TEST_F(Cli, LeavesWhatIsPrivateOutOfTheReference) {
  const std::string page = lusine({"reference", "--markdown"}).out;
  EXPECT_TRUE(mentions(page, {"determinant", "int count;", "} pointer;"}));
  for (const char* hidden : {"private ", "cofactor<", "float signal;", "return "}) {
    EXPECT_EQ(page.find(hidden), std::string::npos) << hidden;
  }
}

TEST_F(Cli, CompletesCommandsOptionsAndSettings) {
  folder.write("a.lus", "host struct { float<m> height = 1 m; float heat = 1; int n = 1; } settings;");
  folder.write("wrong.lus", "host struct {");
  EXPECT_EQ(lusine({"__complete", "ver"}).out, "verify\n");
  EXPECT_EQ(lusine({"__complete", "run", "a.lus", "--prec"}).out, "--precision\n");
  EXPECT_EQ(lusine({"__complete", "run", "--backend", ""}).out, "cpu\ngpu\n");
  EXPECT_EQ(lusine({"__complete", "run", "a.lus", "--set", "'he"}).out, "heat=\nheight=\n");
  EXPECT_EQ(lusine({"__complete", "verify", "kep"}).out, "kepler\n");
  EXPECT_EQ(lusine({"__complete", "run", ""}).out, "");
  const Ended wrong = lusine({"__complete", "run", "wrong.lus", "--set", ""});
  EXPECT_EQ(wrong.out + wrong.err, "");
}

}  // namespace
}  // namespace lusine::testing
