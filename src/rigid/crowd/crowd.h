// The quick way to step large piles: the same halves of substeps as a mechanism, but with one sweep over the contacts
// in each, in single precision and with the directions of the step's start. The pile is cut into slabs, which threads
// share, and a slab's contacts are coloured so that those of one colour share no free body and can run in vector lanes.
#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "rigid/crowd/ballast.h"
#include "rigid/crowd/crowd_joints.h"
#include "rigid/crowd/filling.h"
#include "rigid/crowd/slabs.h"
#include "rigid/scene/flight.h"

namespace lusine::rigid {

// It holds only buffers between steps.
template <int D>
class Crowd {
 public:
  void advance(Scene<D>& scene, const Plan& plan, const Throng& throng, double dt);

 private:
  static constexpr int colour_count = 64;
  using MassFor = std::function<double(double force, double friction)>;

  // A slab's contacts.
  struct Load {
    std::vector<Batch<D>> batches;
    // Where each colour's batches begin and end. Those of one further colour share bodies, and hold a contact each.
    std::array<int, colour_count + 2> colours{};
    std::vector<Seating> seatings;
  };

  double substeps_for(double rate) const;
  int with_joints(double wanted) const;
  bool bears() const { return burden_.force > 0 && shock_.span == 0; }
  bool may_repeat() const { return burden_.force > 0 || shock_.span > 0 || !joints_.empty(); }
  void bear(const Throng& throng);
  Vector<D> momentum_gained() const;
  bool solve(int substeps);
  void run_to(int phase);
  void make_room();
  void work(int slab, int stage);
  void enlist(int begin, int end);
  void carry_on(int begin, int end, Pass pass);
  void sweep(int slab, Pass pass);
  void land(int begin, int end);
  Moving<D> landing_of(int slot) const;
  Motion<D> unpack(int slot, const Packed<D>& packed) const;

  // In crowd_shocks.cpp.
  bool settle(int stage, Pass pass);
  std::pair<double, double> latest_change() const;
  double greatest_gain() const;

  // In crowd_contacts.cpp.
  void for_each_force(bool latest, const auto& work) const;
  double rate_for_forces(bool latest) const;
  double greatest_strain() const;
  bool weigh_down(bool latest, const MassFor& mass_for);
  double force_from_outside() const;
  void fill(int slab);
  void drain(int slab);
  void colour(int slab);

  Scene<D>* scene_ = nullptr;
  double dt_ = 0;
  double time_ = 0;           // Of a substep.
  double to_force_ = 0;       // From the impulse of half a substep,
  double to_mean_force_ = 0;  // and from that of the step.
  double push_rate_ = 0;      // The most at which an overlap is undone, in sizes a second.
  int landing_ = 0;           // The last stage.
  int phases_done_ = 0;
  bool newly_cut_ = false;
  double luxury_ = 1;  // It takes so many times the substeps that it needs.
  Burden burden_;
  Shock shock_;
  Softness softness_;
  Settling settling_;
  Slabs slabs_;

  std::vector<Member<D>> members_;  // These are by slot.
  std::vector<Packed<D>> velocities_;
  std::vector<Packed<D>> earlier_;    // The velocities before the latest half substep.
  std::vector<Packed<D>> unsettled_;  // In a shock, those of a few sweeps ago.
  std::vector<Packed<D>> displacements_;
  std::vector<std::uint64_t> taken_;  // Colours, as bits.

  std::vector<Load> loads_;
  std::vector<int> lanes_;  // By link, counting across its slab's batches.
  // Slabs that are done leave their batches for those ahead, while these are still in the cache.
  std::vector<std::vector<Batch<D>>> spare_;
  std::mutex spare_mutex_;

  CrowdJoints<D> joints_;
  Ballast<D> ballast_;
};

}  // namespace lusine::rigid
