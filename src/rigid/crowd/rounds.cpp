#include "rigid/crowd/rounds.h"

#include "rigid/scene/pace.h"
#include "rigid/scene/pairings.h"
#include "rigid/support/parallel.h"

namespace lusine::rigid {
namespace {

constexpr std::size_t contact_grain = 256;

// In a round, a gap may close by this many ways of the fastest body: a struck one can leave at twice its speed, and the
// last sweep looks a substep further.
constexpr double ways_in_reach = 2.5;

// A step's contacts, of which each round takes only those that may close in it.
template <int D>
class Rounds {
 public:
  Rounds(Scene<D>& scene, const Plan& plan, const Throng& throng)
      : scene_(&scene), plan_{.edition = passing_edition, .driven = plan.driven}, throng_(throng) {
    const auto is_member = [&](int body) { return std::ranges::binary_search(throng.bodies, body); };
    for (const Tie& tie : plan.ties) {
      if (!is_member(scene.free(tie.first) ? tie.first : tie.second)) continue;
      entries_.push_back({tie, scene.contacts[tie.contact].clearance + travel_at(tie)});
    }
  }

  void advance(Crowd<D>& crowd, double time) {
    choose(time);
    crowd.advance(*scene_, plan_, throng_, time);
    for (const int body : plan_.driven) fly(scene_->bodies[body], scene_->gravity, time);
    for (Entry* const entry : chosen_) entry->impulse += time * scene_->contacts[entry->tie.contact].force;
  }

  void finish(double dt) {
    for (const Entry& entry : entries_) {
      Contact<D>& contact = scene_->contacts[entry.tie.contact];
      contact.force = entry.impulse / dt;
      // A body's travel over the step says nothing about a gap that was measured in the middle of it.
      contact.clearance = 0;
      contact.drift = infinity;
    }
  }

 private:
  struct Entry {
    Tie tie;
    double room = 0;  // Its shapes cannot touch until their bodies have travelled so far between them.
    Vector<D> impulse{};
  };

  double travel_at(const Tie& tie) const {
    return scene_->bodies[tie.first].travel + scene_->bodies[tie.second].travel;
  }

  double reach_in(double time) const {
    double fastest = 0;
    for (const auto* bodies : {&throng_.bodies, &plan_.driven}) {
      for (const int index : *bodies) {
        const Body<D>& body = scene_->bodies[index];
        const Motion<D> gain = time * acceleration(body, body.pose.turn, scene_->gravity);
        fastest = std::max(fastest, body.speed(body.velocity) + body.speed(gain));
      }
    }
    double thrown = 0;
    for (const int joint : throng_.joints) thrown = std::max(thrown, throw_of(*scene_, scene_->joints[joint], time));
    return ways_in_reach * (time * fastest + thrown);
  }

  void choose(double time) {
    const double reach = reach_in(time);
    chosen_.clear();
    contacts_.clear();
    for (Entry& entry : entries_) {
      Contact<D>& contact = scene_->contacts[entry.tie.contact];
      const double within = reach + near_share * contact.size;
      if (entry.room - travel_at(entry.tie) > within) {
        forget_forces(contact);
        continue;
      }
      contact.margin = within;
      chosen_.push_back(&entry);
      contacts_.push_back(&contact);
    }
    for_ranges(contacts_.size(), contact_grain, [&](std::size_t begin, std::size_t end) {
      refresh_all<D>(std::span(contacts_).subspan(begin, end - begin), *scene_);
    });
    std::erase_if(chosen_, [&](Entry* entry) {
      Contact<D>& contact = scene_->contacts[entry->tie.contact];
      entry->room = contact.clearance + travel_at(entry->tie);
      if (contact.count == 0) forget_forces(contact);
      return contact.count == 0;
    });
    plan_.ties.clear();
    for (const Entry* const entry : chosen_) plan_.ties.push_back(entry->tie);
    throng_.contacts = chosen_.size();
  }

  Scene<D>* scene_;
  Plan plan_;
  Throng throng_;
  std::vector<Entry> entries_;
  std::vector<Entry*> chosen_;
  std::vector<Contact<D>*> contacts_;
};

}  // namespace

template <int D>
void advance_in_rounds(Crowd<D>& crowd, Scene<D>& scene, const Plan& plan, const Throng& throng, double dt) {
  if (throng.rounds == 1) return crowd.advance(scene, plan, throng, dt);
  const double share = 1.0 / throng.rounds;
  std::vector<Body<D>> driven;
  driven.reserve(plan.driven.size());
  for (const int body : plan.driven) driven.push_back(scene.bodies[body]);
  std::vector<Motion<D>> reactions(throng.joints.size());
  Rounds<D> rounds(scene, plan, throng);
  for (int round = 0; round < throng.rounds; ++round) {
    rounds.advance(crowd, share * dt);
    for (std::size_t i = 0; i < reactions.size(); ++i) reactions[i] += share * scene.joints[throng.joints[i]].reaction;
  }
  rounds.finish(dt);
  for (std::size_t i = 0; i < reactions.size(); ++i) scene.joints[throng.joints[i]].reaction = reactions[i];
  for (std::size_t i = 0; i < driven.size(); ++i) scene.bodies[plan.driven[i]] = driven[i];
}

template void advance_in_rounds(Crowd<2>&, Scene<2>&, const Plan&, const Throng&, double);
template void advance_in_rounds(Crowd<3>&, Scene<3>&, const Plan&, const Throng&, double);

}  // namespace lusine::rigid
