// Pages as files, which work from disk and from any static host.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "runtime/verify.h"
#include "web/recording.h"
#include "web/subject.h"

namespace lusine::web {

struct Export {
  std::string html;
  std::string summary;  // Sentences on how the page will run, and on its recording.
  std::string fault;    // The message, if the recorded run failed.
};

// Throws Refusal if the program is wrong, and Failure if it does not start.
Export export_page(const Subject& subject, const RecordingLimits& limits = {});

// Writes index.html, and a page for each proof, into a folder that is made if it is missing. Throws Failure.
void write_site(const std::filesystem::path& folder, std::span<const runtime::Proof> proofs,
                const runtime::Options& options);

}  // namespace lusine::web
