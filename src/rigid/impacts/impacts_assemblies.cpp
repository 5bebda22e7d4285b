// Bodies on joints. An assembly of them is stepped on a clock of its own, by the solvers for joints, in a copy of the
// scene. It goes in legs, each so short that a parabola for every body tells well enough when to look at its contacts.
#include <utility>

#include "rigid/impacts/impacts.h"

namespace lusine::rigid {
namespace {

// A parabola may miss the end of a leg by this share of its body's size.
constexpr double miss_share = slop_share / 2;

// Shares of a step: the shortest leg, and the shortest time that is given to a solver, which would make speeds of its
// rounding.
constexpr double shortest_leg = 1.0 / 256;
constexpr double shortest_solve = 1e-3;

// So many times is the start of an assembly with a motor or a damper corrected.
constexpr int shots = 4;

}  // namespace

template <int D>
void Impacts<D>::assemble(std::span<const int> joints) {
  copy_.gravity = scene_->gravity;
  copy_.bodies.resize(scene_->bodies.size());
  for (auto* each : {&copy_.joints, &joints_}) each->resize(scene_->joints.size());
  for (const Island* island : components_.find(*scene_, joints)) {
    for (const int body : island->bodies) flights_[body].assembly = static_cast<int>(assemblies_.size());
    assemblies_.push_back({.island = island, .watch = static_cast<int>(watches_.size()), .leg = dt_});
    const auto slot = [&](int body) { return body == no_body ? static_cast<int>(scene_->bodies.size()) : body; };
    for (const int index : island->joints) {
      const Joint<D>& joint = joints_[index] = scene_->joints[index];
      watches_.push_back({.first = slot(joint.first), .second = slot(joint.second), .joint = index});
    }
  }
}

// Leaves in the copy how it would stand after so long. It goes back in time by going on with every motion reversed.
template <int D>
void Impacts<D>::try_out(const Assembly& assembly, double span) {
  const Island& island = *assembly.island;
  const double way = span < 0 ? -1 : 1;
  const auto put = [&](int index) {
    const Moving<D> state = state_at(index, assembly.time);
    Body<D>& body = copy_.bodies[index] = scene_->bodies[index];
    body.pose = state.pose;
    body.velocity = way * state.velocity;
    body.turned = state.turned;
    if (!flights_[index].held) return;
    const Motion<D>& drift = flights_[index].drift;
    body.load =
        join<D>(body.mass * (linear(drift) - scene_->gravity), turned(body.pose.turn, body.inertia) * angular(drift));
  };
  for (const int index : island.bodies) put(index);
  for (const int index : island.joints) {
    Joint<D>& joint = copy_.joints[index] = joints_[index];
    joint.drive.speed *= way;
    for (const int body : {joint.first, joint.second}) {
      if (body != no_body && !scene_->free(body)) put(body);
    }
  }
  linkages_.advance(copy_, std::span(&island, 1), std::abs(span));
  for (const int index : island.bodies) copy_.bodies[index].velocity = way * copy_.bodies[index].velocity;
}

template <int D>
void Impacts<D>::bring_to(Assembly& assembly, double time) {
  const double span = time - assembly.time;
  const bool is_solved = std::abs(span) >= shortest_solve * dt_;
  if (is_solved && time != assembly.due) try_out(assembly, span);
  for (const int index : assembly.island->bodies) {
    const Body<D>& tried = copy_.bodies[index];
    move_to(index, is_solved ? Moving<D>{tried.pose, tried.velocity, tried.turned} : state_at(index, time), time);
  }
  for (int watch = assembly.watch; const int index : assembly.island->joints) {
    if (is_solved) {
      const Drive drive = joints_[index].drive;
      (joints_[index] = copy_.joints[index]).drive = drive;
    }
    watches_[watch++].borne += span * joints_[index].reaction;
  }
  assembly.time = time;
  assembly.due = infinity;
}

// Gives each body the steady acceleration that ends at the velocity in the copy. Returns the most by which one then
// misses its place there, over what it may.
template <int D>
double Impacts<D>::fit_parabolas(const Assembly& assembly, double span) {
  double most = 0;
  for (const int index : assembly.island->bodies) {
    Flight& flight = flights_[index];
    const Body<D>& tried = copy_.bodies[index];
    const Motion<D> change = (tried.velocity - coast(tried, flight.state, span).velocity) / span;
    flight.pull = linear(change);
    flight.twist = angular(change);
    const Pose<D> end = state_at(index, assembly.time + span).pose;
    const double chord = squared_chord(tried.pose.turn, end.turn);
    const double miss = length(end.position - tried.pose.position) + tried.arm * std::sqrt(chord);
    most = std::max(most, miss / (miss_share * tried.size));
  }
  return most;
}

template <int D>
void Impacts<D>::begin_leg(Assembly& assembly) {
  const double left = dt_ - assembly.time;
  for (double miss = infinity; miss > 1 && left >= shortest_solve * dt_;) {
    const double span = std::min(assembly.leg, left);
    try_out(assembly, span);
    miss = fit_parabolas(assembly, span);
    assembly.due = span < left ? assembly.time + span : dt_;
    // The miss grows as the cube of the time.
    if (miss > 1 || span == assembly.leg)
      assembly.leg = std::max(shortest_leg * dt_, span * std::clamp(0.8 / std::cbrt(miss), 0.1, 2.0));
    if (span <= shortest_leg * dt_) break;
  }
  schedule(assembly.watch, assembly.due < dt_ ? assembly.due : infinity);
  for (const int body : assembly.island->bodies) {
    for (const int index : watches_of(body)) {
      const Watch& watch = watches_[index];
      if (watch.bounces && !watch.resting && !watch.striking) glance(index);
    }
  }
}

// What holds for one of its bodies holds for all.
template <int D>
void Impacts<D>::finish(Assembly& assembly) {
  const std::vector<int>& bodies = assembly.island->bodies;
  const bool struck = std::ranges::any_of(bodies, [&](int body) { return flights_[body].struck; });
  const bool solved = std::ranges::any_of(bodies, [&](int body) { return flights_[body].solved; });
  const bool jostled = std::ranges::any_of(bodies, [&](int body) { return flights_[body].jostled; });
  for (const int body : bodies) {
    flights_[body].jostled = jostled;
    flights_[body].struck = struck;
    flights_[body].solved = solved;
  }
  if (struck) bring_to(assembly, dt_);
}

// To a start from which it would end the step as it now stands. Going back reverses the force of a motor or a damper,
// so with those the start is then corrected by what it misses.
template <int D>
void Impacts<D>::set_back(Assembly& assembly) {
  const Island& island = *assembly.island;
  std::vector<Moving<D>> ends;
  ends.reserve(island.bodies.size());
  for (const int index : island.bodies) ends.push_back(flights_[index].state);
  bring_to(assembly, 0);
  const auto is_reversible = [&](int index) { return !joints_[index].drive.brakes(); };
  if (std::ranges::all_of(island.joints, is_reversible)) return;
  for (int shot = 0; shot < shots; ++shot) {
    try_out(assembly, dt_);
    for (auto end = ends.begin(); const int index : island.bodies) {
      const Body<D>& tried = copy_.bodies[index];
      Moving<D>& state = flights_[index].state;
      state.pose = {state.pose.position + end->pose.position - tried.pose.position,
                    end->pose.turn * transpose(tried.pose.turn) * state.pose.turn};
      state.velocity += end->velocity - tried.velocity;
      state.turned += end++->turned - tried.turned;
    }
  }
}

template <int D>
void Impacts<D>::land(Assembly& assembly, Plan& plan) {
  const Flight& flight = flights_[assembly.island->bodies.front()];
  if (!flight.struck) {
    if (!flight.solved) plan.mechanisms.push_back(*assembly.island);
    return;
  }
  if (flight.solved) set_back(assembly);
  for (int watch = assembly.watch; const int index : assembly.island->joints) {
    Joint<D>& joint = scene_->joints[index];
    joint.coordinate = joints_[index].coordinate;
    if (flight.solved) continue;
    joint.forces = joints_[index].forces;
    joint.reaction = watches_[watch++].borne / dt_;
  }
}

template void Impacts<2>::assemble(std::span<const int>);
template void Impacts<3>::assemble(std::span<const int>);
template void Impacts<2>::bring_to(Assembly&, double);
template void Impacts<3>::bring_to(Assembly&, double);
template void Impacts<2>::begin_leg(Assembly&);
template void Impacts<3>::begin_leg(Assembly&);
template void Impacts<2>::finish(Assembly&);
template void Impacts<3>::finish(Assembly&);
template void Impacts<2>::land(Assembly&, Plan&);
template void Impacts<3>::land(Assembly&, Plan&);

}  // namespace lusine::rigid
