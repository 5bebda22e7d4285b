// Looking at a contact: whether it strikes or rests, and else when to look again.
#include "rigid/impacts/impacts.h"
#include "rigid/scene/course.h"

namespace lusine::rigid {
namespace {

// Shares of a step. A bounce that would end within the first is no bounce. The others are the least time to the next
// look, which bound the work at any speed.
constexpr double shortest_hop = 0.25;
constexpr double least_wait = 1e-7;
constexpr double least_wait_touching = 1e-4;

// A contact that has struck so often in a step is collapsing (McNamara and Young 1992), and is left to the solver. By
// then its speed has fallen to about e⁻⁴ of what it was.
int most_strikes(double restitution) { return static_cast<int>(std::min(4 / (1 - restitution), 1e5)); }

template <int D>
double swirl(const Body<D>& body, const Motion<D>& velocity) {
  // The spin of a tumbling body wanders.
  return (D == 3 ? 1.5 : 1) * body.arm * length(angular(velocity));
}

}  // namespace

template <int D>
void Impacts<D>::schedule(int watch, double due) {
  watches_[watch].due = due <= dt_ ? due : infinity;
  if (due <= dt_) alarms_.push({due, watch});
}

// The contact's points are good for the start of the step.
template <int D>
void Impacts<D>::first_look(int index) {
  Watch& watch = watches_[index];
  if (watch.contact < 0) return;
  const Contact<D>& contact = scene_->contacts[watch.contact];
  const Body<D>& first = scene_->bodies[watch.first];
  const Body<D>& second = scene_->bodies[watch.second];
  if (is_loaded(contact)) {
    const Sight sight =
        sight_of(contact, {first.pose, first.velocity}, {second.pose, second.velocity}, near_share * contact.size);
    if (sight.touching > 0 && std::abs(sight.rate) <= resting_speed(watch, sight.normal))
      return rest(watch, sight.normal);
  }
  if (!watch.bounces) return;
  if (first.free() && second.free())
    watch.reach = first.arm + contact.first_radius + second.arm + contact.second_radius;
  if (contact.clearance <= 0 || std::isfinite(watch.reach)) return glance(index);
  const double speed = length(linear(second.velocity - first.velocity)) + swirl(first, first.velocity) +
                       swirl(second, second.velocity) + dt_ * length(pull(watch.second) - pull(watch.first));
  schedule(index, contact.clearance / speed);
}

// Puts off the next look until the spheres round the two bodies meet.
template <int D>
void Impacts<D>::glance(int index) {
  const Watch& watch = watches_[index];
  if (watch.reach == infinity) return schedule(index, now_);
  const auto centre = [&](const Flight& flight) {
    const double span = now_ - flight.time;
    const Vector<D> velocity = linear(flight.state.velocity);
    return std::pair(flight.state.pose.position + span * (velocity + (span / 2) * flight.pull),
                     velocity + span * flight.pull);
  };
  const auto [from, first_velocity] = centre(flights_[watch.first]);
  const auto [to, second_velocity] = centre(flights_[watch.second]);
  const Vector<D> apart = to - from;
  const Vector<D> velocity = second_velocity - first_velocity;
  const double falling = squared(pull(watch.second) - pull(watch.first));
  const double reach = watch.reach + (falling > 0 ? std::sqrt(falling) * (dt_ - now_) * (dt_ - now_) / 2 : 0);
  const double beyond = squared(apart) - reach * reach;
  if (beyond <= 2 * touch_share * reach * reach) return schedule(index, now_);
  const double closing = -dot(apart, velocity);
  const double depth = closing * closing - squared(velocity) * beyond;
  schedule(index, closing > 0 && depth > 0 ? now_ + beyond / (closing + std::sqrt(depth)) : infinity);
}

template <int D>
typename Impacts<D>::Sight Impacts<D>::sight_of(const Contact<D>& contact, const Moving<D>& first,
                                                const Moving<D>& second, double within) const {
  if (contact.count == 0) return {.gap = contact.clearance};
  Sight sight{.normal = normal_at(contact, first.pose, second.pose)};
  for (int i = 0; i < contact.count; ++i) {
    const Spot<D> spot = spot_at(contact, i, sight.normal, first.pose, second.pose);
    sight.gap = std::min(sight.gap, spot.gap);
    if (spot.gap > within) continue;
    ++sight.touching;
    const Vector<D> at = spot.middle(contact.carrier, sight.normal);
    const double rate = dot(push(sight.normal, at - second.pose.position), second.velocity) -
                        dot(push(sight.normal, at - first.pose.position), first.velocity);
    if (rate >= sight.rate) continue;
    sight.rate = rate;
    sight.at = at;
  }
  return sight;
}

template <int D>
typename Impacts<D>::Sight Impacts<D>::fresh_sight(const Watch& watch, const Moving<D>& first,
                                                   const Moving<D>& second) {
  probe_ = scene_->contacts[watch.contact];
  probe_.margin = infinity;
  refresh(probe_, *scene_, first.pose, second.pose);
  return sight_of(probe_, first, second, touch_share * probe_.size);
}

// A pile never stands quite still, and its tremors are not blows.
template <int D>
double Impacts<D>::resting_speed(const Watch& watch, const Vector<D>& normal) const {
  const Contact<D>& contact = scene_->contacts[watch.contact];
  const double pressing = std::max(0.0, dot(normal, pull(watch.first) - pull(watch.second)));
  const bool in_pile = flights_[watch.first].held || flights_[watch.second].held;
  const double tremor = is_loaded(contact) ? 1 : in_pile ? 1.0 / 16 : 0;
  return dt_ * std::max(shortest_hop * pressing, tremor * length(scene_->gravity)) +
         0.1 * touch_share * contact.size / dt_;
}

template <int D>
void Impacts<D>::rest(Watch& watch, const Vector<D>& normal) {
  watch.resting = true;
  watch.due = infinity;
  const bool bears = is_loaded(scene_->contacts[watch.contact]);
  const Vector<D> pressing = pull(watch.first) - pull(watch.second);
  for (const auto& [body, towards] : {std::pair(watch.first, normal), {watch.second, -normal}}) {
    const Vector<D> weight = pull(body);
    const double least = 0.1 * length(weight);
    if (dot(weight, towards) <= least || (!bears && dot(pressing, normal) <= least)) continue;
    bring_to(body, now_);
    hold(body, true);
    // What falls with it has now something to fall on.
    look_ahead_again(body);
  }
}

template <int D>
void Impacts<D>::look_ahead_again(int body) {
  for (const int index : watches_of(body)) {
    const Watch& watch = watches_[index];
    if (watch.bounces && !watch.resting && !watch.striking && watch.due > now_) glance(index);
  }
}

template <int D>
void Impacts<D>::look(int index) {
  Watch& watch = watches_[index];
  watch.due = infinity;
  const Moving<D> first = state_at(watch.first, now_);
  const Moving<D> second = state_at(watch.second, now_);
  const Sight sight = fresh_sight(watch, first, second);
  const double size = probe_.size;
  const Vector<D> velocity = linear(second.velocity - first.velocity);
  const double turning =
      swirl(scene_->bodies[watch.first], first.velocity) + swirl(scene_->bodies[watch.second], second.velocity);
  const Vector<D> falling = pull(watch.first) - pull(watch.second);
  const auto look_after = [&](double room, double closing, double fall, double least) {
    const double arriving = std::sqrt(closing * closing + 2 * fall * room);
    const double wait = closing > 0 ? 2 * room / (closing + arriving)
                        : fall > 0  ? (arriving - closing) / fall
                                    : infinity;
    schedule(index, now_ + std::max(wait, least * dt_));
  };
  if (probe_.count == 0) {
    return look_after(std::max(sight.gap, slop_share * size), length(velocity) + turning, length(falling), least_wait);
  }
  const double closing = turning - dot(sight.normal, velocity);
  const double fall = std::max(0.0, dot(sight.normal, falling));
  if (sight.touching == 0) return look_after(sight.gap, closing, fall, least_wait);

  const double slow = resting_speed(watch, sight.normal);
  const bool strikes = sight.rate < -slow;
  const bool is_pressed = fall > 0.1 * length(falling) || is_loaded(probe_);
  const bool is_sunk = sight.gap < -4 * slop_share * size && sight.rate * dt_ < -sight.gap;
  if (strikes || is_sunk || sight.rate < (is_pressed ? slow : -0.1 * touch_share * size / dt_)) {
    if (!is_loaded(probe_) && passes(probe_, *scene_, first.pose, second.pose, shortest_hop * dt_ * velocity))
      return look_after(ledge_share * size / 2, length(velocity) + turning, length(falling), least_wait_touching);
    if (!strikes || watch.strikes >= most_strikes(probe_.material.restitution)) {
      rest(watch, sight.normal);
      slide(watch.first);
      return slide(watch.second);
    }
    watch.striking = true;
    return striking_.push_back(index);
  }
  // What is parting is met again where it left.
  const double room = closing < 0 ? std::max(sight.gap, 0.0) : slop_share * size;
  look_after(room, closing, fall, least_wait_touching);
}

template void Impacts<2>::schedule(int, double);
template void Impacts<3>::schedule(int, double);
template void Impacts<2>::look_ahead_again(int);
template void Impacts<3>::look_ahead_again(int);
template void Impacts<2>::first_look(int);
template void Impacts<3>::first_look(int);
template void Impacts<2>::glance(int);
template void Impacts<3>::glance(int);
template double Impacts<2>::resting_speed(const Watch&, const Vector<2>&) const;
template double Impacts<3>::resting_speed(const Watch&, const Vector<3>&) const;
template Impacts<2>::Sight Impacts<2>::sight_of(const Contact<2>&, const Moving<2>&, const Moving<2>&, double) const;
template Impacts<3>::Sight Impacts<3>::sight_of(const Contact<3>&, const Moving<3>&, const Moving<3>&, double) const;
template void Impacts<2>::look(int);
template void Impacts<3>::look(int);
template Impacts<2>::Sight Impacts<2>::fresh_sight(const Watch&, const Moving<2>&, const Moving<2>&);
template Impacts<3>::Sight Impacts<3>::fresh_sight(const Watch&, const Moving<3>&, const Moving<3>&);

}  // namespace lusine::rigid
