// The bodies' flights, and what is handed on to the solvers.
#include "rigid/impacts/impacts.h"

#include <numeric>
#include <utility>

namespace lusine::rigid {
namespace {

// Looks that are due within this share of a step are taken as one, so that the order of bodies decides nothing.
constexpr double same_moment = 1e-9;

// The room that is asked for, over what a body has needed, since its path may change again.
constexpr double spare_reach = 1.5;

}  // namespace

template <int D>
void Impacts<D>::follow(Scene<D>& scene, const Plan& plan, double dt) {
  scene_ = &scene;
  dt_ = dt;
  now_ = 0;
  enlist(plan);
  if (watches_.empty()) return;
  link_up();
  for (int watch = 0; watch < std::ssize(watches_); ++watch) first_look(watch);
  for (const int body : bodies_) slide(body);
  for (const Watch& watch : watches_) {
    for (const int body : {watch.first, watch.second}) {
      if (watch.bounces && !watch.resting && flights_[body].assembly >= 0) bring_to(body, 0);
    }
  }
  run();
  for (const Watch& watch : watches_) {
    if (watch.contact < 0 || (watch.bounces && !watch.resting)) continue;
    flights_[watch.first].solved = flights_[watch.second].solved = true;
    if (scene.free(watch.first) && scene.free(watch.second))
      flights_[watch.first].jostled = flights_[watch.second].jostled = true;
  }
  for (Assembly& assembly : assemblies_) finish(assembly);
}

// A mechanism has its own way with impacts, so it is followed only if it may need no solver at all.
template <int D>
void Impacts<D>::enlist(const Plan& plan) {
  bodies_.clear();
  watches_.clear();
  assemblies_.clear();
  const auto is_free_to_bounce = [&](int index) { return scene_->contacts[index].bounces; };
  for (const Island& island : plan.mechanisms) {
    if (!island.joints.empty() || !std::ranges::all_of(island.contacts, is_free_to_bounce)) continue;
    bodies_.insert(bodies_.end(), island.bodies.begin(), island.bodies.end());
  }
  for (const Throng& crowd : plan.crowds) {
    if (crowd.bounces) bodies_.insert(bodies_.end(), crowd.bodies.begin(), crowd.bodies.end());
  }
  if (bodies_.empty()) return;

  // The last is for `no_body`.
  flights_.assign(scene_->bodies.size() + 1, {});
  beds_.find(*scene_, plan.ties, dt_);
  for (const int body : bodies_) {
    flights_[body] = {.state = {scene_->bodies[body].pose, scene_->bodies[body].velocity}, .followed = true};
    hold(body, beds_.bears(body));
  }
  for (int index = 0; index < std::ssize(plan.ties); ++index) {
    const Tie& tie = plan.ties[index];
    if (!flights_[tie.first].followed && !flights_[tie.second].followed) continue;
    if (beds_.swallows(index)) {
      for (const int body : {tie.first, tie.second}) {
        flights_[body].solved = flights_[body].bound = true;
        flights_[body].jostled = scene_->free(body);
      }
      continue;
    }
    watches_.push_back({.first = tie.first, .second = tie.second, .contact = tie.contact, .bounces = tie.bounces});
  }
  std::vector<int> joints;
  for (int place = 0; place < std::ssize(plan.crowds); ++place) {
    const Throng& crowd = plan.crowds[place];
    if (!crowd.bounces) continue;
    for (const int body : crowd.bodies) flights_[body].crowd = place;
    joints.insert(joints.end(), crowd.joints.begin(), crowd.joints.end());
  }
  if (!joints.empty()) assemble(joints);
}

template <int D>
void Impacts<D>::link_up() {
  starts_.assign(flights_.size() + 1, 0);
  for (const Watch& watch : watches_) {
    for (const int body : {watch.first, watch.second}) {
      ++starts_[body];
      flights_[body].bound |= watch.contact >= 0 && !watch.bounces;
    }
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  links_.resize(starts_.back());
  for (int index = static_cast<int>(watches_.size()); index-- > 0;) {
    for (const int body : {watches_[index].first, watches_[index].second}) links_[--starts_[body]] = index;
  }
}

template <int D>
std::span<const int> Impacts<D>::watches_of(int body) const {
  return std::span(links_).subspan(starts_[body], starts_[body + 1] - starts_[body]);
}

template <int D>
void Impacts<D>::hold(int index, bool held) {
  Flight& flight = flights_[index];
  if (!flight.followed) return;
  const Body<D>& body = scene_->bodies[index];
  flight.held = held;
  flight.drift = {};
  flight.twist = {};
  flight.pull = held ? Vector<D>{} : scene_->gravity + body.inverse_mass * linear(body.load);
}

template <int D>
Moving<D> Impacts<D>::state_at(int index, double time) const {
  const Body<D>& body = scene_->bodies[index];
  const Flight& flight = flights_[index];
  if (!flight.followed) return coast(body, {body.pose, body.velocity}, time);
  const double span = time - flight.time;
  if (span == 0) return flight.state;
  const bool flies = !flight.held && flight.assembly < 0;
  const auto kick = [&](Moving<D> state) {
    state.velocity += (span / 2) * (flies ? acceleration(body, state.pose.turn, scene_->gravity)
                                          : join<D>(flight.pull, flight.twist));
    return state;
  };
  return kick(coast(body, kick(flight.state), span));
}

// Its path may then change, so an assembly is given a new leg.
template <int D>
void Impacts<D>::bring_to(int index, double time) {
  const Flight& flight = flights_[index];
  if (flight.assembly < 0) return move_to(index, state_at(index, time), time);
  Assembly& assembly = assemblies_[flight.assembly];
  if (!std::exchange(assembly.waiting, true)) waiting_.push_back(flight.assembly);
  if (time != assembly.time || assembly.due < infinity) bring_to(assembly, time);
}

template <int D>
void Impacts<D>::move_to(int index, const Moving<D>& state, double time) {
  const Body<D>& body = scene_->bodies[index];
  Flight& flight = flights_[index];
  if (time == flight.time) return;
  flight.state = state;
  flight.turned += length(angular(state.velocity)) * (time - std::exchange(flight.time, time));
  const double away = length(state.pose.position - body.pose.position) + body.arm * std::min(flight.turned, 2.0);
  flight.excursion = std::max(flight.excursion, away);
}

template <int D>
void Impacts<D>::run() {
  for (;;) {
    for (const int index : waiting_) {
      assemblies_[index].waiting = false;
      begin_leg(assemblies_[index]);
    }
    waiting_.clear();
    if (alarms_.empty()) return;
    now_ = alarms_.top().due;
    striking_.clear();
    while (!alarms_.empty() && alarms_.top().due <= now_ + same_moment * dt_) {
      const auto [due, watch] = alarms_.top();
      alarms_.pop();
      const Watch& one = watches_[watch];
      if (due != one.due) continue;
      if (one.contact >= 0) {
        look(watch);
      } else {
        bring_to(flights_[one.first].assembly >= 0 ? one.first : one.second, now_);
      }
    }
    // A blow may find more that strike, and takes them with it.
    for (std::size_t next = 0; next < striking_.size(); ++next) {  // NOLINT(modernize-loop-convert)
      if (watches_[striking_[next]].striking) strike(striking_[next]);
    }
  }
}

template <int D>
bool Impacts<D>::overreached(std::span<const Move<D>> moves, std::vector<double>& reaches) const {
  bool any = false;
  for (const int index : bodies_) {
    const Flight& flight = flights_[index];
    if (!flight.struck) continue;
    const Body<D>& body = scene_->bodies[index];
    const double turned = flight.turned + length(angular(flight.state.velocity)) * (dt_ - flight.time);
    const double last =
        length(state_at(index, dt_).pose.position - body.pose.position) + body.arm * std::min(turned, 2.0);
    const double needed = std::max(flight.excursion, last);
    if (needed <= moves[index].reach + near_share * body.size / 2) continue;
    if (!std::exchange(any, true)) reaches.assign(moves.size(), 0);
    reaches[index] = spare_reach * needed;
  }
  return any;
}

template <int D>
bool Impacts<D>::is_done(const Island& island) const {
  return std::ranges::all_of(island.bodies,
                             [&](int body) { return flights_[body].followed && !flights_[body].solved; });
}

// A crowd brakes what would meet within a substep of the step's end, and would so rob the next step of its bounce.
template <int D>
bool Impacts<D>::is_about_to_strike(const Watch& watch) const {
  const Contact<D>& contact = scene_->contacts[watch.contact];
  if (contact.count == 0) return false;
  const Sight sight = sight_of(contact, state_at(watch.first, dt_), state_at(watch.second, dt_), infinity);
  return -sight.rate > resting_speed(watch, sight.normal) && sight.gap < -sight.rate * dt_ / 2;
}

template <int D>
void Impacts<D>::hand_over(Plan& plan) {
  if (watches_.empty()) return;
  for (const Island& island : plan.mechanisms) {
    if (is_done(island)) continue;
    for (const int body : island.bodies) flights_[body] = {};
  }
  std::erase_if(plan.mechanisms, [&](const Island& island) { return is_done(island); });
  for (Assembly& assembly : assemblies_) land(assembly, plan);
  std::erase_if(watches_, [&](const Watch& watch) {
    return !flights_[watch.first].followed && !flights_[watch.second].followed;
  });

  // A solver would take the path of a body that was set back for the way that it came.
  const auto keeps_its_contacts = [&](int body) {
    return !flights_[body].followed || (flights_[body].solved && !flights_[body].struck);
  };
  for (const Watch& watch : watches_) {
    if (watch.resting || !watch.bounces) continue;
    // Nor may it brake those that have been seen to miss each other.
    const bool is_unsure = flights_[watch.first].jostled || flights_[watch.second].jostled;
    if (is_unsure && keeps_its_contacts(watch.first) && keeps_its_contacts(watch.second) && !is_about_to_strike(watch))
      continue;
    const int crowd = std::max(flights_[watch.first].crowd, flights_[watch.second].crowd);
    if (crowd >= 0) --plan.crowds[crowd].contacts;
    std::ranges::lower_bound(plan.ties, watch.contact, {}, &Tie::contact)->first = no_body;
    Contact<D>& contact = scene_->contacts[watch.contact];
    contact.force = contact.friction = {};
    contact.pressures = {};
    contact.grips = {};
  }
  if (std::erase_if(plan.ties, [](const Tie& tie) { return tie.first == no_body; }) > 0) ++plan.edition;
  const auto has_left = [&](int body) { return body != no_body && flights_[body].followed && !flights_[body].solved; };
  for (Throng& crowd : plan.crowds) {
    std::erase_if(crowd.bodies, has_left);
    std::erase_if(crowd.joints, [&](int index) {
      return has_left(scene_->joints[index].first) || has_left(scene_->joints[index].second);
    });
  }
  for (const int body : bodies_) {
    const Flight& flight = flights_[body];
    if (!flight.followed) continue;
    if (flight.struck) land(body);
    if (!flight.struck && !flight.solved && flight.assembly < 0) plan.alone.push_back(body);
  }
}

template <int D>
void Impacts<D>::land(int index) {
  const Flight& flight = flights_[index];
  Body<D>& body = scene_->bodies[index];
  Moving<D> state = state_at(index, flight.solved ? 0 : dt_);
  if (flight.solved && flight.held && flight.assembly < 0 && squared(flight.drift) == 0) {
    // Its speed is as it was at the blow, so to set it back uphill would give it energy.
    const Vector<D> down = unit(scene_->gravity);
    const double rise = dot(flight.state.pose.position - state.pose.position, down);
    if (rise > 0 && squared(scene_->gravity) > 0) state.pose.position += rise * down;
  }
  arrive(body, state);
  body.calm = 0;
}

template <int D>
void Impacts<D>::add_forces() {
  for (const Watch& watch : watches_) {
    if (watch.contact >= 0) scene_->contacts[watch.contact].force += linear(watch.impulse) / dt_;
    if (watch.joint >= 0) scene_->joints[watch.joint].reaction += watch.impulse / dt_;
  }
}

template class Impacts<2>;
template class Impacts<3>;

}  // namespace lusine::rigid
