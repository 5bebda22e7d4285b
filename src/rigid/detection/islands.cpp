#include "rigid/detection/islands.h"

#include <atomic>
#include <string>
#include <utility>

#include "base/errors.h"
#include "rigid/scene/flight.h"
#include "rigid/scene/pace.h"
#include "rigid/support/parallel.h"

namespace lusine::rigid {
namespace {

// A body that has been still for this many seconds sleeps, once all that it touches has too.
constexpr double time_to_sleep = 0.5;

// A top is a body whose inertia is not round, and which turns by more than this in a step.
constexpr double turn_of_top = 0.2;

// A struck body can leave at twice the speed of what struck it, and strike a third within the step.
constexpr double struck_reach = 2;
constexpr int most_widenings = 8;

constexpr std::size_t body_grain = 512;

template <int D>
bool is_finite(const Body<D>& body, double gravity) {
  return std::isfinite(squared(body.pose.position) + trace(body.pose.turn) + squared(body.velocity) +
                       squared(body.load) + gravity);
}

}  // namespace

template <int D>
Plan& Planner<D>::plan(Scene<D>& scene, BroadPhase<D>& broad_phase, double dt, bool sleeping) {
  scene_ = &scene;
  dt_ = dt;
  read_bodies(dt, sleeping);
  read_joints();
  make_plan(broad_phase);
  return plan_;
}

template <int D>
void Planner<D>::plan_again(BroadPhase<D>& broad_phase, std::span<const double> reaches) {
  for (std::size_t body = 0; body < moves_.size(); ++body)
    moves_[body] = {.reach = std::max(moves_[body].reach, reaches[body])};
  make_plan(broad_phase);
}

template <int D>
void Planner<D>::make_plan(BroadPhase<D>& broad_phase) {
  for (int widening = 0;; ++widening) {
    broad_phase.update(*scene_, moves_);
    if (look_at_contacts<D>(*scene_, moves_, every_tie_)) ++plan_.edition;
    // Islands are not worth finding while a blow may still change them.
    const bool last = widening == most_widenings;
    if (last || !widen_for_blows()) {
      if (connected_ != plan_.edition) connect();
      count();
      choose_paths();
      if (last || !widen_mechanisms()) break;
    }
    for (Move<D>& move : moves_) move = {.reach = move.reach};
  }
  sample_towers();
  find_blows();
  find_wobbles();
  find_shocks();
  weigh_joints();
  find_releases();
  lengthen_spans();
  form_crowds();
  share_bodies();
  share_contacts();
  share_joints();
}

template <int D>
void Planner<D>::read_bodies(double dt, bool sleeping) {
  const std::span<Body<D>> bodies = scene_->bodies;
  std::atomic<bool> changed =
      std::exchange(revision_, scene_->revision) != revision_ || briefs_.size() != bodies.size();
  std::atomic<bool> lost = false;
  std::atomic<bool> violent = false;
  briefs_.resize(bodies.size());
  moves_.resize(bodies.size());
  mobilities_.resize(bodies.size());
  const Vector<D> gravity = scene_->gravity;
  for_each_row(
      bodies.size(), body_grain,
      [=, &changed, &lost, &violent, smallest = smallest_, up = -unit(gravity), weight = length(gravity),
       briefs = briefs_.data(), moves = moves_.data(), mobilities = mobilities_.data()](std::size_t index) {
        prefetch(bodies[std::min(index + 12, bodies.size() - 1)]);
        Body<D>& body = bodies[index];
        if (!is_finite(body, weight)) lost = true;
        if (mobilities[index] != body.mobility) {
          mobilities[index] = body.mobility;
          changed = true;
        }
        const bool loaded = squared(body.load) > 0;
        const double gain = loaded ? body.speed(acceleration(body, body.pose.turn, gravity)) : body.free() ? weight : 0;
        const double leeway = own_leeway(body.size, body.arm);
        const double turn = dt * length(angular(body.velocity));
        const double swing = turn * body.arm;
        const double reach = body.asleep ? 0 : swing + dt * (length(linear(body.velocity)) + dt * gain);
        briefs[index] = {.mass = body.mass,
                         .size = body.size,
                         .height = dot(up, body.pose.position),
                         .load = loaded ? length(linear(body.load)) : 0,
                         .pressed = body.pressed,
                         .own_reach = reach,
                         .stride = dt * linear(body.velocity),
                         .swing = swing,
                         .leeway = leeway,
                         .whirl = swing * swing / leeway,
                         .restless = body.free() ? !sleeping || body.calm < time_to_sleep : reach + body.travel > 0,
                         .asleep = body.asleep,
                         .top = D == 3 && turn > turn_of_top && !is_round(body.inertia)};
        if (reach > smallest && !violent) violent = true;
        body.turned = 0;
        const Vector<D> shift = std::exchange(body.shift, {});
        moves[index] = {shift, larger(std::exchange(body.travel, 0) - length(shift), 0), reach};
      });
  violent_ = violent;
  if (changed) {
    ++plan_.edition;
    has_rims_ = std::ranges::any_of(
        scene_->shapes, [](const Shape<D>& shape) { return shape.geometry && shape.geometry->is_cylinder(); });
    smallest_ = infinity;
    for (const Brief& brief : briefs_) smallest_ = std::min(smallest_, brief.size);
    violent_ = std::ranges::any_of(briefs_, [&](const Brief& brief) { return brief.own_reach > smallest_; });
  }
  if (!lost) return;
  // The moves are dropped, so a step that follows must look at everything anew.
  for (Body<D>& body : bodies) body.travel = infinity;
  const auto first =
      std::ranges::find_if(bodies, [&](const Body<D>& body) { return !is_finite(body, length(gravity)); });
  throw Failure("the position, velocity or force of body " + std::to_string(first - bodies.begin()) +
                " is no longer finite");
}

template <int D>
void Planner<D>::read_joints() {
  for (const Joint<D>& joint : scene_->joints) {
    const double way = throw_of(*scene_, joint, dt_);
    if (way == 0 || !scene_->acts(joint)) continue;
    for (const int body : {joint.first, joint.second}) {
      if (!scene_->free(body) || briefs_[body].asleep) continue;
      briefs_[body].thrown += way;
      moves_[body].reach += way;
    }
  }
}

template <int D>
void Planner<D>::connect() {
  connected_ = ++plan_.edition;
  plan_.ties.resize(every_tie_.size());
  std::size_t count = 0;
  for (const Tie& tie : every_tie_) {
    plan_.ties[count] = tie;
    count += static_cast<std::size_t>(tie.first != no_body);
  }
  plan_.ties.resize(count);
  joints_.clear();
  for (int index = 0; index < std::ssize(scene_->joints); ++index) {
    const Joint<D>& joint = scene_->joints[index];
    if (scene_->acts(joint)) joints_.push_back({index, joint.first, joint.second});
  }
  connections_.find(mobilities_, plan_.ties, joints_);
}

template <int D>
void Planner<D>::count() {
  tallies_.clear();
  for (const Bonds& bonds : connections_.bonds()) tallies_.push_back({bonds});
  // A run at a time, since adding to one place in memory again and again is slow.
  for (int body = 0; body < std::ssize(briefs_);) {
    const int island = connections_.island_of(body);
    if (island < 0) {
      ++body;
      continue;
    }
    Tally& tally = tallies_[island];
    Stature stature = tally.stature;
    double reach = tally.reach;
    double thrown = tally.thrown;
    double leeway = tally.leeway;
    double whirl = tally.whirl;
    double pressed = tally.pressed;
    bool awake = tally.awake;
    bool top = tally.top;
    for (; body < std::ssize(briefs_) && connections_.island_of(body) == island; ++body) {
      const Brief& brief = briefs_[body];
      ++stature.bodies;
      stature.lightest = smaller(stature.lightest, brief.mass);
      stature.heaviest = larger(stature.heaviest, brief.mass);
      stature.mass += brief.mass;
      stature.load += brief.load;
      stature.smallest = smaller(stature.smallest, brief.size);
      stature.sizes += brief.size;
      stature.lowest = smaller(stature.lowest, brief.height);
      stature.highest = larger(stature.highest, brief.height);
      awake |= brief.restless;
      top |= brief.top;
      reach = larger(reach, brief.own_reach);
      thrown = larger(thrown, brief.thrown);
      leeway = smaller(leeway, brief.leeway);
      whirl = larger(whirl, brief.whirl);
      pressed = larger(pressed, brief.pressed);
    }
    tally.stature = stature;
    tally.reach = reach;
    tally.thrown = thrown;
    tally.leeway = leeway;
    tally.whirl = whirl;
    tally.pressed = pressed;
    tally.awake = awake;
    tally.top = top;
  }
  // One that moves, or has been moved, wakes its island.
  for (const auto& [body, island] : connections_.anchors()) {
    if (!briefs_[body].restless) continue;
    Tally& tally = tallies_[island];
    tally.awake = true;
    tally.reach = std::max(tally.reach, briefs_[body].own_reach);
    const Body<D>& anchor = scene_->bodies[body];
    const double swing = dt_ * anchor.arm * length(angular(anchor.velocity));
    tally.whirl = std::max(tally.whirl, swing * swing / leeway_of(tally.stature.smallest, anchor.arm));
  }
}

// Lets the bodies of a mechanism reach as far as its fastest could send them. Returns whether any now reaches farther.
template <int D>
bool Planner<D>::widen_mechanisms() {
  if (plan_.mechanisms.empty()) return false;
  bool widened = false;
  for (int body = 0; body < std::ssize(briefs_); ++body) {
    const int island = connections_.island_of(body);
    if (island < 0 || tallies_[island].path != Path::mechanism) continue;
    const double reach = struck_reach * (tallies_[island].reach + tallies_[island].thrown);
    if (reach <= moves_[body].reach + near_share * briefs_[body].size / 2) continue;
    moves_[body].reach = reach;
    widened = true;
  }
  return widened;
}

// In a crowd that would be too dear. Its bodies reach farther only if a blow could send them through each other, and a
// blow weakens as it sets more mass moving.
template <int D>
bool Planner<D>::widen_for_blows() {
  if (!violent_) return false;
  blows_.clear();
  for (const Brief& brief : briefs_) blows_.push_back({brief.own_reach, brief.mass > 0 ? brief.mass : infinity});
  bool widened = false;
  bool spreading = true;
  const auto pass_on = [&](int from, int to) {
    const Brief& struck = briefs_[to];
    const double least = blows_[to].reach + struck.size;
    if (blows_[from].reach <= least) return;
    const double mass = blows_[from].mass + struck.mass;
    const double reach = blows_[from].reach - (blows_[from].reach - struck.own_reach) * struck.mass / mass;
    if (reach <= least) return;
    blows_[to] = {reach, mass};
    spreading = true;
    widened |= reach > moves_[to].reach;
    moves_[to].reach = std::max(moves_[to].reach, reach);
  };
  for (int round = 0; round < most_widenings && std::exchange(spreading, false); ++round) {
    for (const Tie& tie : every_tie_) {
      if (tie.first == no_body) continue;
      pass_on(tie.first, tie.second);
      pass_on(tie.second, tie.first);
    }
  }
  return widened;
}

template <int D>
void Planner<D>::share_bodies() {
  plan_.driven.clear();
  plan_.alone.clear();
  for (Throng& crowd : plan_.crowds) crowd.bodies.clear();
  const double gravity = length(scene_->gravity);
  for (int body = 0; body < std::ssize(briefs_); ++body) {
    if (mobilities_[body] == Mobility::driven) plan_.driven.push_back(body);
    const int island = connections_.island_of(body);
    if (island < 0) continue;
    const Tally& tally = tallies_[island];
    if (briefs_[body].asleep != (tally.path == Path::asleep)) scene_->bodies[body].asleep = tally.path == Path::asleep;
    const double pressed = lasting_force(tally.stature, gravity);
    if (tally.path != Path::asleep && pressed != briefs_[body].pressed) scene_->bodies[body].pressed = pressed;
    switch (tally.path) {
      case Path::asleep: scene_->bodies[body].velocity = {}; break;
      case Path::alone: plan_.alone.push_back(body); break;
      case Path::mechanism: plan_.mechanisms[tally.place].bodies.push_back(body); break;
      case Path::crowd: plan_.crowds[tally.place].bodies.push_back(body); break;
    }
  }
}

template <int D>
void Planner<D>::share_contacts() {
  if (plan_.mechanisms.empty()) return;
  for (const Tie& tie : plan_.ties) {
    const Tally& tally = tallies_[connections_.island_of(tie)];
    if (tally.path == Path::mechanism) plan_.mechanisms[tally.place].contacts.push_back(tie.contact);
  }
}

template <int D>
void Planner<D>::share_joints() {
  for (Throng& crowd : plan_.crowds) crowd.joints.clear();
  for (const Tie& joint : joints_) {
    const Tally& tally = tallies_[connections_.island_of(joint)];
    if (tally.path == Path::crowd) plan_.crowds[tally.place].joints.push_back(joint.contact);
    if (tally.path == Path::mechanism) plan_.mechanisms[tally.place].joints.push_back(joint.contact);
  }
}

template class Planner<2>;
template class Planner<3>;

}  // namespace lusine::rigid
