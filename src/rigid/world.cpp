// Making and changing a world.
#include "rigid/world.h"

#include <string>
#include <utility>

#include "rigid/crowd/sag.h"
#include "rigid/machinery.h"
#include "rigid/support/require.h"
#include "threads/threads.h"

namespace lusine::rigid {
namespace {

constexpr const char* skip_removed = ", but it was moved or given a force: skip the bodies that are `removed`";

template <int D>
void check(const Shape<D>& shape, Mobility mobility) {
  const Material& material = shape.material;
  require(material.friction >= 0 && material.static_friction >= 0, "friction must not be negative");
  require(material.restitution >= 0 && material.restitution <= 1, "restitution must be from 0 to 1");
  require(material.rolling >= 0 && std::isfinite(material.rolling), "rolling resistance must not be negative");
  require(mobility == Mobility::fixed || !is_surface(shape.geometry->form),
          "a plane, a mesh or a height field must be fixed");
  require(mobility != Mobility::free || positive(shape.density), "a density must be positive");
}

// Like shapes tend to be made together, and are quicker to collide if they have one geometry between them.
template <int D>
void share_geometry(Shape<D>& shape, const std::vector<Shape<D>>& earlier) {
  constexpr std::size_t most_tried = 8;
  for (const Shape<D>& other : std::span(earlier).last(std::min(most_tried, earlier.size()))) {
    if (*other.geometry != *shape.geometry) continue;
    shape.geometry = other.geometry;
    return;
  }
}

template <int N>
Matrix<turns<N>> inertia_from(const Matrix<N>& second_moment) {
  if constexpr (N == 2) {
    return trace(second_moment) * Matrix<1>::identity();
  } else {
    return trace(second_moment) * Matrix<3>::identity() - second_moment;
  }
}

template <int D>
double mass_of(const std::vector<Shape<D>>& shapes) {
  double mass = 0;
  for (const Shape<D>& shape : shapes) {
    if (!is_surface(shape.geometry->form)) mass += shape.density * moments(*shape.geometry, shape.pose).volume;
  }
  return mass;
}

// A body that is not free has no mass, so its densities keep the one that it will have if it is freed.
template <int D>
void keep_mass(NewBody<D>& plan) {
  const double factor = plan.mass ? *plan.mass / mass_of(plan.shapes) : 1;
  if (!positive(factor)) return;
  for (Shape<D>& shape : plan.shapes) shape.density *= factor;
}

template <int D>
void set_mass(Body<D>& body, double mass, const Matrix<turns<D>>& inertia) {
  require(positive(mass), "a mass must be positive");
  body.mass = mass;
  body.inertia = inertia;
  body.inverse_mass = 1 / mass;
  body.inverse_inertia = inverse(inertia);
}

// Finds the mass and inertia, and moves the body's frame to its centre of mass. Gives that centre in the old frame.
template <int D>
Vector<D> weigh(Body<D>& body, NewBody<D>& plan) {
  Moments<D> total;
  for (const Shape<D>& shape : plan.shapes) {
    const Moments<D> part = moments(*shape.geometry, shape.pose);
    total = {total.volume + shape.density * part.volume, total.first + shape.density * part.first,
             total.second + shape.density * part.second};
    body.size = std::min(body.size, shape.geometry->size);
  }
  const Vector<D> centre = total.first / total.volume;
  const double mass = plan.mass.value_or(total.volume);
  set_mass(body, mass, inertia_from(mass * ((1 / total.volume) * total.second - outer(centre, centre))));
  body.pose.position = body.pose * centre;
  for (Shape<D>& shape : plan.shapes) shape.pose.position -= centre;
  return centre;
}

template <int D>
double arm_of(const std::vector<Shape<D>>& shapes) {
  double arm = 0;
  for (const Shape<D>& shape : shapes) {
    arm = std::max(arm, shape.geometry->extent_from(shape.pose.local(Vector<D>{})));
  }
  return arm;
}

// Returns whether any material is now another.
template <int D>
bool change_shapes(NewBody<D>& plan, const BodyChange& change) {
  bool changed = false;
  for (Shape<D>& shape : plan.shapes) {
    const Material old = shape.material;
    shape.material = {change.friction.value_or(old.friction),
                      change.static_friction.value_or(change.friction.value_or(old.static_friction)),
                      change.restitution.value_or(old.restitution), change.rolling.value_or(old.rolling)};
    require(!change.static_friction || *change.static_friction >= shape.material.friction,
            "static friction cannot be less than the sliding friction");
    shape.density = change.density.value_or(shape.density);
    check(shape, plan.mobility);
    changed |= shape.material != old;
  }
  return changed;
}

// The body with the mobility and the mass of the plan. `centre` is as `weigh` gives it.
template <int D>
Body<D> with_mobility(const Body<D>& old, NewBody<D>& plan, Vector<D>& centre) {
  Body<D> body = old;
  body.mobility = plan.mobility;
  if (body.free() && old.free()) {
    const double mass = plan.mass ? *plan.mass : mass_of(plan.shapes);
    if (mass != old.mass) set_mass(body, mass, (mass / old.mass) * old.inertia);
  } else if (body.free()) {
    centre = weigh(body, plan);
    body.velocity += join<D>(cross(angular(body.velocity), body.pose.turn * centre), {});
    body.arm = arm_of(plan.shapes);
  } else {
    keep_mass(plan);
    body.mass = body.inverse_mass = 0;
    body.inertia = body.inverse_inertia = {};
    body.size = infinity;
    if (body.mobility == Mobility::fixed) body.velocity = {};
  }
  return body;
}

}  // namespace

template <int D>
World<D>::World(const Vector<D>& gravity) : scene_{.gravity = gravity}, machinery_(std::make_unique<Machinery>()) {}

template <int D>
World<D>::World(World&&) noexcept = default;
template <int D>
World<D>& World<D>::operator=(World&&) noexcept = default;
template <int D>
World<D>::~World() = default;

template <int D>
int World<D>::add(NewBody<D> plan) {
  require(!plan.shapes.empty(), "a body needs a shape");
  require(std::isfinite(squared(plan.pose.position) + trace(plan.pose.turn) + squared(plan.velocity)),
          "a body's position and velocity must be finite");
  require(plan.mobility != Mobility::fixed || squared(plan.velocity) == 0, "a fixed body cannot move: make it driven");
  for (const Shape<D>& shape : plan.shapes) check(shape, plan.mobility);
  Body<D> body{.pose = plan.pose,
               .velocity = plan.velocity,
               .mobility = plan.mobility,
               .layers = plan.layers,
               .hits = plan.hits};
  if (body.free()) {
    weigh(body, plan);
  } else {
    keep_mass(plan);
    // As one that has been moved, it wakes what it touches.
    body.travel = infinity;
  }
  body.arm = arm_of(plan.shapes);
  const std::optional<int> vacant = reuse ? vacant_bodies_.next(scene_.bodies.size(), reuse->bodies) : std::nullopt;
  const int index = vacant.value_or(static_cast<int>(scene_.bodies.size()));
  if (vacant) {
    if (scene_.bodies[index].revised) take_revisions();
    vacant_bodies_.numbers.pop_front();
  }
  make_room_for(scene_.bodies, scene_.bodies.size() + 1);
  make_room_for(scene_.shapes, scene_.shapes.size() + plan.shapes.size());
  (vacant ? scene_.bodies[index] : scene_.bodies.emplace_back()) = body;
  spans_.resize(scene_.bodies.size());
  spans_[index] = {scene_.shapes.size(), plan.shapes.size()};
  for (Shape<D>& shape : plan.shapes) {
    shape.body = index;
    share_geometry(shape, scene_.shapes);
    scene_.shapes.push_back(std::move(shape));
  }
  return index;
}

template <int D>
void World<D>::require_body(int index, const char* advice) const {
  if (index < 0 || index >= std::ssize(scene_.bodies)) throw Refusal("there is no body " + std::to_string(index));
  if (body(index).removed) throw Refusal("body " + std::to_string(index) + " has been removed" + advice);
}

template <int D>
std::vector<int> World<D>::remove_body(int index) {
  require_body(index);
  std::vector<int> joints;
  for (int number = 0; number < std::ssize(scene_.joints); ++number) {
    const Joint<D>& one = joint(number);
    if (one.condition != Condition::removed && (one.first == index || one.second == index)) joints.push_back(number);
  }
  for (const int number : joints) remove_joint(number);
  scene_.bodies[index] = {
      .pose = body(index).pose, .mobility = Mobility::fixed, .layers = 0, .hits = 0, .removed = true};
  revise(index);
  ++scene_.revision;
  vacant_bodies_.numbers.push_back(index);
  return joints;
}

template <int D>
void World<D>::change(int index, const BodyChange& change) {
  require_body(index);
  const Body<D> old = body(index);
  const std::span<const Shape<D>> shapes = shapes_of(index);
  NewBody<D> plan{.shapes = {shapes.begin(), shapes.end()},
                  .mobility = change.mobility.value_or(old.mobility),
                  .mass = change.mass};
  require(positive(change.mass.value_or(1)), "a mass must be positive");
  if (old.free() && !change.mass && !change.density) plan.mass = old.mass;
  const bool other_material = change_shapes(plan, change);
  Vector<D> centre{};
  Body<D>& now = scene_.bodies[index] = with_mobility(old, plan, centre);
  now.layers = change.layers.value_or(old.layers);
  now.hits = change.hits.value_or(old.hits);
  std::ranges::move(plan.shapes, scene_.shapes.begin() + static_cast<std::ptrdiff_t>(spans_[index].first));
  if (squared(centre) > 0) {
    for (Joint<D>& one : scene_.joints) {
      if (one.first == index) one.on_first.position -= centre;
      if (one.second == index) one.on_second.position -= centre;
    }
  }
  const bool other_layers = now.layers != old.layers || now.hits != old.hits;
  if (other_material || other_layers || now.mobility != old.mobility) revise(index);
  // It may now be in the way of bodies that it has no contact with.
  if (other_layers && !now.free()) wake_all();
  if (now.mass == old.mass && now.mobility == old.mobility) return;
  ++scene_.revision;
  wake(index);
}

template <int D>
void World<D>::find_spans() {
  spans_.assign(scene_.bodies.size(), {});
  for (std::size_t index = 0; index < scene_.shapes.size(); ++index) {
    auto& [first, count] = spans_[scene_.shapes[index].body];
    if (count++ == 0) first = index;
  }
}

template <int D>
void World<D>::wake(int body) {
  if (body == no_body) return;
  scene_.bodies[body].calm = 0;
  scene_.bodies[body].asleep = false;
}

template <int D>
void World<D>::wake_all() {
  for (int body = 0; body < std::ssize(scene_.bodies); ++body) wake(body);
}

template <int D>
void World<D>::wake_neighbours(int body) {
  const auto wake_ends = [&](const auto& link) {
    if (link.first != body && link.second != body) return;
    wake(link.first);
    wake(link.second);
  };
  std::ranges::for_each(scene_.contacts, wake_ends);
  std::ranges::for_each(scene_.joints, wake_ends);
}

// Revisions wait for the next step, so that many cost no more than one, and the last step's contacts can still be read.
template <int D>
void World<D>::revise(int body) {
  revised_ = scene_.bodies[body].revised = true;
}

template <int D>
void World<D>::take_revisions() {
  if (!std::exchange(revised_, false)) return;
  const auto is_revised = [&](int body) { return body != no_body && scene_.bodies[body].revised; };
  const auto wake_ends = [&](const auto& link) {
    if (!is_revised(link.first) && !is_revised(link.second)) return;
    wake(link.first);
    wake(link.second);
  };
  std::ranges::for_each(scene_.contacts, wake_ends);
  std::ranges::for_each(scene_.joints, wake_ends);
  machinery_->broad_phase.revise(scene_);
  find_spans();
  for (int index = 0; index < std::ssize(scene_.bodies); ++index) {
    if (!std::exchange(scene_.bodies[index].revised, false)) continue;
    scene_.bodies[index].travel = infinity;
    wake(index);
  }
}

template <int D>
void World<D>::set_gravity(const Vector<D>& gravity) {
  follow_gravity(scene_, gravity);
  if (std::exchange(scene_.gravity, gravity) != gravity) wake_all();
}

template <int D>
void World<D>::set_pose(int index, const Pose<D>& pose) {
  Body<D>& body = scene_.bodies[index];
  if (pose == body.pose) return;
  require_body(index, skip_removed);
  if (body.asleep || !body.free()) wake_neighbours(index);
  wake(index);
  body.pose = pose;
  body.travel = infinity;
}

template <int D>
void World<D>::set_velocity(int index, const Motion<D>& velocity) {
  Body<D>& body = scene_.bodies[index];
  if (velocity == body.velocity) return;
  require_body(index, skip_removed);
  require(body.mobility != Mobility::fixed, "a fixed body cannot move: make it driven");
  body.velocity = velocity;
  wake(index);
}

template <int D>
void World<D>::set_load(int index, const Motion<D>& load) {
  if (load == body(index).load) return;
  require_body(index, skip_removed);
  scene_.bodies[index].load = load;
  wake(index);
}

template <int D>
void World<D>::step(double dt) {
  require(positive(dt), "a step must be positive");
  take_revisions();
  const std::vector<Strand> before = strands();
  threads::with_at_most(threads, [&] { advance(dt); });
  require_clear_of_wheels(before);
  break_joints();
}

template class World<2>;
template class World<3>;

}  // namespace lusine::rigid
