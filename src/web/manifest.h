// All that a page is told, as one JSON object. page/src/manifest.ts gives its shape.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/verify.h"
#include "web/recording.h"
#include "web/subject.h"

namespace lusine::web {

// A trial, built for its proof's page as `verify` ran it.
struct Repeat {
  std::shared_ptr<const ir::Program> program;
  std::string wasm;  // Deflated.
};

struct ProofPage {
  const runtime::Proof* proof = nullptr;
  std::string file;
  std::vector<std::optional<Repeat>> repeats;  // For each trial.
};

struct Manifest {
  std::string title;
  const check::Source* source = nullptr;
  std::shared_ptr<const base::Files> files;  // Where backgrounds are read. Null for the disk.
  const Build* built = nullptr;
  std::string wasm;    // Deflated. Empty if there is none.
  std::string unlive;  // Why there is none, as a sentence, unless a recording was asked for.
  std::optional<Recording> recording;
  std::optional<std::string> revision;  // Only a page that is served has one.
  double speed = 1;
  std::string diagnostics;
  std::map<std::string, std::string> links;  // From the addresses of programs in prose to their pages.
  std::optional<ProofPage> proof;
  std::optional<std::vector<ProofPage>> index;
};

// Sentences on why a page with no plan runs as it does.
std::string why_not_gpu(const Manifest& manifest);

// Throws Refusal if a background picture cannot be read.
std::string manifest_json(const Manifest& manifest);

}  // namespace lusine::web
