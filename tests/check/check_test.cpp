#include "check/check.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/embedded.h"
#include "ir/verify.h"

namespace lusine::check {
namespace {

ir::Program checked(const std::string& text, const Options& options = {}) { return check({"case.lus", text}, options); }

std::string refusal_of(const std::string& text, const Options& options = {}) {
  try {
    checked(text, options);
  } catch (const Refusal& refusal) {
    return refusal.what();
  }
  return "accepted";
}

const ir::Quantity& quantity(const ir::Program& program, const std::string& name) {
  return *std::ranges::find(program.interface.quantities, name, &ir::Quantity::name);
}

constexpr const char* sized = R"(
  host struct { int side = 4; float<ms> dt = 2 ms; } settings;
  const twice = 2 * settings.dt;
  table<float<s>> times(rows = settings.side * settings.side);
  lattice<float, 2> lamps();
  void main() { times += twice; })";

TEST(Settings, AreStructuralOnlyWhereASizeNeedsThem) {
  const ir::Program program = checked(sized, {.overrides = {{"side", "5"}}});
  EXPECT_TRUE(quantity(program, "settings.side").structural);
  EXPECT_FALSE(quantity(program, "settings.dt").structural);
  EXPECT_EQ(program.interface.collections[0].extent[0], 25);
}

TEST(Settings, ChooseTheExtentThatAProgramLeavesOpen) {
  EXPECT_EQ(checked(sized).interface.collections[1].extent, (ir::Extent{16, 16, 1}));
  EXPECT_EQ(checked(sized, {.overrides = {{"lamps.extent", "64,1"}}}).interface.collections[1].extent,
            (ir::Extent{64, 1, 1}));
  for (const char* wrong : {"64", "1,2,3", "0,4", "a,b", "2.5,1", ""}) {
    EXPECT_NE(refusal_of(sized, {.overrides = {{"lamps.extent", wrong}}}).find("2 whole numbers"), std::string::npos)
        << wrong;
  }
}

TEST(Settings, ThatAreWrongAreRefusedWithTheCause) {
  EXPECT_NE(refusal_of(sized, {.overrides = {{"sid", "1"}}}).find("did you mean `side`"), std::string::npos);
  EXPECT_NE(
      refusal_of(sized, {.overrides = {{"dt", "1e-60"}}, .precision = ir::Precision::single}).find("lusine.options"),
      std::string::npos);
  EXPECT_NE(refusal_of("host struct { int n; } a; host struct { int n; } b;", {.overrides = {{"n", "1"}}})
                .find("`a.n` or `b.n`"),
            std::string::npos);
}

TEST(Until, IsAConditionThatChangesNothing) {
  const std::string program = "int n; bool bump() { n += 1; return true; } void main() {}";
  EXPECT_EQ(refusal_of(program, {.until = "n > 3"}), "accepted");
  EXPECT_NE(refusal_of(program, {.until = "n"}).find("--until:1:1"), std::string::npos);
  EXPECT_NE(refusal_of(program, {.until = "bump()"}).find("not change it"), std::string::npos);
}

TEST(Limits, RefuseAProgramThatExpandsWithoutEnd) {
  std::string doubling = "float x; float f0(float a) { return a * x; }\n";
  std::string deep = "const c0 = 1;\n";
  for (int level = 1; level <= 40; ++level) {
    const std::string below = "f" + std::to_string(level - 1);
    doubling += "float f" + std::to_string(level) + "(float a) { return " + below + "(" + below + "(a)); }\n";
  }
  for (int level = 1; level <= 2000; ++level)
    deep = "const c" + std::to_string(level) + " = c" + std::to_string(level - 1) + ";\n" + deep;
  EXPECT_NE(refusal_of(doubling + "void main() { x = f40(x); }").find("grows past"), std::string::npos);
  EXPECT_NE(refusal_of(deep).find("nest more than"), std::string::npos);
}

TEST(Limits, AllowALongSum) {
  std::string sum = "float x; void main() { x = x";
  for (int term = 0; term < 5000; ++term) sum += " + x";
  EXPECT_EQ(refusal_of(sum + "; }"), "accepted");
}

// Exchanging words gives programs that parse but make no sense.
TEST(Check, RefusesOrMakesSoundCodeOfScrambledPrograms) {
  std::mt19937 random(7);
  const auto is_letter = [](char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
  };
  int accepted = 0;
  for (const char* name : {"examples/bond.lus", "examples/plate.lus", "examples/cluster.lus"}) {
    const std::string text(*base::embedded(name));
    std::vector<std::pair<std::size_t, std::size_t>> words;
    for (std::size_t end = 1; end < text.size(); ++end) {
      if (is_letter(text[end]) && !is_letter(text[end - 1])) words.emplace_back(end, 0);
      if (is_letter(text[end]) && !words.empty()) ++words.back().second;
    }
    for (int trial = 0; trial < 30; ++trial) {
      const auto [to, length] = words[random() % words.size()];
      const auto [from, size] = words[random() % words.size()];
      try {
        EXPECT_EQ(ir::verify(checked(std::string(text).replace(to, length, text, from, size))),
                  std::vector<std::string>{});
        ++accepted;
      } catch (const Refusal& refusal) {
        EXPECT_NE(std::string(refusal.what()).find("error: "), std::string::npos);
      }
    }
  }
  EXPECT_GT(accepted, 0);
}

}  // namespace
}  // namespace lusine::check
