#include "web/site.h"

#include "base/embedded.h"
#include "web/export.h"
#include "web/html.h"
#include "web/shown.h"

namespace lusine::web {
namespace {

// A site has many pages, and its trials have already taken their time.
const RecordingLimits proof_limits{.seconds = 3, .bytes = 4'000'000};

}  // namespace

Site::Site(std::filesystem::path folder, std::span<const check::Source> sources, runtime::Options options,
           io::Ledger& ledger)
    : folder_(std::move(folder)),
      options_(std::move(options)),
      ledger_(ledger),
      index_(folder_.path() / names_.take("index", ".html")) {
  ledger_.claim(index_);
  lock_.emplace(folder_.lock_path(), folder_.path());
  for (const check::Source& source : sources) proof_files_.push_back(reserve(source.path));
}

void Site::write(std::span<const runtime::Proof> proofs) {
  std::vector<ProofPage> pages;
  for (const runtime::Proof& proof : proofs) {
    pages.push_back({&proof, proof_files_.at(pages.size())});
    for (const runtime::Trial& trial : proof.trials)
      pages.back().repeats.push_back(repeat_of({proof.source, options_}, trial.set));
  }
  for (const ProofPage& page : pages) write_page(page.proof->source, page.file, page);
  while (!examples_.empty()) {
    const std::string path = examples_.back();
    examples_.pop_back();
    write_page({path, std::string(*base::embedded(path)), true}, files_.at(path), std::nullopt);
  }
  ledger_.write(index_, html({.title = "proofs", .index = pages}));
}

std::string Site::reserve(const std::filesystem::path& path) {
  const std::string name = names_.take(path.stem().string(), ".html");
  ledger_.claim(folder_.path() / name);
  return files_[path.lexically_normal().string()] = name;
}

std::map<std::string, std::string> Site::links(const check::Source& source, const ir::Program& program) {
  std::map<std::string, std::string> found;
  for (const auto& [address, path] : linked_programs(source, program)) {
    if (!files_.contains(path) && path.parent_path() == "examples" && base::embedded(path.string())) {
      reserve(path);
      examples_.emplace_back(path);
    }
    if (files_.contains(path)) found[address] = files_.at(path);
  }
  return found;
}

// A proof that does not start still gets its page, which says why.
void Site::write_page(const check::Source& source, const std::string& file, std::optional<ProofPage> proof) {
  const Subject subject{source, options_};
  Manifest manifest{.title = title_of(source, nullptr),
                    .source = &source,
                    .files = options_.compiler.files,
                    .proof = std::move(proof)};
  Build built;
  try {
    built = build(subject);
    add_run(manifest, subject, built, proof_limits);
  } catch (const std::runtime_error& error) {
    manifest.diagnostics = error.what();
  }
  if (manifest.built != nullptr) manifest.links = links(source, *built.program);
  ledger_.write(folder_.path() / file, html(manifest));
}

}  // namespace lusine::web
