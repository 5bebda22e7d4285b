#include <cmath>
#include <numbers>
#include <sstream>

#include "binary.h"

namespace lusine::testing {
namespace {

using Numbers = std::vector<double>;

class ChainCommand : public Cli {
 protected:
  Ended chain(std::vector<std::string> words) const {
    words.insert(words.begin(), "chain");
    return lusine(words);
  }

  nlohmann::json answer(std::vector<std::string> words) const {
    words.emplace_back("--json");
    const Ended ended = chain(words);
    EXPECT_EQ(ended.status, 0) << ended.err;
    return ended.json();
  }
};

// Eigen's modes and the library's forces are worked out apart, so each checks the other.
TEST_F(ChainCommand, SwingsAnUnequalChainInItsModeWithEachKindOfEnd) {
  for (const char* ends : {"fixed", "free", "fixed-free", "periodic"}) {
    SCOPED_TRACE(ends);
    const nlohmann::json found =
        answer({"--count", "5", "--mode", "3", "--amplitude", "20 cm", "--ends", ends, "--mass", "[1, 2, 3, 0.5, 4]",
                "--stiffness", "2, 5, 3, ...", "--duration", "7", "--shapes"});
    const double rate = found["frequencies"][2];
    for (std::size_t site = 0; site < 5; ++site) {
      const double start = 0.2 * found["shapes"][2][site].get<double>();
      EXPECT_NEAR(found["positions"][site], start * std::cos(rate * 7), 1e-7);
      EXPECT_NEAR(found["velocities"][site], -rate * start * std::sin(rate * 7), 1e-7);
    }
  }
}

TEST_F(ChainCommand, GivesTheStiffnessMatrixOfARing) {
  const nlohmann::json found =
      answer({"1 0 0", "--ends", "periodic", "--stiffness", "1 2 4", "--matrix", "--duration", "0"});
  EXPECT_EQ(found["stiffness_matrix"], nlohmann::json::parse("[[5, -1, -4], [-1, 3, -2], [-4, -2, 6]]"));
  EXPECT_EQ(found["frequencies"][0], 0);
  EXPECT_EQ(found["positions"].get<Numbers>(), (Numbers{1, 0, 0}));
}

// The period of x'' = -2 x - 2 x³ from x = 1 is 2 K(1/4), with K the complete elliptic integral.
TEST_F(ChainCommand, StiffensASpringByItsQuarticTerm) {
  const nlohmann::json found = answer({"1", "--quartic", "1", "--duration", "1.685750354812596"});
  EXPECT_NEAR(found["positions"][0], -1, 1e-7);
  EXPECT_NEAR(found["velocities"][0], 0, 1e-7);
}

TEST_F(ChainCommand, WritesATableWithoutChangingTheMotion) {
  const nlohmann::json tabled = answer({"1", "--duration", "1.05", "--csv", "x.csv", "--interval", "0.1"});
  EXPECT_EQ(tabled["positions"], answer({"1", "--duration", "1.05"})["positions"]);
  std::istringstream table(folder.read("x.csv"));
  std::string heading;
  std::getline(table, heading);
  EXPECT_EQ(heading, "time [s],x1 [m]");
  Numbers times;
  char comma = 0;
  for (double time = 0, x = 0; table >> time >> comma >> x; times.push_back(time)) {
    EXPECT_NEAR(x, std::cos(std::numbers::sqrt2 * time), 1e-8);
  }
  ASSERT_EQ(times.size(), 12U);
  EXPECT_EQ(times[3], 0.3);
  EXPECT_EQ(times[11], 1.05);
}

TEST_F(ChainCommand, NamesTheStabilityLimitOfALongUnequalRing) {
  // The highest frequency is √(2 k (1/m + 1/M)) = 2.5 rad/s.
  std::vector<std::string> words = {
      "1",          "--count", "2000", "--ends", "periodic", "--mass", "0.5, 0.888888888889, ...",
      "--duration", "10",      "--dt", "0.801"};
  const Ended ended = chain(words);
  EXPECT_EQ(ended.status, 2);
  EXPECT_TRUE(mentions(ended.err, {"dt", "0.8 s"}));
  words.back() = "0.799";
  EXPECT_TRUE(answer(words)["frequencies"].is_null());
}

TEST_F(ChainCommand, ReportsTheEnergyThatEulerGains) {
  // Each step multiplies it by 1 + (ω dt)², and 1.02¹⁰ is 1.219.
  const Ended ended = chain({"1", "--method", "euler", "--dt", "0.1", "--duration", "1"});
  EXPECT_EQ(ended.status, 0);
  EXPECT_TRUE(mentions(ended.out, {"gained 21.9%"}));
}

TEST_F(ChainCommand, StopsWithTheTimeWhenASpringGivesWay) {
  for (const char* method : {"rk45", "verlet"}) {
    const Ended ended = chain({"5 0", "--cubic", "1", "--method", method, "--csv", "x.csv"});
    EXPECT_EQ(ended.status, 3);
    EXPECT_TRUE(mentions(ended.err, {"the time", "springs have given way"}));
    EXPECT_FALSE(std::filesystem::exists(folder / "x.csv"));
  }
}

TEST_F(ChainCommand, RefusesBadInputWithItsCause) {
  folder.write("floor.jpg", "not a picture");
  folder.write("start.txt", "1\n2\n");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"1", "--mass", "0"}, "--mass must be more than zero"},
      {{"1", "--stiffness", "1, -2"}, "--stiffness must be more than zero"},
      {{"1 2 3", "--stiffness", "1 2 3"}, "springs is 4"},
      {{"--mode", "4", "--count", "3"}, "from 1 to 3"},
      {{"1", "--count", "1001", "--matrix"}, "at most 1000"},
      {{"1", "--duration", "1e30"}, "steps"},
      {{"1", "--dt", "1e-14"}, "steps"},
      {{"1", "--plot", "x.png", "--background", "floor.jpg"}, "floor.jpg"},
      {{"--from", "start.txt", "--csv", "start.txt"}, "would replace"},
  };
  for (const auto& [words, cause] : cases) {
    const Ended ended = chain(words);
    EXPECT_EQ(ended.status, 2) << cause;
    EXPECT_TRUE(mentions(ended.err, {cause}));
  }
}

TEST_F(ChainCommand, AsksOnATerminalUntilItHasAList) {
  const int terminal = ::posix_openpt(O_RDWR | O_NOCTTY);
  ASSERT_TRUE(terminal >= 0 && ::grantpt(terminal) == 0 && ::unlockpt(terminal) == 0);
  const int keyboard = ::open(::ptsname(terminal), O_RDWR | O_NOCTTY);
  const std::string typed = "one two\n1 2\n";
  ASSERT_EQ(::write(terminal, typed.data(), typed.size()), std::ssize(typed));
  const Ended ended = wait_for(launch({"chain", "--duration", "0", "--json"}, [&] { ::dup2(keyboard, STDIN_FILENO); }));
  ::close(keyboard);
  ::close(terminal);
  EXPECT_TRUE(mentions(ended.err, {"Starting displacements", "not a number"}));
  EXPECT_EQ(ended.json()["positions"].get<Numbers>(), (Numbers{1, 2}));
}

}  // namespace
}  // namespace lusine::testing
