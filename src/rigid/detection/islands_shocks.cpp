// Blows without restitution that a crowd must solve in full.
//
// With one sweep in each half substep a blow travels as a sound wave, which throws bodies off wherever it is reflected.
// That is lost in a heap that is already astir. Any other blow is a shock: one in a small island, one along a row, one
// on a large lump that is still, and one between a large lump and another that is heavy or not free. A lump is a set of
// bodies that touch and move together.
#include <utility>

#include "rigid/detection/islands.h"
#include "rigid/scene/contact.h"
#include "rigid/scene/joint.h"
#include "rigid/support/sets.h"

namespace lusine::rigid {
namespace {

constexpr int small_contacts = 192;
// Shares of an island's bodies: those of a large lump, and those of a row. A heavy lump weighs as much as so many of
// the large one's.
constexpr double large_share = 1.0 / 8;
constexpr double row_share = 7.0 / 8;
constexpr double heavy_bodies = 8;
// Bodies move together if they part by less than this share of their size in a step.
constexpr double together_share = 5e-3;
// A heap that churns is no solid lump. A shock is at least this many times as fast as the spread of its bodies' speeds.
constexpr double least_spreads = 8;
// A lump is still if that spread is less than this many of its bodies' sizes a second.
constexpr double still_rate = 2e-2;
// To sweep a greater heap for each light body that falls on it would make the end of every pour slow. Such a blow
// is a dent, which only gets more substeps, unless it has the momentum of so many of the heap's bodies at the hard
// speed.
constexpr int most_still_bodies = 1000;
constexpr double most_denting_blow = 32;
// A point that closes no faster than it would fall in this many steps only trembles.
constexpr double tremor_steps = 2;
// Joints make a shock dear, and so does a heap that only one light body strikes. There it must be as fast as a fall of
// this many steps.
constexpr double hard_steps = 6;
// A body has lost a load if its old forces are out of balance by this share of the island's greatest, and would fling
// it so many times as far as anything there moves.
constexpr double flinging_share = 1.0 / 64;
constexpr double flinging_reaches = 8;
// The last sweep looks a substep past the step's end.
constexpr double steps_ahead = 1 + 1.0 / least_crowd_substeps;

// The highest speed at which a point of the contact closes within the step, unless that is a tremor.
template <int D>
double striking_speed(const Scene<D>& scene, const Contact<D>& contact, double dt) {
  if (contact.count == 0) return 0;
  const Body<D>& first = scene.bodies[contact.first];
  const Body<D>& second = scene.bodies[contact.second];
  const Vector<D> normal = normal_at(contact, first.pose, second.pose);
  const double fall = dt * std::abs(dot(normal, scene.gravity));
  double most = 0;
  for (int i = 0; i < contact.count; ++i) {
    const Spot<D> spot = spot_at(contact, i, normal, first.pose, second.pose);
    const double speed = closing_speed(spot, normal, first, second);
    if (spot.gap < (speed + fall) * dt * steps_ahead) most = std::max(most, speed);
  }
  return most > tremor_steps * fall + slop_share * contact.size / dt ? most : 0;
}

// That at which a limit of the joint is reached within the step, or a rope goes taut.
template <int D>
double striking_speed(const Scene<D>& scene, const Joint<D>& joint, double dt) {
  if ((form_of(joint).parts & (JointForm::lower | JointForm::upper)) == 0) return 0;
  const auto velocity = [&](int body) { return body == no_body ? Motion<D>{} : scene.bodies[body].velocity; };
  const auto radius = [&](int body) { return scene.free(body) ? scene.bodies[body].arm + scene.bodies[body].size : 0; };
  const Equations<D> all = equations(joint, scene.pose_of(joint.first), scene.pose_of(joint.second));
  double most = 0;
  for (const Equation<D>& row : std::span(all.list).first(all.count)) {
    const double rate = -dot(row.first, velocity(joint.first)) - dot(row.second, velocity(joint.second));
    if (row.role != Role::limit || row.value >= rate * dt * steps_ahead) continue;
    most = std::max(most, row.angle ? rate * std::max(radius(joint.first), radius(joint.second)) : rate);
  }
  return most;
}

}  // namespace

template <int D>
void Planner<D>::find_shocks() {
  const double fall = dt_ * dt_ * length(scene_->gravity);
  for (Tally& tally : tallies_) {
    const Stature& stature = tally.stature;
    // A reach counts one fall. Only what is small or thin can be shocked by less than a tremor.
    const bool is_heap = tally.contacts > std::max(small_contacts, 5 * stature.bodies / 2);
    const double least = (is_heap ? 1 + tremor_steps : 1) * fall + slop_share * stature.smallest / 2;
    tally.stirred = tally.path == Path::crowd && tally.reach > least;
  }
  if (std::ranges::none_of(tallies_, &Tally::stirred)) return;
  find_lumps();
  const double hard = hard_steps * fall / dt_;
  const auto note = [&](Tally& tally, double speed, int span) {
    tally.shock = {speed + tremor_steps * fall / dt_, span, tally.stature.heaviest / tally.stature.lightest,
                   tally.stature.mass};
  };
  for (const Tie& tie : plan_.ties) {
    Tally& tally = tallies_[connections_.island_of(tie)];
    if (!tally.stirred || tie.bounces) continue;
    const Brief& first = briefs_[tie.first];
    const Brief& second = briefs_[tie.second];
    const Shock least = least_shock(tally, tie, hard);
    if (least.speed == infinity || (tally.shock.span > 0 && least.span <= tally.shock.span)) continue;
    if (length(first.stride - second.stride) + first.swing + second.swing <= least.speed * dt_) continue;
    const double speed = striking_speed(*scene_, scene_->contacts[tie.contact], dt_);
    if (speed <= least.speed) continue;
    if (least.span == 0) tally.denting = std::max(tally.denting, speed);
    if (least.span > 0) note(tally, speed, least.span);
  }
  for (const Tie& tie : joints_) {
    Tally& tally = tallies_[connections_.island_of(tie)];
    if (!tally.stirred || tally.contacts > small_contacts) continue;
    const double speed = striking_speed(*scene_, scene_->joints[tie.contact], dt_);
    if (speed > hard + slop_share * tally.stature.smallest / dt_) note(tally, speed, tally.stature.bodies);
  }
}

// A crowd begins each step with the last one's forces. If a great load has gone since, those would throw it into the
// air. So they are forgotten, and found anew as in a shock.
template <int D>
void Planner<D>::find_releases() {
  const double gravity = length(scene_->gravity);
  const auto least_of = [&](const Tally& tally) { return least_burden * tally.stature.lightest * gravity; };
  const auto has_lost = [&](const Tally& tally) {
    const double now = greatest_force(tally.stature, gravity);
    return tally.pressed - now > std::max(now, least_of(tally));
  };
  const auto may_be_released = [&](const Tally& tally) {
    return tally.path == Path::crowd && (has_lost(tally) || tally.pressed > least_of(tally));
  };
  if (std::ranges::none_of(tallies_, may_be_released)) return;
  std::vector<Vector<D>> forces(briefs_.size());
  const auto act = [&](const Tie& tie, const Vector<D>& force) {
    if (tie.first != no_body) forces[tie.first] -= force;
    if (tie.second != no_body) forces[tie.second] += force;
  };
  for (const Tie& tie : plan_.ties) act(tie, scene_->contacts[tie.contact].force);
  for (const Tie& tie : joints_) act(tie, linear(scene_->joints[tie.contact].reaction));
  std::vector<double> unbalanced(tallies_.size());
  std::vector<bool> flung(tallies_.size());
  for (int index = 0; index < std::ssize(briefs_); ++index) {
    const Body<D>& body = scene_->bodies[index];
    if (!body.free()) continue;
    const int island = connections_.island_of(index);
    const Tally& tally = tallies_[island];
    const double force = length(forces[index] + linear(body.load) + body.mass * scene_->gravity);
    unbalanced[island] += force;
    if (force > flinging_share * tally.pressed &&
        force * dt_ * dt_ > body.mass * std::max(flinging_reaches * tally.reach, body.size))
      flung[island] = true;
  }
  // What has gone may only have been near, or may have been one load of several.
  const auto is_released = [&](int island) {
    const Tally& tally = tallies_[island];
    return may_be_released(tally) && (flung[island] || (has_lost(tally) && unbalanced[island] > least_of(tally)));
  };
  for (const Tie& tie : plan_.ties) {
    if (is_released(connections_.island_of(tie))) forget_forces(scene_->contacts[tie.contact]);
  }
  for (int island = 0; island < std::ssize(tallies_); ++island) {
    Tally& tally = tallies_[island];
    const Stature& stature = tally.stature;
    if (!is_released(island) || tally.shock.span > 0) continue;
    const int span =
        tally.contacts <= small_contacts ? stature.bodies : static_cast<int>(2 * std::sqrt(stature.bodies));
    tally.shock = {tremor_steps * gravity * dt_ + slop_share * stature.smallest / dt_, span,
                   stature.heaviest / stature.lightest, stature.mass};
  }
}

// A heap may be long and low. Its length is taken to be twice the way from its first body to the farthest.
template <int D>
void Planner<D>::lengthen_spans() {
  const auto is_wanted = [](const Tally& tally) { return tally.shock.span > 0 && tally.contacts > small_contacts; };
  if (std::ranges::none_of(tallies_, is_wanted)) return;
  std::vector<const Body<D>*> firsts(tallies_.size());
  for (int index = 0; index < std::ssize(briefs_); ++index) {
    const int island = connections_.island_of(index);
    if (island < 0 || !is_wanted(tallies_[island])) continue;
    const Body<D>& body = scene_->bodies[index];
    if (!firsts[island]) firsts[island] = &body;
    Tally& tally = tallies_[island];
    const double way = length(body.pose.position - firsts[island]->pose.position);
    const double span = std::min(way / tally.stature.sizes, 1.0) * tally.stature.bodies;
    tally.shock.span = std::max(tally.shock.span, static_cast<int>(span));
  }
}

template <int D>
void Planner<D>::find_lumps() {
  // Without branches, which would be poor guesses.
  together_.resize(plan_.ties.size());
  std::size_t count = 0;
  for (const Tie& tie : plan_.ties) {
    const Brief& first = briefs_[tie.first];
    const Brief& second = briefs_[tie.second];
    const double size = smaller(first.size, second.size);
    const double leeway = together_share * size + first.swing + second.swing;
    const bool are_free = (mobilities_[tie.first] == Mobility::free) & (mobilities_[tie.second] == Mobility::free);
    together_[count] = {tie.first, tie.second};
    count += are_free & (squared(first.stride - second.stride) <= leeway * leeway) &
             (scene_->contacts[tie.contact].clearance <= near_share * size);
  }
  lump_roots_.resize(briefs_.size());
  std::iota(lump_roots_.begin(), lump_roots_.end(), 0);
  lumps_.assign(briefs_.size(), {});
  for (const auto& [first, second] : std::span(together_).first(count)) {
    join_in(lump_roots_, first, second);
    ++lumps_[first].links;
  }
  // A root comes before the rest of its lump.
  for (int body = 0; body < std::ssize(briefs_); ++body) {
    const int links = std::exchange(lumps_[body].links, 0);
    Lump& lump = lumps_[lump_roots_[body] = lump_roots_[lump_roots_[body]]];
    const Brief& brief = briefs_[body];
    lump = {lump.mass + brief.mass, lump.bodies + 1, lump.links + links, lump.strides + brief.stride,
            lump.squares + squared(brief.stride)};
  }
}

// The slowest blow at a tie that would be a shock, or with no span a dent.
template <int D>
LUSINE_INLINE Shock Planner<D>::least_shock(const Tally& tally, const Tie& tie, double hard) const {
  const Stature& stature = tally.stature;
  const Lump& first = lumps_[lump_roots_[tie.first]];
  const Lump& second = lumps_[lump_roots_[tie.second]];
  const int bodies = first.bodies + second.bodies;
  // One sweep is exact for a ball that meets one other thing, and rolls freely.
  const bool is_simple = tally.contacts + tally.joints == 1 && tally.leeway == infinity;
  if (is_simple && scene_->contacts[tie.contact].material.rolling == 0) return {};
  if (tally.contacts <= small_contacts) return {tally.joints > 0 ? hard : 0, bodies};
  const bool is_first_greater = first.bodies >= second.bodies;
  const Lump& greater = is_first_greater ? first : second;
  const Lump& lesser = is_first_greater ? second : first;
  if (greater.bodies < large_share * stature.bodies) return {};
  const bool is_thin = greater.links < greater.bodies + greater.bodies / 8;
  if (is_thin && greater.bodies >= row_share * stature.bodies) return {0, bodies};
  if (&first == &second) return {};
  const auto spread = [](const Lump& lump) {
    return std::sqrt(std::max(0.0, lump.squares / lump.bodies - squared(lump.strides / lump.bodies)));
  };
  const bool is_still = spread(greater) < still_rate * dt_ * stature.sizes / stature.bodies;
  const bool is_heavy = lesser.mass * greater.bodies >= heavy_bodies * greater.mass ||
                        mobilities_[is_first_greater ? tie.second : tie.first] != Mobility::free;
  if (!is_still && !is_heavy) return {};
  const double least = least_spreads * std::hypot(spread(first), spread(second)) + slop_share * stature.smallest;
  // The blow must be that of the whole lump.
  const double way = length(first.strides / first.bodies - second.strides / second.bodies);
  const auto strays = [&](const Lump& lump, int body) {
    return length(briefs_[body].stride - lump.strides / lump.bodies) > std::max(least, way / least_spreads) / 4;
  };
  if (strays(first, tie.first) || strays(second, tie.second)) return {};
  const bool only_dents = !is_heavy && greater.bodies > most_still_bodies &&
                          lesser.mass * way * greater.bodies < most_denting_blow * hard * dt_ * greater.mass;
  return {std::max(least / dt_, is_heavy ? 0 : hard), only_dents ? 0 : static_cast<int>(2 * std::sqrt(bodies))};
}

template void Planner<2>::find_releases();
template void Planner<3>::find_releases();
template void Planner<2>::lengthen_spans();
template void Planner<3>::lengthen_spans();
template void Planner<2>::find_shocks();
template void Planner<3>::find_shocks();

}  // namespace lusine::rigid
