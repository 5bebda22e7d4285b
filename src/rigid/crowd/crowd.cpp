// A crowd's step, and its bodies.
#include "rigid/crowd/crowd.h"

#include <utility>

#include "rigid/crowd/packed.h"
#include "rigid/crowd/wavefront.h"
#include "rigid/support/parallel.h"

namespace lusine::rigid {
namespace {

constexpr double most_crowd_substeps = 4096;
// Sweeps are the lesser part of a small crowd's cost, so one with fewer contacts takes more, up to so many times.
constexpr double many_contacts = 4000;
constexpr double most_luxury = 2.5;
constexpr std::size_t contacts_in_joint = 8;  // By their cost in a substep.
// A shock begins up to a substep early, and a motor or a damper brakes from then on. With those it takes so many.
constexpr int braked_substeps = 64;
// A step under a burden is taken again if its forces called for this many times its substeps.
constexpr double most_shortfall = 1.5;
// A crowd that gains momentum at this many times its whole burden has had a blow.
constexpr double least_blow = 1.5;

// Down a pile the speeds that undo overlaps add up, and contacts that have just become stiffer would throw it into the
// air. So the more substeps there are, the lower those speeds are.
constexpr double push_times_substeps = 12;

// A driven body is packed as if its inertia were 10²⁴ kg m², so that it needs no case of its own.
constexpr double driven_root = 1e-12;

// Only a slab that could not be cut thin is large enough to be shared among threads.
constexpr std::size_t body_grain = 2048;
constexpr std::size_t batch_grain = 64;

// A stage is two phases, for the even slabs and the odd. The first fills the batches and the second applies the guess.
// One follows for each half of a substep, and the last, which needs only its first phase, moves the bodies.
constexpr int filling = 0;
constexpr int guessing = 1;
constexpr int first_halving = 2;

Pass pass_of(int stage) {
  if (stage == guessing) return Pass::guess;
  return (stage - first_halving) % 2 == 0 ? Pass::first_half : Pass::second_half;
}

// The lower triangle L with L Lᵀ equal to the matrix.
template <int N>
Matrix<N> cholesky(const Matrix<N>& matrix) {
  Matrix<N> root;
  for (int i = 0; i < N; ++i) {
    for (int j = 0; j <= i; ++j) {
      const double rest = matrix[i][j] - dot(root[i], root[j]);
      root[i][j] = i == j ? std::sqrt(rest) : rest / root[j][j];
    }
  }
  return root;
}

}  // namespace

template <int D>
void Crowd<D>::advance(Scene<D>& scene, const Plan& plan, const Throng& throng, double dt) {
  scene_ = &scene;
  dt_ = dt;
  burden_ = throng.burden;
  shock_ = throng.shock;
  newly_cut_ = slabs_.cut(scene, plan, throng);
  make_room();
  const auto cost = static_cast<double>(1 + throng.contacts + contacts_in_joint * throng.joints.size());
  luxury_ = std::clamp(std::sqrt(many_contacts / cost), 1.0, most_luxury);
  joints_.begin(scene, throng.joints, dt);
  if (bears()) {
    bear(throng);
  } else {
    // In a shock contacts do not give, so no load calls for more substeps.
    const auto brakes = [&](int joint) { return scene.joints[joint].drive.brakes(); };
    const double wanted = shock_.span == 0                             ? substeps_for(throng.rate)
                          : std::ranges::any_of(throng.joints, brakes) ? braked_substeps
                                                                       : least_crowd_substeps;
    while (!solve(with_joints(wanted))) joints_.restart();
  }
  if (may_repeat()) for_each_index(slabs_.count(), 1, [this](std::size_t slab) { drain(static_cast<int>(slab)); });
  if (!joints_.empty()) {
    joints_.finish();
    for (const auto& member : joints_.members()) members_[member.slot].landed = true;
  }
  run_to(2 * landing_ + 1);
  ballast_.drop(scene);
}

template <int D>
double Crowd<D>::substeps_for(double rate) const {
  return std::clamp<double>(luxury_ * rate * dt_, least_crowd_substeps, most_crowd_substeps);
}

// Returns the substeps to take.
template <int D>
int Crowd<D>::with_joints(double wanted) const {
  return std::max(static_cast<int>(std::ceil(wanted)), joints_.substeps_needed());
}

// Takes the step as the last one's forces suggest, and again if its own say otherwise. Only then is the scene changed.
template <int D>
void Crowd<D>::bear(const Throng& throng) {
  Trial trial{.own_substeps = substeps_for(throng.rate), .outside = force_from_outside()};
  for (bool again = true, latest = false; again; latest = true) {
    if (ballast_for_force(burden_, infinity, infinity) > burden_.lightest)
      weigh_down(latest, [this](double force, double friction) { return ballast_for_force(burden_, force, friction); });
    if (latest || !ballast_.empty()) joints_.restart();
    const double wanted = substeps_for(rate_for_forces(latest));
    const int substeps = with_joints(std::max({wanted, trial.substeps, trial.own_substeps}));
    trial.substeps = substeps;
    softness_ = softness_under(burden_, trial, dt_, D);
    const bool joints_held = solve(substeps);
    run_to(2 * landing_);
    const bool blow = length(momentum_gained()) > least_blow * burden_.whole * dt_;
    again = !joints_held || substeps_for(rate_for_forces(true)) > most_shortfall * substeps || (blow && !trial.blow);
    trial.blow |= blow;
  }
}

template <int D>
Vector<D> Crowd<D>::momentum_gained() const {
  Vector<D> sum{};
  for (int slot = 0; slot < slabs_.free(); ++slot) {
    const Body<D>& body = scene_->bodies[slabs_.body(slot)];
    sum += body.mass * linear(widened(velocities_[slot]) - body.velocity);
  }
  return sum;
}

// Only joints and shocks need all the slabs to be at one stage, so without them nothing is done yet. Returns false if
// the joints need more substeps, or a shock has called for ballast.
template <int D>
bool Crowd<D>::solve(int substeps) {
  time_ = dt_ / substeps;
  if (!bears()) softness_ = plain_softness(burden_, time_);
  if (shock_.span > 0) softness_.kept = 0;
  push_rate_ = std::min(most_push_rate, push_times_substeps / substeps);
  to_force_ = 2 / time_;
  to_mean_force_ = 1 / dt_;
  landing_ = first_halving + 2 * substeps;
  phases_done_ = 0;
  if (shock_.span == 0 && joints_.empty()) return true;
  run_to(2 * first_halving);
  for (auto& member : joints_.members()) {
    member.slot = slabs_.slot(member.body);
    member.root = members_[member.slot].root;
  }
  for (int stage = first_halving; stage < landing_; ++stage) {
    if (shock_.span > 0 && !settle(stage, pass_of(stage))) return false;
    run_to(2 * (stage + 1));
    if (!joints_.empty()) joints_.solve(pass_of(stage), time_, velocities_);
  }
  return joints_.sufficed(substeps);
}

template <int D>
void Crowd<D>::run_to(int phase) {
  const int from = std::exchange(phases_done_, phase);
  const std::span<const int> rows = slabs_.rows();
  for_each_index(rows.size() - 1, 1, [&](std::size_t row) {
    for_each_phase(rows[row + 1] - rows[row], from, phase,
                   [this, first = rows[row]](int slab, int at) { work(first + slab, at / 2); });
  });
}

template <int D>
void Crowd<D>::work(int slab, int stage) {
  const Slabs::Start& start = slabs_.start(slab);
  // An even slab looks after the bodies of the next as well, so that they are ready for both.
  const int members_end = slab % 2 == 0 ? slabs_.start(slab + 2).member : start.member;
  if (stage == landing_) return land(start.member, members_end);
  for (const auto& [begin, end] : {std::pair(start.member, members_end), {start.guest, slabs_.start(slab + 1).guest}}) {
    if (begin == end) continue;
    if (stage == filling) enlist(begin, end);
    if (stage > first_halving && !settling_.again) carry_on(begin, end, pass_of(stage));
  }
  if (stage == filling) return fill(slab);
  sweep(slab, pass_of(stage));
  if (stage == landing_ - 1 && !may_repeat()) drain(slab);
}

template <int D>
Motion<D> Crowd<D>::unpack(int slot, const Packed<D>& packed) const {
  const Motion<D> motion = widened(packed);
  return join<D>(linear(motion), members_[slot].root * angular(motion));
}

template <int D>
void Crowd<D>::make_room() {
  members_.resize(slabs_.slots());
  members_[slabs_.fixed()] = {};
  for (auto* packed : {&velocities_, &earlier_, &displacements_}) {
    packed->resize(slabs_.slots());
    (*packed)[slabs_.fixed()] = {};
  }
  taken_.resize(slabs_.free());
  lanes_.resize(slabs_.links().size());
  loads_.resize(slabs_.count());
}

template <int D>
void Crowd<D>::enlist(int begin, int end) {
  for_each_row(end - begin, body_grain, [this, begin, end](std::size_t index) {
    const int slot = begin + static_cast<int>(index);
    prefetch(scene_->bodies[slabs_.body(std::min(slot + 8, end - 1))]);
    const Body<D>& body = scene_->bodies[slabs_.body(slot)];
    Member<D>& member = members_[slot];
    member.give = body.inverse_mass;
    member.round = is_round(body.inertia);
    member.landed = false;
    Matrix<turns<D>> inverse_root;
    if (!body.free()) {
      member.root = driven_root * Matrix<turns<D>>::identity();
      inverse_root = (1 / driven_root) * Matrix<turns<D>>::identity();
    } else if (member.round) {
      const double root = std::sqrt(body.inverse_inertia[0][0]);
      member.root = root * Matrix<turns<D>>::identity();
      inverse_root = (root * body.inertia[0][0]) * Matrix<turns<D>>::identity();
    } else {
      member.root = on_spins(body.pose.turn) * cholesky(body.inverse_inertia);
      inverse_root = inverse(member.root);
    }
    const auto pack = [&](Packed<D>& packed, const Motion<D>& motion) {
      narrow<D>(join<D>(linear(motion), inverse_root * angular(motion)), packed);
    };
    pack(earlier_[slot], body.velocity);
    pack(velocities_[slot], body.velocity + time_ / 2 * acceleration(body, body.pose.turn, scene_->gravity));
    displacements_[slot] = {};
  });
}

// Gravity and the impulses as they stand change a velocity just as they did last time, so no sweep is needed.
template <int D>
void Crowd<D>::carry_on(int begin, int end, Pass pass) {
  const float time = pass == Pass::second_half ? static_cast<float>(time_) : 0;
  for_each_row(
      end - begin, 8 * body_grain,
      [time, now = &velocities_[begin], before = &earlier_[begin], moved = &displacements_[begin]](std::size_t i) {
        const Packed<D> velocity = now[i];
        now[i] = plus(velocity, 1, plus(velocity, -1, before[i]));
        before[i] = velocity;
        if (time > 0) moved[i] = plus(moved[i], time, velocity);
      });
}

template <int D>
void Crowd<D>::sweep(int slab, Pass pass) {
  const Sweep<D> job{
      pass, static_cast<float>(time_), slabs_.free(), velocities_.data(), displacements_.data(), softness_, settling_};
  Load& load = loads_[slab];
  const std::span<Batch<D>> all(load.batches.data(), load.colours.back());
  if (all.size() <= 4 * batch_grain) return sweep_batches(job, all);
  for (int colour = 0; colour <= colour_count; ++colour) {
    const auto batches = all.subspan(load.colours[colour], load.colours[colour + 1] - load.colours[colour]);
    if (batches.empty()) continue;
    const std::size_t pairs = (batches.size() + 1) / 2;
    for_ranges(pairs, colour < colour_count ? batch_grain / 2 : pairs, [&](std::size_t begin, std::size_t end) {
      sweep_batches(job, batches.first(std::min(2 * end, batches.size())).subspan(2 * begin));
    });
  }
}

// A few bodies go through each stage together, since the processor can overlap only short chains of operations.
template <int D>
void Crowd<D>::land(int begin, int end) {
  static constexpr int together = 16;
  for_each_row((end - begin + together - 1) / together, body_grain / together, [this, begin, end](std::size_t index) {
    const int first = begin + together * static_cast<int>(index);
    const int count = std::min(together, end - first);
    std::array<Moving<D>, together> states;
    for (int i = 0; i < count; ++i) {
      prefetch(scene_->bodies[slabs_.body(std::min(first + i + together, end - 1))]);
      states[i] = landing_of(first + i);
    }
    for (int i = 0; i < count; ++i) {
      if (!members_[first + i].landed) arrive(scene_->bodies[slabs_.body(first + i)], states[i]);
    }
  });
}

// Coasts at the step's mean velocity, which brings in the gyroscopic terms, and ends with the momentum that was found.
template <int D>
Moving<D> Crowd<D>::landing_of(int slot) const {
  const Body<D>& body = scene_->bodies[slabs_.body(slot)];
  Moving<D> state = coast(body, {body.pose, to_mean_force_ * unpack(slot, displacements_[slot])}, dt_);
  state.velocity = unpack(slot, velocities_[slot]);
  if constexpr (D == 3) {
    if (members_[slot].round) return state;
    const Vector<3> momentum = body.pose.turn * (body.inertia * (angular(state.velocity) * body.pose.turn));
    state.velocity =
        join<3>(linear(state.velocity), state.pose.turn * (body.inverse_inertia * (momentum * state.pose.turn)));
  }
  return state;
}

template class Crowd<2>;
template class Crowd<3>;

}  // namespace lusine::rigid
