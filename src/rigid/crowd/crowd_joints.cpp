#include "rigid/crowd/crowd_joints.h"

#include <atomic>
#include <utility>

#include "rigid/crowd/packed.h"
#include "rigid/mechanism/mechanism.h"
#include "rigid/scene/pace.h"
#include "rigid/support/parallel.h"

namespace lusine::rigid {
namespace {

constexpr std::size_t member_grain = 128;

// The packed velocities of one member in each lane, side by side.
template <class T, int D>
LUSINE_INLINE Motion<D, T> side_by_side(const std::array<Packed<D>*, lane_count<T>>& packed) {
  Motion<D, T> motion{};
  for (int i = 0; i < freedoms<D>; ++i) {
    if constexpr (lane_count<T> == 1) {
      motion[i] = packed[0]->entries[i];
    } else {
      motion[i] =
          Four::Lanes{packed[0]->entries[i], packed[1]->entries[i], packed[2]->entries[i], packed[3]->entries[i]};
    }
  }
  return motion;
}

}  // namespace

template <int D>
void CrowdJoints<D>::for_each_pack(const auto& work) {
  const std::size_t grain = std::max<std::size_t>(1, packs_.size() * member_grain / members_.size());
  for_each_index(packs_.size(), grain, [&](std::size_t i) {
    const Pack& pack = packs_[i];
    const auto members = std::span(members_).subspan(solvers_[i].first_member);
    if (pack.count == 1) {
      work(pack, solvers_[i].single, members);
    } else {
      work(pack, solvers_[i].four, members);
    }
  });
}

template <int D>
void CrowdJoints<D>::begin(Scene<D>& scene, const std::vector<int>& joints, double dt) {
  scene_ = &scene;
  dt_ = dt;
  elapsed_ = 0;
  fresh_ = true;
  substeps_ = 0;
  members_.clear();
  if (joints.empty()) return;
  islands_ = components_.find(scene, joints);
  packer_.lay_out(scene, islands_);
  wanted_.clear();
  for (int i = 0; i < std::ssize(islands_); ++i) wanted_.emplace_back(0, i);
  packs_ = packer_.pack(wanted_);
  if (solvers_.size() < packs_.size()) solvers_.resize(packs_.size());
  for (auto solvers = solvers_.begin(); const Pack& pack : packs_) {
    solvers++->first_member = members_.size();
    for (const Island* island : std::span(pack.islands).first(pack.count)) {
      for (const int body : island->bodies) members_.push_back({body});
    }
  }
  demands_.resize(islands_.size());
  for_each_pack([&](const Pack& pack, auto& solver, std::span<Member>) {
    const auto islands = std::span(pack.islands).first(pack.count);
    solver.velocities.resize(pack.layout->topology.free);
    for (auto* each : {&solver.roots, &solver.inverse_roots}) each->resize(solver.velocities.size());
    solver.linkage.load(scene, *pack.layout, islands, dt);
    bool moved = false;
    for (int lane = 0; lane < std::ssize(islands); ++lane) {
      demands_[pack.numbers[lane]].measure(scene, *islands[lane], *pack.layout, dt);
      if (!solver.linkage.tangled(lane)) continue;
      Mechanism<D>(scene, *islands[lane], dt).mend();
      moved = true;
    }
    if (moved) solver.linkage.load(scene, *pack.layout, islands, dt);
  });
  substeps_ = demanded();
}

template <int D>
int CrowdJoints<D>::demanded() const {
  const double most = std::ranges::max_element(demands_, {}, &Demand::most)->most();
  return static_cast<int>(std::ceil(std::min<double>(most_jointed_substeps, most * dt_)));
}

template <int D>
void CrowdJoints<D>::restart() {
  if (empty()) return;
  elapsed_ = 0;
  fresh_ = true;
  for_each_pack([&](const Pack& pack, auto& solver, std::span<Member>) {
    solver.linkage.load(*scene_, *pack.layout, std::span(pack.islands).first(pack.count), dt_);
  });
}

// Joints that are still tangled may contradict each other, which no substeps can help.
template <int D>
bool CrowdJoints<D>::sufficed(int substeps) {
  if (empty()) return true;
  std::atomic<bool> failed = false;
  for_each_pack([&](const Pack& pack, auto& solver, std::span<Member>) {
    solver.linkage.finish();
    for (int lane = 0; lane < static_cast<int>(pack.count); ++lane) {
      if (solver.linkage.tangled(lane)) continue;
      if (solver.linkage.failed(lane)) {
        failed = true;
      } else {
        demands_[pack.numbers[lane]].learn(*scene_, *pack.islands[lane], *pack.layout, solver.linkage, lane);
      }
    }
  });
  substeps_ = std::max(demanded(), failed ? std::min(failure_factor * substeps, most_jointed_substeps) : 0);
  return substeps_ <= tolerated_shortfall * substeps;
}

template <int D>
void CrowdJoints<D>::solve(Pass pass, double time, std::span<Packed<D>> velocities) {
  act(pass, time, true, velocities);
}

template <int D>
void CrowdJoints<D>::rehearse(Pass pass, double time, std::span<Packed<D>> velocities) {
  if (!empty()) act(pass, time, false, velocities);
}

template <int D>
void CrowdJoints<D>::act(Pass pass, double time, bool ends, std::span<Packed<D>> velocities) {
  const bool fresh = std::exchange(fresh_, false);
  const bool first = pass == Pass::first_half;
  if (first && ends) elapsed_ += time;
  const bool last = ends && elapsed_ > dt_ - time / 2;
  for_each_pack([&]<class T>(const Pack& pack, Solver<T>& solver, std::span<Member> members) {
    const std::size_t count = solver.velocities.size();
    const auto member = [&](std::size_t i, std::size_t lane) -> const Member& {
      return members[std::min(lane, pack.count - 1) * count + i];
    };
    with_vectors([&] {
      if (fresh) solver.kicks.assign(count, {});
      for (std::size_t i = 0; i < count; ++i) {
        std::array<Packed<D>*, lane_count<T>> packed{};
        for (int lane = 0; lane < lane_count<T>; ++lane) {
          packed[lane] = &velocities[member(i, lane).slot];
          if (fresh) set_lane(solver.roots[i], lane, member(i, lane).root);
          if (fresh) set_lane(solver.inverse_roots[i], lane, inverse(member(i, lane).root));
        }
        const Motion<D, T> motion = side_by_side<T, D>(packed) - solver.kicks[i];
        solver.kicks[i] = -motion;
        solver.velocities[i] = join<D>(linear(motion), solver.roots[i] * angular(motion));
      }
      (ends ? solver.linkage : solver.understudy = solver.linkage).half_substep(first, time, last, solver.velocities);
      for (std::size_t i = 0; i < count; ++i) {
        const Motion<D, T>& velocity = solver.velocities[i];
        Motion<D, T> motion = join<D>(linear(velocity), solver.inverse_roots[i] * angular(velocity));
        for (T& entry : motion.entries)
          entry = each_lane([](double one) -> double { return static_cast<float>(one); }, entry);
        solver.kicks[i] += motion;
        for (int lane = 0; lane < lane_count<T>; ++lane) {
          narrow<D>(in_lane(motion, lane), velocities[member(i, lane).slot]);
        }
      }
    });
  });
}

template <int D>
void CrowdJoints<D>::finish() {
  for_each_pack([&](const Pack& pack, auto& solver, std::span<Member>) {
    for (int lane = 0; lane < static_cast<int>(pack.count); ++lane) solver.linkage.store(*pack.islands[lane], lane);
  });
}

template class CrowdJoints<2>;
template class CrowdJoints<3>;

}  // namespace lusine::rigid
