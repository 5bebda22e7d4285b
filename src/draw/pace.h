// Which steps of a run its animation shows, decided without knowing how long the run will be.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace lusine::draw {

class Pace {
 public:
  // `rate` is in steps a second. A `chosen` one is kept for shorter and longer animations than a default is. Knowing
  // the run's `steps` saves recording moments that would not be shown.
  Pace(double rate, bool chosen, std::optional<std::int64_t> steps);

  // The next step at which to record a moment.
  std::int64_t next(std::int64_t step);

  // How long so many steps last at the rate.
  double seconds(std::int64_t steps) const;
  // Whether a run of that many steps is too short or too long to watch at the rate, and so is played at another.
  bool refits(std::int64_t steps) const;
  // For each frame, which of the recorded steps it shows. They are in order, from 0 to the run's last.
  std::vector<std::size_t> frames(const std::vector<std::int64_t>& recorded) const;

 private:
  double steps_a_frame(std::int64_t steps) const;

  double natural_;  // Steps a frame.
  bool chosen_;
  double stride_;  // Steps between moments. It only ever doubles, so later moments fall in with earlier ones.
};

}  // namespace lusine::draw
