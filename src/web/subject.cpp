#include "web/subject.h"

#include <fmt/format.h>

#include "base/errors.h"
#include "driver/compile.h"
#include "gpu/gpu.h"
#include "runtime/run.h"

namespace lusine::web {
namespace {

Build compile(const Subject& subject, ir::Precision preferred, std::string native = {}) {
  check::Options options = subject.options.compiler;
  options.default_precision = preferred;
  options.record = true;
  options.on_page = subject.watched;
  return {.program = driver::compile(subject.source, options, subject.options.warn), .native = std::move(native)};
}

}  // namespace

Build build(const Subject& subject) {
  Build built;
  try {
    built = compile(subject, ir::Precision::single);
  } catch (const Refusal&) {
    // A program that is wrong for any other reason is refused again.
    return compile(subject, ir::Precision::double_, "Its numbers do not fit the single precision of WebGPU.");
  }
  if (!built.program->natives.empty()) {
    return compile(subject, ir::Precision::double_, "Rigid bodies do not run on a GPU.");
  }
  if (built.program->precision == ir::Precision::double_) {
    built.native = "WebGPU has no double precision.";
    return built;
  }
  try {
    built.plan = gpu::plan_json(*built.program);
  } catch (const Refusal& refusal) {
    built.native = fmt::format("WebGPU cannot run it: {}.", refusal.what());
  }
  return built;
}

Build build_as_run(Subject subject) {
  subject.watched = false;
  const ir::Precision precision = runtime::compiler_options(subject.options).default_precision;
  Build built = compile(subject, precision);
  const std::optional<std::int64_t> steps = runtime::default_steps(*built.program);
  if (!steps || !built.program->takes_steps) return built;
  subject.options.compiler.until = fmt::format("lusine.step >= {}", *steps);
  return compile(subject, precision);
}

std::unique_ptr<runtime::Simulation> simulate(const Subject& subject, const Build& built) {
  runtime::Options options = subject.options;
  options.backend = runtime::Backend::cpu;
  return std::make_unique<runtime::Simulation>(built.program, options);
}

}  // namespace lusine::web
