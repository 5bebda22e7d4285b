// A blow: which bodies feel it at once, and what it does to them.
#include <utility>

#include "rigid/impacts/impacts.h"
#include "rigid/mechanism/mechanism.h"

namespace lusine::rigid {
namespace {

// A blow reaches at once through contacts that do not bounce, to this many bodies. Those beyond feel it through the
// solver.
constexpr std::size_t most_members = 24;

// A contact bears a body if its normal is within about 45° of the vertical.
constexpr double bearing_cosine = 0.7;

}  // namespace

template <int D>
void Impacts<D>::strike(int watch) {
  gather(watch);
  for (const int body : members_) bring_to(body, now_);
  if (parts_.size() > 1 || !strike_simply(watches_[watch])) strike_together();
  for (const int index : parts_) {
    Watch& part = watches_[index];
    if (!std::exchange(part.striking, false)) continue;
    ++part.strikes;
    schedule(index, now_);
  }
}

template <int D>
void Impacts<D>::gather(int watch) {
  ++blow_;
  members_.clear();
  parts_.clear();
  bearers_.clear();
  const auto take = [&](int index) {
    watches_[index].blow = blow_;
    parts_.push_back(index);
    for (const int body : {watches_[index].first, watches_[index].second}) {
      if (flights_[body].followed && std::exchange(flights_[body].blow, blow_) != blow_) members_.push_back(body);
    }
  };
  take(watch);
  const Watch& first = watches_[watch];
  const Sight sight = fresh_sight(first, state_at(first.first, now_), state_at(first.second, now_));
  window_ = 2 * slop_share * probe_.size / std::abs(sight.rate);
  for (std::size_t next = 0; next < members_.size(); ++next) {  // NOLINT(modernize-loop-convert)
    const int body = members_[next];
    for (const int index : watches_of(body)) {
      if (watches_[index].blow != blow_ && joins(watches_[index], index, body)) take(index);
    }
  }
}

// Whether a watch of a member takes part in the blow.
template <int D>
bool Impacts<D>::joins(Watch& watch, int index, int from) {
  if (watch.joint >= 0) return true;
  if (watch.bounces) {
    if (!watch.striking && watch.due <= now_ + window_) look(index);
    return watch.striking;
  }
  const int other = watch.first == from ? watch.second : watch.first;
  Flight& flight = flights_[other];
  const bool is_beyond = flight.followed && flight.blow != blow_ && members_.size() >= most_members;
  if (is_beyond && !flight.held) return false;
  const Sight sight = fresh_sight(watch, state_at(watch.first, now_), state_at(watch.second, now_));
  if (sight.touching == 0 || !is_beyond) return sight.touching > 0;
  // What is pressed down on a pile goes to the ground.
  const double down = (other == watch.second ? 1 : -1) * dot(sight.normal, scene_->gravity);
  if (down <= bearing_cosine * length(scene_->gravity)) return false;
  flight.blow = blow_;
  bearers_.push_back(other);
  return true;
}

// Poisson's law has a closed form at one point, if friction there cannot change the speed along the normal.
template <int D>
bool Impacts<D>::strike_simply(Watch& watch) {
  const std::array bodies{watch.first, watch.second};
  std::array states{state_at(watch.first, now_), state_at(watch.second, now_)};
  const Sight sight = fresh_sight(watch, states[0], states[1]);
  if (sight.touching != 1) return false;
  const auto row = [&](int end, const Vector<D>& direction) {
    return (end == 0 ? -1.0 : 1.0) * push(direction, sight.at - states[end].pose.position);
  };
  const auto answer = [&](int end, const Vector<D>& direction) {
    const Body<D>& body = scene_->bodies[bodies[end]];
    const Motion<D> blow = row(end, direction);
    return join<D>(body.inverse_mass * linear(blow),
                   turned(states[end].pose.turn, body.inverse_inertia) * angular(blow));
  };
  const auto rate = [&](const Vector<D>& direction) {
    return dot(row(0, direction), states[0].velocity) + dot(row(1, direction), states[1].velocity);
  };
  const auto give = [&](const Vector<D>& along, const Vector<D>& direction) {
    return dot(row(0, along), answer(0, direction)) + dot(row(1, along), answer(1, direction));
  };
  const double normal_give = give(sight.normal, sight.normal);
  const double pressed = -(1 + probe_.material.restitution) * sight.rate / normal_give;
  Vector<D> impulse = pressed * sight.normal;
  if (probe_.material.friction > 0) {
    const auto across = tangents(sight.normal);
    const double across_give = give(across[0], across[0]);
    double askew = 0;
    Vector<D> slip{};
    for (const Vector<D>& direction : across) {
      askew += std::abs(give(sight.normal, direction)) + std::abs(give(direction, direction) - across_give);
      slip += rate(direction) * direction;
    }
    if constexpr (D == 3) askew += std::abs(give(across[0], across[1]));
    if (askew > 1e-9 * normal_give) return false;
    impulse -= std::min(length(slip) / across_give, probe_.material.friction * pressed) * unit(slip);
  }
  watch.impulse += join<D>(impulse, {});
  for (const int end : {0, 1}) {
    if (flights_[bodies[end]].followed) note_blow(bodies[end], states[end].velocity + answer(end, impulse));
  }
  return true;
}

// A mechanism reads and writes the scene, so the part that it needs is put as it now stands, and then put back.
template <int D>
void Impacts<D>::strike_together() {
  Island island{.bodies = members_};
  std::ranges::sort(island.bodies);
  std::vector<int> all;
  std::vector<const Contact<D>*> struck;
  std::vector<Contact<D>> contacts;
  std::vector<Joint<D>> joints;
  for (const int index : parts_) {
    const Watch& watch = watches_[index];
    for (const int body : {watch.first, watch.second}) {
      if (body < std::ssize(scene_->bodies)) all.push_back(body);
    }
    if (watch.joint >= 0) {
      island.joints.push_back(watch.joint);
      joints.push_back(scene_->joints[watch.joint]);
      continue;
    }
    Contact<D>& contact = scene_->contacts[watch.contact];
    island.contacts.push_back(watch.contact);
    contacts.push_back(contact);
    contact.drift = infinity;
    contact.margin = near_share * contact.size;
    if (watch.striking) struck.push_back(&contact);
  }
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  std::vector<Body<D>> bodies;
  for (const int index : all) {
    const Moving<D> state = state_at(index, now_);
    Body<D>& body = scene_->bodies[index];
    bodies.push_back(body);
    body.pose = state.pose;
    body.velocity = state.velocity;
  }
  for (const int index : bearers_) scene_->bodies[index].mobility = Mobility::driven;

  Mechanism<D> mechanism(*scene_, island, dt_);
  mechanism.strike(struck);

  auto contact = contacts.begin();
  auto joint = joints.begin();
  for (const int index : parts_) {
    Watch& watch = watches_[index];
    const Motion<D> force = watch.joint >= 0
                                ? std::exchange(scene_->joints[watch.joint], *joint++).reaction
                                : join<D>(std::exchange(scene_->contacts[watch.contact], *contact++).force, {});
    watch.impulse += dt_ * force;
  }
  for (std::size_t i = 0; i < all.size(); ++i) scene_->bodies[all[i]] = bodies[i];
  for (std::size_t i = 0; i < island.bodies.size(); ++i) note_blow(island.bodies[i], mechanism.velocities()[i]);
}

template <int D>
void Impacts<D>::note_blow(int body, const Motion<D>& velocity) {
  Flight& flight = flights_[body];
  if (velocity == flight.state.velocity) return;
  flight.state.velocity = velocity;
  flight.struck = true;
  if (!flight.bound) hold(body, false);
  for (const int index : watches_of(body)) {
    Watch& watch = watches_[index];
    if (!watch.bounces || watch.striking) continue;
    watch.resting = false;
    glance(index);
  }
  slide(body);
}

template void Impacts<2>::strike(int);
template void Impacts<3>::strike(int);

}  // namespace lusine::rigid
