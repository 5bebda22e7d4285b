#include "fit/trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lusine::fit {
namespace {

// A polynomial goes through so many steps, half of them after the time if there are as many.
constexpr std::size_t nodes = 6;
// A time may be beyond the run by this share of a step.
constexpr double beyond_share = 1e-3;
// A clock has stopped after so many steps that leave it as it was.
constexpr int most_idle_steps = 100'000;

}  // namespace

Tracer::Tracer(runtime::Simulation& simulation, std::vector<Number> numbers)
    : simulation_(simulation),
      numbers_(std::move(numbers)),
      counts_steps_(!simulation.interface().clock.ends),
      width_(1 + simulation.program().derivatives.directions.size()) {
  const ir::Clock& clock = simulation.interface().clock;
  numbers_.insert(numbers_.begin(), numbers_of(counts_steps_ ? *clock.step : *clock.ends)[0]);
}

void Tracer::take_sample() {
  const std::vector<double> held = simulation_.engine().variables();
  Sample sample;
  for (const Number& number : numbers_) {
    const bool is_step = counts_steps_ && sample.empty();
    const double scale = number.format.scale * (is_step ? static_cast<double>(simulation_.steps()) : 1);
    sample.push_back(scale * held[ir::at(number.variable)]);
    for (const ir::Direction& direction : simulation_.program().derivatives.directions) {
      const auto found = direction.tangents.find(number.variable);
      const bool is_carried = found != direction.tangents.end() && !direction.by_differences;
      sample.push_back(is_carried ? scale * held[ir::at(found->second)] / direction.scale : 0);
    }
  }
  if (!window_.empty() && sample[0] < window_.back()[0])
    throw Failure(fmt::format("the program's time goes backwards in step {}", simulation_.steps()));
  if (!window_.empty() && sample[0] == window_.back()[0]) window_.pop_back();
  window_.push_back(std::move(sample));
  if (window_.size() > nodes) window_.pop_front();
}

// Returns false if it has leapt past the time.
bool Tracer::reach(double time) {
  const auto is_round = [&] { return window_.size() == nodes && window_[nodes / 2][0] > time; };
  for (int idle = 0; !is_round() && !simulation_.stopped();) {
    const double now = window_.back()[0];
    const double left = window_.size() < 2 ? 0 : (time - now) / (now - window_[window_.size() - 2][0]);
    const bool leaps = skips_ && left > 2 * nodes;
    const auto room = static_cast<double>(most_steps_ - simulation_.steps());
    if (room <= 0) throw Failure(fmt::format("the run takes more than {} steps", most_steps_));
    simulation_.step(leaps ? static_cast<std::int64_t>(std::min({0.75 * left - nodes, room, 1e9})) : 1);
    if (leaps) window_.clear();
    take_sample();
    if (leaps && (window_[0][0] > time || simulation_.stopped())) return false;
    idle = window_.back()[0] > now ? 0 : idle + 1;
    if (idle == most_idle_steps) break;
  }
  const double slack = beyond_share * (window_.back()[0] - window_[0][0]) / nodes;
  if (time < window_[0][0] - slack)
    throw Refusal(fmt::format("the data begins at {:g} s, but the run only at {:g} s", time, window_[0][0]));
  if (time > window_.back()[0] + slack)
    throw Refusal(fmt::format("the data goes on to {:g} s, but the run ends at {:g} s", time, window_.back()[0]));
  return true;
}

// By Lagrange's formula. If a setting moves a node's time, the curve moves with it, against its slope there.
void Tracer::interpolate(double time, std::vector<double>& out) const {
  const bool drops = rough_ && window_.size() > 2;
  const auto steps = window_.begin() + (drops && time - window_.front()[0] > window_.back()[0] - time ? 1 : 0);
  const int count = static_cast<int>(window_.size()) - (drops ? 1 : 0);
  std::array<double, nodes> products{};
  std::array<double, nodes> weights{};
  for (int i = 0; i < count; ++i) {
    products[i] = weights[i] = 1;
    for (int j = 0; j < count; ++j) {
      if (j == i) continue;
      products[i] *= steps[i][0] - steps[j][0];
      weights[i] *= (time - steps[j][0]) / (steps[i][0] - steps[j][0]);
    }
  }
  for (std::size_t first = width_; first < steps[0].size(); first += width_) {
    const std::size_t begin = out.size();
    out.resize(begin + width_);
    for (int i = 0; i < count; ++i) {
      const Sample& node = steps[i];
      double slope = 0;
      for (int j = 0; j < count; ++j) {
        if (j != i) slope += products[i] / products[j] * (steps[j][first] - node[first]) / (node[0] - steps[j][0]);
      }
      out[begin] += weights[i] * node[first];
      for (std::size_t k = 1; k < width_; ++k) out[begin + k] += weights[i] * (node[first + k] - slope * node[k]);
    }
  }
}

std::vector<double> Tracer::trace(std::span<const double> times) {
  simulation_.restart();
  window_.clear();
  take_sample();
  std::vector<double> all;
  for (const double time : times) {
    if (!reach(time)) {
      skips_ = false;
      return trace(times);
    }
    interpolate(time, all);
  }
  return all;
}

}  // namespace lusine::fit
