#include "web/export.h"

#include <fmt/format.h>

#include "base/embedded.h"
#include "base/errors.h"
#include "io/files.h"
#include "web/html.h"
#include "web/shown.h"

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

// The proofs' pages, and those of the built-in examples that they link to.
class Site {
 public:
  Site(std::filesystem::path folder, const runtime::Options& options)
      : folder_(std::move(folder)), options_(options), index_(names_.take("index", ".html")) {}

  void write(std::span<const runtime::Proof> proofs) {
    std::vector<ProofPage> pages;
    for (const runtime::Proof& proof : proofs) pages.push_back({&proof, reserve(proof.source.path)});
    for (const ProofPage& page : pages) write_page(page.proof->source, page.file, page);
    while (!examples_.empty()) {
      const std::string path = examples_.back();
      examples_.pop_back();
      write_page({path, std::string(*base::embedded(path)), true}, files_.at(path), std::nullopt);
    }
    io::write_file(folder_ / index_, html({.title = "proofs", .index = pages}));
  }

 private:
  std::string reserve(const std::filesystem::path& path) {
    return files_[path.lexically_normal().string()] = names_.take(path.stem().string(), ".html");
  }

  std::map<std::string, std::string> links(const check::Source& source, const ir::Program& program) {
    std::map<std::string, std::string> found;
    for (const auto& [address, path] : linked_programs(source, program)) {
      if (!files_.contains(path) && path.parent_path() == "examples" && base::embedded(path.string())) {
        reserve(examples_.emplace_back(path));
      }
      if (files_.contains(path)) found[address] = files_.at(path);
    }
    return found;
  }

  // A proof that does not start still gets its page, which says why.
  void write_page(const check::Source& source, const std::string& file, std::optional<ProofPage> proof) {
    const Subject subject{source, options_};
    Manifest manifest{.title = title_of(source, nullptr), .source = &source, .proof = std::move(proof)};
    Build built;
    try {
      built = build(subject);
      manifest.recording = record(*simulate(subject, built), proof_limits);
      manifest.built = &built;
      manifest.links = links(source, *built.program);
    } catch (const std::runtime_error& error) {
      manifest.diagnostics = error.what();
    }
    io::write_file(folder_ / file, html(manifest));
  }

  std::filesystem::path folder_;
  const runtime::Options& options_;
  io::FileNames names_;
  std::string index_;
  std::map<std::string, std::string> files_;  // By the program's path.
  std::vector<std::string> examples_;         // Linked to, and not yet written.
};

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
  Site(folder, options).write(proofs);
}

}  // namespace lusine::web
