// A run, recorded for a page that cannot compute it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "runtime/simulation.h"
#include "web/frames.h"

namespace lusine::web {

struct RecordingLimits {
  std::optional<std::int64_t> steps;  // By default, twenty seconds of playing, or what can be computed in `seconds`.
  double seconds = 20;
  std::size_t bytes = 8'000'000;  // Before compression.
};

struct Recording {
  std::string frames;  // Deflated.
  std::int64_t steps = 0;
  std::int64_t stride = 1;  // Steps from one frame to the next.
  double rate = 0;          // Steps a second.
  bool coarse = false;
  Status ending;
};

// With zlib.
std::string deflate(const std::string& bytes);

// Nothing, if one frame is too large. Throws if the program does not start; a later fault ends the recording.
std::optional<Recording> record(runtime::Simulation& simulation, const RecordingLimits& limits);

}  // namespace lusine::web
