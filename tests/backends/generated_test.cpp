#include <cstdlib>

#include "generator.h"
#include "snapshot.h"

namespace lusine::backends {
namespace {

constexpr int generated_steps = 3;

// Nine seeds give each rank with each boundary. LUSINE_SEEDS asks for more.
unsigned seed_count() {
  const char* const asked = std::getenv("LUSINE_SEEDS");
  return asked == nullptr ? 9 : static_cast<unsigned>(std::stoul(asked));
}

double exact_unless_soft(const std::string& name, double) { return name.find("soft") == std::string::npos ? 0 : 2e-5; }

class Generated : public testing::TestWithParam<unsigned> {
 protected:
  Snapshot run_with(const Choices& choices) const { return run(text_, generated_steps, choices); }

  void TearDown() override {
    if (HasFailure()) std::cout << text_;
  }

 private:
  std::string text_ = generate_program(GetParam());
};

INSTANTIATE_TEST_SUITE_P(Seeds, Generated, testing::Range(0U, seed_count()));

TEST_P(Generated, PassesAndThreadsChangeNothing) {
  const Snapshot optimised = run_with({});
  EXPECT_TRUE(agree(run_with({.optimised = false, .precision = ir::Precision::double_}), optimised, exact_unless_soft));
  EXPECT_TRUE(agree(optimised, run_with({.threads = 3}), [](const std::string&, double) { return 0; }));
}

TEST_P(Generated, WebAssemblyAgreesWithTheCpu) {
  const Snapshot expected = run_with({});
  for (const ir::Precision precision : {ir::Precision::single, ir::Precision::double_}) {
    for (const bool optimised : {false, true}) {
      EXPECT_TRUE(
          agree(expected, run_with({.wasm = true, .optimised = optimised, .precision = precision}), exact_unless_soft));
    }
  }
}

TEST_P(Generated, TheGpuAgreesWithTheCpu) {
  if (!gpu_problem().empty()) GTEST_SKIP() << gpu_problem();
  EXPECT_TRUE(agree(run_with({}), run_with({.gpu = true, .optimised = GetParam() % 2 == 0}), exact_unless_soft));
}

}  // namespace
}  // namespace lusine::backends
