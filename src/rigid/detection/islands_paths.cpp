// Which solver each island goes to.
#include "rigid/detection/islands.h"
#include "rigid/scene/contact.h"

namespace lusine::rigid {
namespace {

// The most contacts that a mechanism has: any island, and a delicate one, which has joints or bounces, lies on a fine
// mesh or is a single column. Mechanisms are slow, so the islands of each kind become mechanisms only if together they
// have few contacts.
constexpr int plain_contacts = 48;
constexpr int delicate_contacts = 192;
constexpr int mechanism_budget = 256;
constexpr int budget_beside_crowd = 32;  // For the plain ones.
constexpr int contacts_in_joint = 3;     // Jointed islands are a kind of their own, and their joints count too.
constexpr double delicate_mass_ratio = 20;
constexpr int contacts_on_mesh = 12;  // For each body. No heap has so many, and most of them bear nothing.

// However many there are, an island with so few contacts and joints is a mechanism if it is mounted on a body that is
// not free, as a lever is, if its masses differ by this ratio, or if it is a top.
constexpr int exacting_contacts = 16;
constexpr double exacting_ratio = 50;

// A crowd's contacts give, and so tilt a little. Under a vast load that squeezes out a body which has less than this
// friction. So its island is a mechanism at any size, if the ratio of masses is so many times the contacts.
constexpr double least_grip = 1e-3;
constexpr double squeezing_ratio = 200;

}  // namespace

template <int D>
void Planner<D>::find_squeezes() {
  const auto is_light = [](const Tally& tally, double mass) {
    return tally.contacts > exacting_contacts && tally.stature.heaviest > squeezing_ratio * tally.contacts * mass;
  };
  if (std::ranges::none_of(tallies_, [&](const Tally& tally) { return is_light(tally, tally.stature.lightest); }))
    return;
  struct Hold {
    double friction = 0;
    int contacts = 0;
    Vector<D> normals{};
  };
  std::vector<Hold> holds(briefs_.size());
  for (const Tie& tie : plan_.ties) {
    const Contact<D>& contact = scene_->contacts[tie.contact];
    if (contact.count == 0) continue;
    const Vector<D> normal = normal_at(contact, scene_->bodies[tie.first].pose, scene_->bodies[tie.second].pose);
    for (const int body : {tie.first, tie.second}) {
      Hold& hold = holds[body];
      hold = {std::max(hold.friction, contact.material.friction), hold.contacts + 1,
              body == tie.first ? hold.normals - normal : hold.normals + normal};
    }
  }
  for (int body = 0; body < std::ssize(briefs_); ++body) {
    const int island = connections_.island_of(body);
    const Hold& hold = holds[body];
    // A ball cannot tilt.
    if (island < 0 || hold.friction >= least_grip || briefs_[body].leeway == infinity) continue;
    const bool is_between = length(hold.normals) < hold.contacts - 1;
    tallies_[island].squeezed |= is_between && is_light(tallies_[island], briefs_[body].mass);
  }
}

template <int D>
void Planner<D>::choose_paths() {
  find_squeezes();
  const auto is_delicate = [](const Tally& tally) {
    const Stature& stature = tally.stature;
    const bool is_column = tally.contacts > plain_contacts / 8 && tally.contacts <= stature.bodies + 2 &&
                           stature.highest - stature.lowest > stature.sizes;
    const bool is_on_mesh = tally.contacts > std::max(plain_contacts, contacts_on_mesh * stature.bodies);
    return tally.joints > 0 || tally.bounces || is_column || is_on_mesh ||
           stature.heaviest > delicate_mass_ratio * stature.lightest;
  };
  const auto kind_of = [&](const Tally& tally) { return tally.joints > 0 ? 2 : is_delicate(tally) ? 1 : 0; };
  const auto is_exacting = [](const Tally& tally) {
    const Stature& stature = tally.stature;
    if (tally.squeezed) return true;
    return tally.contacts <= exacting_contacts && tally.joints <= exacting_contacts &&
           (tally.mounted || (tally.top && stature.bodies == 1) ||
            stature.heaviest > exacting_ratio * stature.lightest);
  };
  std::array<int, 3> wanted{};
  bool crowded = false;
  for (Tally& tally : tallies_) {
    if (!tally.awake && tally.grounded) continue;
    const bool delicate = is_delicate(tally);
    const bool is_small = tally.squeezed || tally.contacts <= (delicate ? delicate_contacts : plain_contacts);
    tally.path = tally.contacts + tally.joints == 0 ? Path::alone : is_small ? Path::mechanism : Path::crowd;
    if (tally.contacts > 0 && !is_exacting(tally))
      wanted[kind_of(tally)] += (is_small ? tally.contacts : 0) + contacts_in_joint * tally.joints;
    crowded |= tally.contacts > mechanism_budget;
  }
  const std::array allowed{crowded ? budget_beside_crowd : mechanism_budget, mechanism_budget, mechanism_budget};
  int count = 0;
  for (Tally& tally : tallies_) {
    if (tally.path != Path::mechanism) continue;
    const int kind = kind_of(tally);
    if (tally.contacts > 0 && wanted[kind] > allowed[kind] && !is_exacting(tally)) {
      tally.path = Path::crowd;
    } else {
      tally.place = count++;
    }
  }
  plan_.mechanisms.assign(count, {});
}

template void Planner<2>::choose_paths();
template void Planner<3>::choose_paths();

}  // namespace lusine::rigid
