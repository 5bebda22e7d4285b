#include "web/recording.h"

#include <zlib.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "base/errors.h"
#include "runtime/playback.h"
#include "runtime/run.h"

namespace lusine::web {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double playing_seconds = 20;
constexpr double fewest_steps = 100;
constexpr double most_steps = 1e15;
constexpr double most_frames = 2000;
constexpr double trial_seconds = 0.2;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

// A short trial run tells how fast the program goes, and whether it stops early.
void choose_length(Recording& recording, runtime::Simulation& simulation, const RecordingLimits& limits) {
  const double wanted = std::clamp(recording.rate * playing_seconds, fewest_steps, most_steps);
  recording.steps = limits.steps.value_or(std::llround(wanted));
  const Clock::time_point start = Clock::now();
  const Status status = attempt(simulation, [&] {
    runtime::run(simulation, recording.steps, [&] { return seconds_since(start) < trial_seconds; });
  });
  const double affordable = std::ceil(static_cast<double>(simulation.steps()) * limits.seconds / seconds_since(start));
  if (status.state != State::running) {
    recording.steps = std::min(recording.steps, simulation.steps() + 1);
  } else if (!limits.steps && affordable < wanted) {
    recording.steps = std::max<std::int64_t>(std::llround(affordable), 1);
    recording.rate = std::min(recording.rate, affordable / playing_seconds);
  }
  simulation.restart();
}

// The size of the second frame tells how many there is room for. Nothing, if there is no room for two.
std::optional<std::int64_t> choose_stride(runtime::Simulation& simulation, std::int64_t steps, std::size_t bytes) {
  const auto stride_for = [&](double frames) {
    return std::max<std::int64_t>(std::llround(std::ceil(static_cast<double>(steps) / frames)), 1);
  };
  FrameWriter writer(simulation.program(), true);
  const std::size_t first = writer.write(simulation, {}).size();
  if (2 * first > bytes) return std::nullopt;
  const Status status = attempt(simulation, [&] { simulation.step(stride_for(most_frames)); });
  const std::size_t room = (bytes - 2 * first) / writer.write(simulation, status).size();
  simulation.restart();
  return stride_for(std::clamp(static_cast<double>(room), 1.0, most_frames));
}

}  // namespace

std::string deflate(const std::string& bytes) {
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  const auto* const source = reinterpret_cast<const Bytef*>(bytes.data());
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, source, bytes.size()) != Z_OK) {
    throw Failure("there is not enough memory to compress the page");
  }
  packed.resize(size);
  return packed;
}

std::optional<Recording> record(runtime::Simulation& simulation, const RecordingLimits& limits) {
  simulation.start();
  FrameWriter writer(simulation.program(), true);
  Recording recording{.rate = runtime::steps_a_second(simulation), .coarse = writer.coarse()};
  choose_length(recording, simulation, limits);
  const std::optional<std::int64_t> stride = choose_stride(simulation, recording.steps, limits.bytes);
  if (!stride) return std::nullopt;
  recording.stride = *stride;

  const Clock::time_point start = Clock::now();
  std::string frames;
  std::size_t largest = 0;
  for (std::int64_t steps = 0; recording.ending.state == State::running;) {
    recording.ending = attempt(simulation, [&] { simulation.step(steps); });
    steps = std::min(recording.stride, recording.steps - simulation.steps());
    // A run may slow down, or its frames grow, after the trial.
    const bool late = !limits.steps && seconds_since(start) > 2 * limits.seconds;
    if (recording.ending.state == State::running &&
        (steps == 0 || late || frames.size() + 2 * largest > limits.bytes)) {
      recording.ending = {State::stopped, "The recording ends here."};
    }
    const std::string frame = writer.write(simulation, recording.ending);
    // Only the first frame holds what never changes, such as meshes.
    if (!frames.empty()) largest = std::max(largest, frame.size());
    frames += frame;
  }
  recording.steps = simulation.steps();
  recording.frames = deflate(frames);
  return recording;
}

}  // namespace lusine::web
