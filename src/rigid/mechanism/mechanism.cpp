#include "rigid/mechanism/mechanism.h"

#include <utility>

#include <bit>

#include "rigid/scene/contact.h"
#include "rigid/scene/pace.h"

namespace lusine::rigid {
namespace {

constexpr int substeps_without = 4;
// The shortest substep is one tick.
constexpr unsigned ticks_in_substep = most_jointed_substeps / least_jointed_substeps;
constexpr int most_impacts = 32;  // In a substep. Later ones are inelastic.
constexpr int most_corrections = 8;
constexpr double unsound_error = 1e5;  // Tolerances. A solve that ends farther off had rows that contradict.

// Friction and a joint can pull against each other with any force, which rounding would set. So a step's first guess
// has only this share of the last one's friction, and what a joint can bear passes to it.
constexpr double kept_friction = 0.5;

// The most overlap that a step undoes, as a share of a size.
constexpr double untangle_share = 0.05;

}  // namespace

template <int D>
Mechanism<D>::Mechanism(Scene<D>& scene, const Island& island, double dt)
    : scene_(&scene),
      dt_(dt),
      nominal_(dt / (island.joints.empty() ? substeps_without : least_jointed_substeps)),
      free_(static_cast<int>(island.bodies.size())),
      solver_(free_, gather(island)),
      ahead_(members_.size()) {
  for (const Body<D>* member : members_) {
    poses_.push_back(member->pose);
    solver_.velocities.push_back(member->velocity);
  }
  for (auto& link : joints_) {
    springs_ = std::max(springs_, substeps_for_spring(scene, *link.item, dt));
    brakes_ |= link.item->drive.brakes();
    link.item->reaction = {};
  }
  for (auto& link : contacts_) {
    link.item->force = {};
    if (joints_.empty()) continue;
    for (auto& grip : link.item->grips) grip.friction = kept_friction * grip.friction;
  }
  linearise();
}

template <int D>
std::vector<std::pair<int, int>> Mechanism<D>::gather(const Island& island) {
  std::vector<std::pair<int, int>> ends;
  for (const int index : island.bodies) members_.push_back(&scene_->bodies[index]);
  const auto link = [&](auto& item, auto& links) {
    links.push_back({&item, member(item.first, island), member(item.second, island)});
    ends.emplace_back(links.back().first, links.back().second);
  };
  for (const int index : island.joints) link(scene_->joints[index], joints_);
  for (const int index : island.contacts) link(scene_->contacts[index], contacts_);
  return ends;
}

template <int D>
int Mechanism<D>::member(int body, const Island& island) {
  if (scene_->free(body))
    return static_cast<int>(std::ranges::lower_bound(island.bodies, body) - island.bodies.begin());
  Body<D>* const wanted = body == no_body ? &world_ : &scene_->bodies[body];
  const auto found = std::find(members_.begin() + free_, members_.end(), wanted);
  if (found != members_.end()) return static_cast<int>(found - members_.begin());
  members_.push_back(wanted);
  return static_cast<int>(members_.size()) - 1;
}

// The error in a speed that a solve may leave: far below what the step changes, and above the rounding of positions.
template <int D>
double Mechanism<D>::tolerance() const {
  // Friction converges only linearly, and the more slowly the more contacts share it.
  const double share = contacts_.empty() ? 1e-10 : contacts_.size() <= 8 ? 1e-8 : 1e-6;
  double scale = 0;
  for (int i = 0; i < std::ssize(members_); ++i) {
    const double size = i < free_ ? body(i).size : 0;
    const double speed = body(i).speed(solver_.velocities[i]) + dt_ * length(scene_->gravity) + size;
    scale = std::max(scale, share * speed + 4e-16 * length(poses_[i].position) / nominal_);
  }
  return scale;
}

// The reciprocal of the mass that a row moves.
template <int D>
double Mechanism<D>::give(const Gauge& gauge) const {
  const Row<D>& row = solver_.rows[gauge.row];
  const auto at = [&](int member, const Motion<D>& push) {
    return member < free_ ? dot(push, solver_.inertias[member].velocity(push)) : 0;
  };
  return at(row.first, row.on_first) + at(row.second, row.on_second);
}

// In a step, to follow the swaying of taut joints, springs and fast turning.
template <int D>
double Mechanism<D>::substeps_needed(const auto& force_of) const {
  std::vector<double> squares(members_.size());
  double rate = springs_;
  for (const auto& link : joints_) {
    const Joint<D>& joint = *link.item;
    Vector<D> force{};
    for (int i = link.row; i < std::ssize(gauges_) && gauges_[i].drive == &joint.drive; ++i) {
      force += force_of(gauges_[i]) * linear(solver_.rows[i].on_second);
    }
    const auto [first, second] = swaying(*scene_, joint, length(force));
    squares[link.first] += first;
    squares[link.second] += second;
  }
  for (int i = 0; i < std::ssize(members_); ++i) {
    rate = std::max({rate, std::sqrt(squares[i]), length(angular(solver_.velocities[i])) / most_turn});
  }
  return rate * dt_;
}

template <int D>
void Mechanism<D>::advance() {
  untangle();
  const auto ticks = static_cast<unsigned>(std::lround(dt_ / nominal_)) * ticks_in_substep;
  for (unsigned done = 0; done < ticks;) {
    // Powers of two, so that the length seldom changes: each change disturbs the energy a little.
    const double needed = std::max(1.0, std::ceil(substeps_needed([](const Gauge& gauge) { return *gauge.force; })));
    const unsigned allowed = needed < ticks ? ticks / static_cast<unsigned>(needed) : 1;
    const unsigned length = std::min(std::bit_floor(allowed), 1U << std::countr_zero(done | ticks_in_substep));
    substep(dt_ * length / ticks);
    done += length;
  }
  finish();
}

template <int D>
void Mechanism<D>::mend() {
  untangle();
  finish();
}

template <int D>
void Mechanism<D>::substep(double time) {
  for (int impact = 0; time > 0; ++impact) {
    resolve_impacts();
    const double part = impact < most_impacts ? time_to_impact(time) : time;
    note_slips();
    unkicked_ = solver_.velocities;
    kick(part);
    if (!first_half(part)) {
      solver_.velocities = unkicked_;
      substep(time / 2);
      return substep(time / 2);
    }
    kick(part);
    second_half(part);
    time -= part;
  }
}

template <int D>
void Mechanism<D>::kick(double time) {
  for (int i = 0; i < free_; ++i) solver_.velocities[i] += (time / 2) * pull(i);
}

// Moves bodies out of overlaps and onto their joints without changing any velocity, so that nothing explodes.
template <int D>
void Mechanism<D>::untangle() {
  const auto slop = [](const Gauge& gauge) { return (gauge.contact ? slop_share : joint_slop_share) * gauge.size; };
  const auto tangled = [&](const Gauge& gauge) {
    if (gauge.role == Role::lock) return std::abs(gauge.value) > slop(gauge);
    return gauge.role == Role::limit && gauge.value < -2 * slop(gauge);
  };
  if (std::ranges::none_of(gauges_, tangled)) return;
  for (Row<D>& row : solver_.rows) row.impulse = row.friction = 0;
  for (const Gauge& gauge : gauges_) {
    allow(gauge, gauge.role == Role::lock || gauge.role == Role::limit);
    const double most = untangle_share * gauge.size + (gauge.contact ? 0 : std::abs(gauge.value) / 4);
    const double kept = gauge.role == Role::limit ? std::clamp(gauge.value, -slop(gauge), 0.0) : 0;
    const double least = gauge.role == Role::lock ? -most : -infinity;
    solver_.rows[gauge.row].target = std::clamp(kept - gauge.value, least, most) / dt_;
  }
  const double accuracy = tolerance();
  const std::vector<Motion<D>> kept = std::exchange(solver_.velocities, std::vector<Motion<D>>(members_.size()));
  solver_.begin();
  solver_.solve(accuracy);
  // Rows that nearly contradict each other can ask for a leap.
  double excess = 1;
  double allowed = 0;
  for (const Gauge& gauge : gauges_)
    allowed = std::max(allowed, solver_.rows[gauge.row].target * solver_.rows[gauge.row].lever);
  for (int i = 0; i < free_; ++i) {
    const Motion<D>& shift = solver_.velocities[i];
    excess = std::max({excess, dt_ * length(angular(shift)) / (2 * most_turn),
                       length(linear(shift)) / (4 * allowed + body(i).size / (4 * dt_))});
  }
  for (int i = 0; i < free_; ++i) {
    const Motion<D> shift = (dt_ / excess) * solver_.velocities[i];
    poses_[i] = {poses_[i].position + linear(shift), rotation(angular(shift)) * poses_[i].turn};
  }
  solver_.velocities = kept;
  for (auto& link : contacts_) link.item->drift = infinity;
  linearise();
}

// Returns false, having changed only the velocities, if the joints' forces turn out to need a shorter time.
template <int D>
bool Mechanism<D>::first_half(double time) {
  for (Gauge& gauge : gauges_) {
    Row<D>& row = solver_.rows[gauge.row];
    allow(gauge, true);
    if (gauge.role == Role::lock) {
      // A very short substep would turn even a tiny correction into a large speed.
      gauge.goal =
          std::abs(gauge.value) > joint_slop_share * gauge.size || time < nominal_ / ticks_in_substep ? gauge.value : 0;
    } else if (gauge.role == Role::limit) {
      gauge.goal = std::min(gauge.value, gauge.timed ? -slop_share * gauge.size : 0);
    } else if (gauge.role == Role::motor) {
      row.high = gauge.drive->effort * time / 2;
      row.low = -row.high;
      row.target = gauge.drive->speed;
    } else {
      const SpringRow<double> spring = spring_row(gauge.drive->stiffness, gauge.drive->damping, gauge.value, time);
      gauge.goal = spring.goal;
      row.compliance = spring.compliance;
    }
  }
  const double accuracy = tolerance() * std::max(1.0, nominal_ / time);
  const auto look_ahead = [&] {
    for (int i = 0; i < std::ssize(members_); ++i) ahead_[i] = coast(body(i), {poses_[i], solver_.velocities[i]}, time);
  };
  guess(time);
  // The first targets are linear: a poor first guess says nothing about how the constraints curve.
  for (const Gauge& gauge : gauges_) {
    if (gauge.role != Role::motor) solver_.rows[gauge.row].target = (gauge.goal - gauge.value) / time;
  }
  double error = solver_.solve(std::max(accuracy, 1e-3 * time * length(scene_->gravity)));
  double last = infinity;
  for (int correction = 0;; ++correction) {
    look_ahead();
    if (correction == most_corrections) break;
    const std::vector<Motion<D>>& before = solver_.velocities;
    retarget(ahead_, time);
    double moved = 0;
    for (int i = 0; i < free_; ++i) ahead_[i].velocity = before[i];
    error = solver_.solve(accuracy);
    for (int i = 0; i < free_; ++i) moved = std::max(moved, body(i).speed(solver_.velocities[i] - ahead_[i].velocity));
    if (moved <= 100 * accuracy || moved > last) correction = most_corrections - 1;
    last = moved;
  }
  const bool sound = error <= unsound_error * accuracy;
  const auto force_of = [&](const Gauge& gauge) {
    return telling_force(2 * solver_.rows[gauge.row].impulse / time, *gauge.force);
  };
  const bool divisible = !joints_.empty() && time > 1.5 * nominal_ / ticks_in_substep;
  if (sound && divisible && substeps_needed(force_of) * time > tolerated_shortfall * dt_) return false;
  remember(time, sound);
  pushed_.clear();
  before_.clear();
  for (const Gauge& gauge : gauges_) {
    const double impulse = solver_.rows[gauge.row].impulse;
    if (gauge.contact) {
      const bool may_rest = !(gauge.contact->bounces || gauge.timed) || gauge.value <= touch_share * gauge.size;
      gauge.contact->grips[gauge.point].held = impulse > 0 && may_rest;
    } else {
      pushed_.push_back(impulse);
      before_.push_back(gauge.value);
    }
  }
  move_to(ahead_, time);
  return true;
}

template <int D>
void Mechanism<D>::move_to(std::span<const Moving<D>> ahead, double time) {
  for (auto& link : contacts_) {
    const auto speed = [&](int member) { return body(member).speed(solver_.velocities[member]); };
    link.item->drift += time * (speed(link.first) + speed(link.second));
  }
  for (int i = 0; i < std::ssize(members_); ++i) {
    poses_[i] = ahead[i].pose;
    solver_.velocities[i] = ahead[i].velocity;
    if (i < free_) members_[i]->turned += ahead[i].turned;
  }
  linearise();
}

template <int D>
void Mechanism<D>::second_half(double time) {
  for (const Gauge& gauge : gauges_) {
    Row<D>& row = solver_.rows[gauge.row];
    if (gauge.contact) {
      const bool held = gauge.contact->grips[gauge.point].held;
      allow(gauge, gauge.value <= (held ? near_share : touch_share) * gauge.size && (held || !strikes(gauge)));
    } else if (gauge.role == Role::spring) {
      const double compliance = settling_compliance(gauge.drive->damping, give(gauge), time);
      row.low = row.high = pushed_[gauge.row];
      if (compliance == infinity) continue;
      allow(gauge, true);
      row.compliance = compliance;
      row.target = (gauge.value - before_[gauge.row]) / time + compliance * pushed_[gauge.row];
    } else if (gauge.role == Role::motor) {
      row.high = gauge.drive->effort * time / 2;
      row.low = -row.high;
      row.target = gauge.drive->speed;
    } else {
      allow(gauge, gauge.role == Role::lock || pushed_[gauge.row] > 0 || gauge.value <= 0);
    }
  }
  const double accuracy = tolerance();
  guess(time);
  remember(time, solver_.solve(accuracy) <= unsound_error * accuracy);
}

template <int D>
void Mechanism<D>::finish() {
  for (int i = 0; i < free_; ++i) arrive(*members_[i], {poses_[i], solver_.velocities[i]});
  // A body's travel over the step says nothing about a gap that was measured in the middle of it.
  for (auto& link : contacts_) link.item->clearance = std::min(link.item->clearance, 0.0);
}

template class Mechanism<2>;
template class Mechanism<3>;

}  // namespace lusine::rigid
