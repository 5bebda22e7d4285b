#include "web/export.h"

#include <fmt/format.h>

#include "base/errors.h"
#include "io/files.h"
#include "web/html.h"

namespace lusine::web {
namespace {

// A site has many pages, and its trials have already taken their time.
const RecordingLimits proof_limits{.seconds = 3, .bytes = 4'000'000};

std::string summarise(const Build& built, const std::optional<Recording>& recording) {
  if (!recording) return "It runs on the reader's GPU. It shows too much for a recording, so it needs WebGPU.";
  const std::string steps = fmt::format("a recording of {} step{}", recording->steps, recording->steps == 1 ? "" : "s");
  if (built.plan.empty()) return fmt::format("It plays {}. {}", steps, built.native);
  return fmt::format("It runs on the reader's GPU, or without WebGPU plays {}.", steps);
}

// A proof that does not start still gets its page, where its trials say why.
std::string proof_html(const ProofPage& page, const runtime::Options& options) {
  const Subject subject{page.proof->source, options};
  Manifest manifest{.title = page.proof->name, .source = &subject.source, .proof = page};
  Build built;
  try {
    built = build(subject);
    manifest.recording = record(*simulate(subject, built), proof_limits);
    manifest.built = &built;
  } catch (const std::runtime_error& error) {
    manifest.diagnostics = error.what();
  }
  return html(manifest);
}

}  // namespace

Export export_page(const Subject& subject, const RecordingLimits& limits) {
  const Build built = build(subject);
  const Manifest manifest{.title = title_of(subject.source, &built),
                          .source = &subject.source,
                          .built = &built,
                          .recording = record(*simulate(subject, built), limits)};
  const std::optional<Recording>& recording = manifest.recording;
  if (!recording && built.plan.empty()) {
    throw Refusal(fmt::format("the program shows too much to be recorded in {} MB. {} Make it smaller, or use `view`.",
                              limits.bytes / io::megabyte, built.native));
  }
  const bool failed = recording && recording->ending.state != State::stopped;
  return {html(manifest), summarise(built, recording), failed ? recording->ending.message : ""};
}

void write_site(const std::filesystem::path& folder, std::span<const runtime::Proof> proofs,
                const runtime::Options& options) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw Failure(fmt::format("cannot make the folder `{}`: {}", folder.string(), error.message()));
  io::FileNames names;
  const std::string index = names.take("index", ".html");
  std::vector<ProofPage> pages;
  for (const runtime::Proof& proof : proofs) {
    const ProofPage& page = pages.emplace_back(ProofPage{&proof, names.take(proof.name, ".html")});
    io::write_file(folder / page.file, proof_html(page, options));
  }
  io::write_file(folder / index, html({.title = "proofs", .index = pages}));
}

}  // namespace lusine::web
