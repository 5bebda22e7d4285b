#include "web/export.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "base/errors.h"
#include "io/files.h"
#include "native/meshes.h"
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

// Any of the program's texts may come to be a shape's file. One that is no sound mesh is left for the run to refuse.
std::vector<std::string> meshes_of(const ir::Program& program, const base::Files& files) {
  std::map<std::string, std::string> found;
  for (const ir::Native& caller : program.natives) {
    if (std::ranges::count(caller.quantities, "shape.file", &ir::Quantity::name) == 0) continue;
    for (int text = 0; text < std::ssize(program.texts); ++text) {
      const std::string key = native::mesh_key(caller, text);
      if (!io::names_mesh(program.texts[text]) || found.contains(key)) continue;
      try {
        found[key] = key + '\0' + native::pack_mesh(native::find_mesh(program, files, caller, text));
      } catch (const Refusal&) {
        continue;
      }
    }
  }
  const auto meshes = std::views::values(found);
  return {meshes.begin(), meshes.end()};
}

std::string module_of(const Subject& subject, const ir::Program& program) {
  return deflate(wasm::compile(program, meshes_of(program, *io::or_disk(subject.options.compiler.files))));
}

std::string summarise(const Manifest& manifest) {
  const Build& built = *manifest.built;
  const std::optional<Recording>& recording = manifest.recording;
  if (!manifest.wasm.empty()) {
    return built.plan.empty() ? "It runs in the reader's browser, as WebAssembly."
                              : "It runs in the reader's browser, as WebAssembly or, where that serves, on the GPU.";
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
    manifest.wasm = module_of(subject, *built.program);
  } else {
    manifest.recording = record(*simulation, limits);
  }
  manifest.built = &built;
}

std::optional<Repeat> repeat_of(Subject subject, const std::string& set) {
  subject.options.warn = {};
  try {
    std::ranges::move(driver::parse_overrides(set), std::back_inserter(subject.options.compiler.overrides));
    Repeat repeat{build_as_run(subject).program};
    if (!why_not_live(*repeat.program).empty()) return std::nullopt;
    repeat.wasm = module_of(subject, *repeat.program);
    return repeat;
  } catch (const Refusal&) {
    return std::nullopt;
  }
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
