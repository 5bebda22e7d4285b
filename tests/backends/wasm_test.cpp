// WebAssembly against the CPU, on the project's own programs, on every operation and on faults.
#include <fmt/format.h>

#include "snapshot.h"

namespace lusine::backends {
namespace {

struct Pair {
  ir::Outcome on_cpu;
  ir::Outcome as_wasm;
  Snapshot expected;
  Snapshot found;
  std::size_t shown = 0;  // The values in the CPU's fault.
};

Pair run_both(ir::Program checked, int steps) {
  const auto program = std::make_shared<ir::Program>(ir::optimise(std::move(checked)));
  const auto engine = cpu::make_engine(program, {.threads = 1});
  ir::Outcome outcome = engine->start();
  if (!outcome.fault) outcome = engine->step(steps);
  if (!outcome.fault) outcome.fault = engine->measure().fault;
  const RunInNode module(*program, steps);
  if (outcome.fault)
    return {outcome, module.outcome(), {}, {}, program->faults[at(outcome.fault->fault)].values.size()};
  return {outcome, module.outcome(), look(program->interface, *engine), look(program->interface, module)};
}

Pair run_both(const std::string& text, int steps, ir::Precision precision) {
  return run_both(driver::checked({"program.lus", text}, {.precision = precision}), steps);
}

std::vector<std::string> examples_without_rigid_bodies() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(LUSINE_ROOT "/examples")) {
    if (entry.path().extension() != ".lus") continue;
    if (io::read_file(entry.path(), io::megabyte).find("lusine.rigid") == std::string::npos)
      names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

class Example : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Wasm, Example, testing::ValuesIn(examples_without_rigid_bodies()),
                         [](const auto& example) { return example.param; });

// The two round differently, and a sum that cancels keeps only the rounding of its largest terms.
TEST_P(Example, AgreesWithTheCpu) {
  const std::string path = LUSINE_ROOT "/examples/" + GetParam() + ".lus";
  const check::Options options{.precision = ir::Precision::double_, .files = io::or_disk(nullptr)};
  const Pair pair = run_both(driver::checked({path, io::read_file(path, io::megabyte)}, options), 3);
  ASSERT_FALSE(pair.on_cpu.fault || pair.as_wasm.fault);
  EXPECT_EQ(pair.as_wasm.steps, pair.on_cpu.steps);
  EXPECT_TRUE(
      agree(pair.expected, pair.found, [](const std::string&, double largest) { return 1e-7 * largest + 1e-10; }));
}

// Each formula is worked out for every two of the values, in a kernel and again in uniform code.
std::string program_of(const std::string& type, const std::string& values, const std::string& formula) {
  return fmt::format(R"(
    table<{0}> values = {{ {1} }};
    const n = {3};
    table<float> wide(n * n);
    table<float> narrow(n * n);
    float of({0} a, {0} b) {{ let c = float({2}); return c != c ? -77 : clamp(c, -1e30, 1e30); }}
    void main()
    {{
      for (c : wide) c = of(values[index(c) % n], values[div(index(c), n)]);
      for (i : range(n * n)) narrow[i] = of(values[i % n], values[div(i, n)]);
    }})",
                     type, values, formula, 1 + std::ranges::count(values, ','));
}

void expect_same(const std::string& type, const std::string& values, std::initializer_list<std::string> formulas) {
  for (const auto& [precision, share] : {std::pair(ir::Precision::single, 1e-6), {ir::Precision::double_, 1e-14}}) {
    for (const std::string& formula : formulas) {
      const Pair pair = run_both(program_of(type, values, formula), 1, precision);
      ASSERT_FALSE(pair.on_cpu.fault || pair.as_wasm.fault) << formula;
      for (const auto& [name, expected] : pair.expected) {
        for (std::size_t i = 0; i < expected.size(); ++i) {
          ASSERT_NEAR(pair.found.at(name)[i], expected[i], share * std::abs(expected[i]) + 1e-37)
              << formula << " in " << name << "[" << i << "]";
        }
      }
    }
  }
}

TEST(Wasm, OperationsOnRealsAreTheCpus) {
  expect_same("float", "0, 1, -1, 0.5, -2.5, 3.5, 7.25, -0.001, 3e9, -5e9, 1e20",
              {"a % b",     "a / b",
               "min(a, b)", "max(a / b, b)",
               "floor(a)",  "ceil(a)",
               "round(a)",  "int(a / b)",
               "uint(a)",   "rsqrt(a)",
               "cbrt(a)",   "pow(a, b)",
               "exp(a)",    "log(a)",
               "sin(a)",    "cos(a)",
               "tan(a)",    "asin(a)",
               "acos(a)",   "atan2(a, b)",
               "sinh(a)",   "cosh(a)",
               "tanh(a)",   "erf(a)",
               "atan(a)",   "a < b ? abs(a) : a <= b ? sqrt(b) : -b"});
}

TEST(Wasm, OperationsOnIntegersAreTheCpus) {
  const std::initializer_list<std::string> formulas{"div(a, b) % 1009",
                                                    "(a % b) % 1009",
                                                    "div(a, 8) % 1009",
                                                    "(a * b) % 1009",
                                                    "min(a, b)",
                                                    "max(a, b)",
                                                    "(a << b) % 1009",
                                                    "(a >> b) % 1009",
                                                    "((a >> 3) ^ (b << 2)) % 1009",
                                                    "(~a & (a | b)) % 1009",
                                                    "a < b ? 1 : a <= b ? 2 : 3"};
  expect_same("int", "1, -1, 2, 7, -8, 31, 33, 2147483647, -2147483647 - 1", formulas);
  expect_same("uint", "1, 2, 7, 31, 33, 2147483648, 4294967295", formulas);
}

TEST(Wasm, RaisesTheCpusFaultInTheSameStep) {
  for (const char* const text : {
           "float x = 1; void main() { x *= 1e10; }",
           "table<float> a(7); table<float> b(7); void start() { b[5] = 1; } void main() { for (x : a) x += 1; for (x "
           ": b) x *= 1e10; }",
           "table<float> a(9); table<float> b(4); int n; void main() { n += 1; for (x : a) if (index(x) == 6) x = b[n "
           "+ index(x) - 6]; }",
           "table<int> a(capacity = 10); table<int> b(3); void main() { for (x : in_order(b)) append(a, x); }",
           "int n; void main() { n += 1; require(n < 5, \"too many\"); }",
       }) {
    const Pair pair = run_both(text, 20, ir::Precision::single);
    ASSERT_TRUE(pair.on_cpu.fault && pair.as_wasm.fault) << text;
    EXPECT_EQ(pair.as_wasm.steps, pair.on_cpu.steps) << text;
    EXPECT_EQ(pair.as_wasm.fault->fault, pair.on_cpu.fault->fault) << text;
    for (std::size_t i = 0; i < pair.shown; ++i)
      EXPECT_EQ(pair.as_wasm.fault->values[i], pair.on_cpu.fault->values[i]) << text;
  }
}

TEST(Wasm, StopsWhereTheProgramDoes) {
  const Pair pair = run_both("int n; void main() { n += 1; if (n == 7) lusine.stop(); }", 20, ir::Precision::single);
  EXPECT_EQ(pair.as_wasm.steps, 7);
}

}  // namespace
}  // namespace lusine::backends
