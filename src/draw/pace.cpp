#include "draw/pace.h"

#include <algorithm>
#include <cmath>

#include "draw/encoder.h"

namespace lusine::draw {
namespace {

constexpr double fitted_frames = 10 * frames_a_second;

double fewest_frames(bool chosen) { return chosen ? 1 : 0.5 * frames_a_second; }
double most_frames(bool chosen) { return (chosen ? 600 : 120) * frames_a_second; }

}  // namespace

Pace::Pace(double rate, bool chosen, std::optional<std::int64_t> steps)
    : natural_(std::clamp(rate / frames_a_second, 1e-30, 1e30)), chosen_(chosen), stride_(natural_) {
  if (steps) {
    stride_ = steps_a_frame(*steps);
  } else {
    while (stride_ >= 2) stride_ /= 2;
  }
  stride_ = std::max(stride_, 1.0);
}

double Pace::seconds(std::int64_t steps) const { return static_cast<double>(steps) / natural_ / frames_a_second; }

bool Pace::refits(std::int64_t steps) const {
  const double frames = static_cast<double>(steps) / natural_;
  return steps > 0 && (frames < fewest_frames(chosen_) || frames > most_frames(chosen_));
}

double Pace::steps_a_frame(std::int64_t steps) const {
  // A handful of steps would be dull to watch for long.
  constexpr double slowest = 0.2;
  return refits(steps) ? std::max(static_cast<double>(steps) / fitted_frames, slowest) : natural_;
}

std::int64_t Pace::next(std::int64_t step) {
  const auto now = static_cast<double>(step);
  // Moments closer than the natural pace serve only a run that turns out too short, and once it is too long they thin.
  const double enough = stride_ < natural_ || refits(step) ? 1.5 * fitted_frames : most_frames(chosen_);
  while (now / stride_ > enough) stride_ *= 2;
  if (stride_ < natural_ && now >= natural_ * fewest_frames(chosen_)) stride_ = natural_;
  return std::max<std::int64_t>(step + 1, std::llround((std::floor((now + 0.5) / stride_) + 1) * stride_));
}

std::vector<std::size_t> Pace::frames(const std::vector<std::int64_t>& recorded) const {
  const std::int64_t steps = recorded.back();
  double pace = steps_a_frame(steps);
  // Whole strides, or the motion would stutter.
  if (refits(steps) && (pace > 1 || stride_ > 1)) pace = stride_ * std::max(1.0, std::round(pace / stride_));
  std::vector<std::size_t> frames;
  while (frames.empty() || frames.back() + 1 < recorded.size()) {
    const double step = std::min(std::round(static_cast<double>(frames.size()) * pace), static_cast<double>(steps));
    frames.push_back(std::ranges::upper_bound(recorded, static_cast<std::int64_t>(step)) - recorded.begin() - 1);
  }
  return frames;
}

}  // namespace lusine::draw
