// What the islands of a crowd need, and which of them are stepped together.
#include "rigid/detection/islands.h"
#include "rigid/scene/contact.h"

namespace lusine::rigid {
namespace {

// Islands that need more substeps are stepped apart from the rest.
constexpr double most_plain_substeps = 6;
// So many of a tall island's contacts show how it is stacked.
constexpr int tower_samples = 512;

}  // namespace

template <int D>
void Planner<D>::sample_towers() {
  const double gravity = length(scene_->gravity);
  int fewest = std::numeric_limits<int>::max();
  for (Tally& tally : tallies_) {
    tally.tall = tally.path == Path::crowd && tally.grounded &&
                 most_rate_for_tower(tally.stature, gravity) * dt_ > least_crowd_substeps;
    if (tally.tall) fewest = std::min(fewest, tally.contacts);
  }
  // Contacts come in patterns, which a fixed stride could fall in with.
  const std::size_t stride = 1 + fewest / tower_samples;
  for (std::size_t begin = 0; begin + stride <= plan_.ties.size(); begin += stride) {
    const std::size_t index = begin + (begin * 0x9E3779B9U >> 16U) % stride;
    const Tie& tie = plan_.ties[index];
    Tally& tally = tallies_[connections_.island_of(tie)];
    if (tally.tall) tally.stacking.add(*scene_, scene_->contacts[tie.contact], dt_);
  }
}

template <int D>
void Planner<D>::find_blows() {
  const auto is_hard = [&](const Tally& tally, double reach, double leeway) {
    return tally.path == Path::crowd &&
           (reach * reach > leeway || rate_for_blow(tally.stature, reach) > least_crowd_substeps);
  };
  if (std::ranges::none_of(tallies_, [&](const Tally& tally) { return is_hard(tally, 2 * tally.reach, tally.leeway); }))
    return;
  for (const Tie& tie : plan_.ties) {
    Tally& tally = tallies_[connections_.island_of(tie)];
    const double leeway = std::min(briefs_[tie.first].leeway, briefs_[tie.second].leeway);
    if (!is_hard(tally, briefs_[tie.first].own_reach + briefs_[tie.second].own_reach, leeway)) continue;
    const Contact<D>& contact = scene_->contacts[tie.contact];
    const Body<D>& first = scene_->bodies[tie.first];
    const Body<D>& second = scene_->bodies[tie.second];
    if (contact.count == 0) continue;
    const double speed = dot(linear(first.velocity - second.velocity), normal_at(contact, first.pose, second.pose));
    // What is left of its way after the meeting may become turning.
    const double way = speed * dt_ - std::max(contact.clearance, 0.0);
    if (way <= 0) continue;
    tally.whirl = std::max(tally.whirl, way * way / leeway);
    if (!tie.bounces) tally.closing = std::max(tally.closing, speed);
  }
}

template <int D>
void Planner<D>::find_wobbles() {
  if (!has_rims_) return;
  for (const Tie& tie : plan_.ties) {
    Tally& tally = tallies_[connections_.island_of(tie)];
    if (tally.path != Path::crowd) continue;
    tally.whirl = std::max(tally.whirl, whirl_of_wobble(*scene_, scene_->contacts[tie.contact], dt_));
  }
}

// A motor, a spring or a lever can press on a crowd with far more than any weight in it.
template <int D>
void Planner<D>::weigh_joints() {
  const auto is_jointed = [](const Tally& tally) { return tally.path == Path::crowd && tally.joints > 0; };
  if (std::ranges::none_of(tallies_, is_jointed)) return;
  for (const Tie& tie : plan_.ties) {
    Tally& tally = tallies_[connections_.island_of(tie)];
    if (is_jointed(tally)) tally.pressure = std::max(tally.pressure, pressure_on(scene_->contacts[tie.contact]));
  }
  for (const Tie& tie : joints_) {
    Tally& tally = tallies_[connections_.island_of(tie)];
    if (!is_jointed(tally)) continue;
    Stature& stature = tally.stature;
    stature.strain = std::max(stature.strain, strain_of(scene_->joints[tie.contact], tally.pressure, stature.smallest));
  }
}

template <int D>
void Planner<D>::form_crowds() {
  for (Throng& crowd : plan_.crowds) crowd = {std::move(crowd.bodies), std::move(crowd.joints)};
  const double gravity = length(scene_->gravity);
  for (Tally& tally : tallies_) {
    if (tally.path != Path::crowd) continue;
    const Burden burden = burden_of(tally.stature, gravity, tally.reach / (dt_ * dt_));
    double rate =
        std::max({rate_for_pile(tally.stature, std::max(gravity, burden.pull), tally.grounded),
                  rate_for_blow(tally.stature, tally.closing), rate_for_dent(tally.stature, tally.denting, dt_)});
    if (tally.stacking.flat > 0)
      rate = std::max(rate, rate_for_tower(tally.stature, gravity, tally.stacking, tally.contacts, D));
    const int rounds = rounds_for(tally.whirl);
    const bool is_plain = burden.force == 0 && rate * dt_ <= most_plain_substeps;
    tally.place = tally.shock.span > 0 ? 3 : rounds > 1 ? 2 : is_plain ? 0 : 1;
    Throng& crowd = plan_.crowds[tally.place];
    crowd.contacts += tally.contacts;
    crowd.rate = std::max(crowd.rate, rate);
    crowd.burden.force = std::max(crowd.burden.force, burden.force);
    crowd.burden.total = std::max(crowd.burden.total, burden.total);
    crowd.burden.pull = std::max(crowd.burden.pull, burden.pull);
    crowd.burden.lightest = std::min(crowd.burden.lightest, burden.lightest);
    crowd.burden.whole += burden.whole;
    crowd.burden.weight = std::max(crowd.burden.weight, burden.weight);
    crowd.shock = {std::min(crowd.shock.speed, tally.shock.speed), std::max(crowd.shock.span, tally.shock.span),
                   std::max(crowd.shock.ratio, tally.shock.ratio), std::max(crowd.shock.mass, tally.shock.mass)};
    crowd.rounds = std::max(crowd.rounds, rounds);
    crowd.bounces |= tally.bounces;
  }
}

template void Planner<2>::sample_towers();
template void Planner<3>::sample_towers();
template void Planner<2>::find_blows();
template void Planner<3>::find_blows();
template void Planner<2>::find_wobbles();
template void Planner<3>::find_wobbles();
template void Planner<2>::weigh_joints();
template void Planner<3>::weigh_joints();
template void Planner<2>::form_crowds();
template void Planner<3>::form_crowds();

}  // namespace lusine::rigid
