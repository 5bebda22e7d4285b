#include "web/export.h"

#include <fmt/format.h>

#include "base/errors.h"
#include "io/files.h"
#include "wasm/wasm.h"
#include "web/html.h"
#include "web/parts.h"

namespace lusine::web {
namespace {

// As a sentence, or nothing.
std::string why_not_live(const ir::Program& program) {
  std::string why = wasm::obstacle(program);
  if (why.empty() && !program.natives.empty() && rigid_module().empty())
    why = "this copy of Lusine has no rigid bodies for pages";
  return why.empty() ? why : fmt::format("WebAssembly cannot run it: {}.", why);
}

std::string summarise(const Manifest& manifest) {
  const Build& built = *manifest.built;
  const std::optional<Recording>& recording = manifest.recording;
  if (!manifest.wasm.empty()) {
    return built.plan.empty() ? "It runs in the reader's browser, as WebAssembly."
                              : "It runs on the reader's GPU, or without WebGPU as WebAssembly.";
  }
  if (!recording) return "It runs on the reader's GPU. It shows too much for a recording, so it needs WebGPU.";
  const std::string steps = fmt::format("a recording of {} step{}", recording->steps, recording->steps == 1 ? "" : "s");
  if (built.plan.empty()) return fmt::format("It plays {}. {}", steps, why_not_gpu(manifest));
  return fmt::format("It runs on the reader's GPU, or without WebGPU plays {}.", steps);
}

}  // namespace

void add_run(Manifest& manifest, const Subject& subject, const Build& built, const RecordingLimits& limits) {
  const std::unique_ptr<runtime::Simulation> simulation = simulate(subject, built);
  simulation->start();
  manifest.unlive = limits.steps ? "" : why_not_live(*built.program);
  if (!limits.steps && manifest.unlive.empty()) {
    manifest.wasm = deflate(wasm::compile(*built.program));
  } else {
    manifest.recording = record(*simulation, limits);
  }
  manifest.built = &built;
}

Export export_page(const Subject& subject, const RecordingLimits& limits) {
  const Build built = build(subject);
  Manifest manifest{
      .title = title_of(subject.source, &built), .source = &subject.source, .files = subject.options.compiler.files};
  add_run(manifest, subject, built, limits);
  const std::optional<Recording>& recording = manifest.recording;
  if (manifest.wasm.empty() && !recording && built.plan.empty()) {
    throw Refusal(fmt::format("the program shows too much to be recorded in {} MB. {} Make it smaller, or use `view`.",
                              limits.bytes / io::megabyte, why_not_gpu(manifest)));
  }
  const bool failed = recording && recording->ending.state != State::stopped;
  return {html(manifest), summarise(manifest), failed ? recording->ending.message : ""};
}

}  // namespace lusine::web
