// A page as a file, which works from disk and from any static host.
#pragma once

#include <string>

#include "web/manifest.h"

namespace lusine::web {

struct Export {
  std::string html;
  std::string summary;  // Sentences on how the page will run, and on its recording.
  std::string fault;    // The message, if the recorded run failed.
};

// Gives a page the build, and what it plays without WebGPU: WebAssembly, or a recording if `limits` asks for so many
// steps or the program cannot be that. Throws Failure if it does not start.
void add_run(Manifest& manifest, const Subject& subject, const Build& built, const RecordingLimits& limits);

// The trial that has these settings. Nothing if it does not compile, or cannot be WebAssembly.
std::optional<Repeat> repeat_of(Subject subject, const std::string& set);

// Throws Refusal if the program is wrong, and Failure if it does not start.
Export export_page(const Subject& subject, const RecordingLimits& limits = {});

}  // namespace lusine::web
