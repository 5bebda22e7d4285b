// Impacts: when they come, and Poisson's law for what they do.
#include "rigid/mechanism/mechanism.h"

namespace lusine::rigid {
namespace {

// A point that closes by more than this share of its size in a substep is followed to its impact even if it is
// inelastic, since the plane that it is held off may not be where it strikes.
constexpr double fast_share = 0.01;

}  // namespace

// Slower than this a contact rests: the bounce would end within a substep.
template <int D>
double Mechanism<D>::resting_speed(const Gauge& gauge) const {
  const Row<D>& row = solver_.rows[gauge.row];
  const auto pressing = [&](int member) { return std::abs(dot(linear(row.on_second), linear(pull(member)))); };
  return nominal_ * std::max(pressing(row.first), pressing(row.second)) + 0.1 * touch_share * gauge.size / dt_;
}

// Whether its blow takes no time. Any other is part of a half substep, through which a motor or a damper would brake.
template <int D>
bool Mechanism<D>::is_sudden(const Gauge& gauge) const {
  if (gauge.contact->bounces) return true;
  return brakes_ && -solver_.rows[gauge.row].rate(solver_.velocities) * nominal_ >= fast_share * gauge.size;
}

template <int D>
bool Mechanism<D>::strikes(const Gauge& gauge) const {
  return gauge.contact && gauge.value <= touch_share * gauge.size && is_sudden(gauge) &&
         solver_.rows[gauge.row].rate(solver_.velocities) < -resting_speed(gauge);
}

// The forecast errs early, for convex shapes, so that a few of them close in on the moment.
template <int D>
double Mechanism<D>::time_to_impact(double most) {
  double time = most;
  for (Gauge& gauge : gauges_) {
    if (!gauge.contact || gauge.value <= touch_share * gauge.size) continue;
    const Row<D>& row = solver_.rows[gauge.row];
    const double closing = -row.rate(solver_.velocities);
    const bool sudden = is_sudden(gauge);
    if (!sudden && closing * most < fast_share * gauge.size) continue;
    const double fall = std::max(0.0, -dot(linear(row.on_second), linear(pull(row.second) - pull(row.first))));
    const double arriving = std::sqrt(closing * closing + 2 * fall * gauge.value);
    if (closing + arriving <= 0 || arriving <= resting_speed(gauge)) continue;
    gauge.timed = sudden;
    time = std::min(time, 2 * gauge.value / (closing + arriving));
  }
  return time;
}

// Impacts are taken in the order that they arise, so a blow passes down a row of touching balls.
template <int D>
void Mechanism<D>::resolve_impacts() {
  const int most_rounds = 16 + 2 * static_cast<int>(contacts_.size());
  std::vector<const Contact<D>*> struck;
  for (int round = 0; round < most_rounds; ++round) {
    struck.clear();
    for (const Gauge& gauge : gauges_) {
      if (strikes(gauge)) struck.push_back(gauge.contact);
    }
    if (struck.empty()) return;
    strike(struck);
    // Contacts that were being passed may now be met.
    linearise();
  }
}

template <int D>
void Mechanism<D>::strike(std::span<const Contact<D>* const> struck) {
  for (const Gauge& gauge : gauges_) {
    const bool touches = gauge.value <= touch_share * gauge.size;
    if (!gauge.contact) {
      allow(gauge, gauge.role == Role::lock || (gauge.role == Role::limit && touches));
      continue;
    }
    const Material& material = gauge.contact->material;
    allow(gauge, touches && (material.restitution == 0 || std::ranges::find(struck, gauge.contact) != struck.end()));
    for (int k = 1; k < D; ++k) solver_.rows[gauge.row + k].friction = material.friction;
    for (Row<D>& row : rolling_rows(gauge)) row.friction = 0;
  }
  bounce();
}

// Compression stops the approach. Expansion then gives back each contact's impulse times its restitution.
template <int D>
void Mechanism<D>::bounce() {
  const double accuracy = tolerance() / 100;
  const double before = kinetic_energy();
  for (Row<D>& row : solver_.rows) row.impulse = 0;
  solver_.begin();
  solver_.solve(accuracy);
  tally();

  const std::vector<Motion<D>> compressed = solver_.velocities;
  for (const Gauge& gauge : gauges_) {
    Row<D>& row = solver_.rows[gauge.row];
    if (gauge.contact) row.low = gauge.contact->material.restitution * row.impulse;
  }
  for (Row<D>& row : solver_.rows) row.impulse = 0;
  solver_.begin();
  solver_.solve(accuracy);

  // With friction, or restitutions that differ, the law can make energy. Only a driven body has any to give.
  const auto still = [](const Motion<D>& velocity) { return squared(velocity) == 0; };
  if (std::all_of(compressed.begin() + free_, compressed.end(), still)) {
    constexpr double kept = 0.95;
    for (int attempt = 0; attempt < 64 && kinetic_energy() > before * (1 + 1e-9); ++attempt) {
      for (int i = 0; i < free_; ++i) solver_.velocities[i] = kept * solver_.velocities[i] + (1 - kept) * compressed[i];
      for (Row<D>& row : solver_.rows) row.impulse *= kept;
    }
  }
  tally();
}

template <int D>
double Mechanism<D>::kinetic_energy() const {
  double sum = 0;
  for (int i = 0; i < free_; ++i)
    sum += dot(solver_.velocities[i], solver_.inertias[i].momentum(solver_.velocities[i]));
  return sum / 2;
}

template double Mechanism<2>::resting_speed(const Gauge&) const;
template double Mechanism<3>::resting_speed(const Gauge&) const;
template bool Mechanism<2>::strikes(const Gauge&) const;
template bool Mechanism<3>::strikes(const Gauge&) const;
template double Mechanism<2>::time_to_impact(double);
template double Mechanism<3>::time_to_impact(double);
template void Mechanism<2>::strike(std::span<const Contact<2>* const>);
template void Mechanism<3>::strike(std::span<const Contact<3>* const>);
template void Mechanism<2>::resolve_impacts();
template void Mechanism<3>::resolve_impacts();

}  // namespace lusine::rigid
