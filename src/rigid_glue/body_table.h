// Keeps `world.bodies` and the bodies of a rigid::World alike.
#pragma once

#include <vector>

#include "native/table.h"
#include "rigid_glue/values.h"

namespace lusine::rigid_glue {

// A body's row as the program last had it, so that only a real change replaces the world's exact value.
template <int D>
struct Written {
  rigid::Vector<D> position{};
  Orientation<D> orientation{};
  rigid::Vector<D> velocity{};
  rigid::Spin<D> spin{};

  bool operator==(const Written&) const = default;
};

template <int D>
class BodyTable {
 public:
  BodyTable(const native::Call& call, std::vector<Written<D>> written);

  const native::Table& table() const { return table_; }
  const std::vector<Written<D>>& written() const { return written_; }

  // Gives the world what the program has changed in the bodies from `first` to before `end`.
  void take_changes(rigid::World<D>& world, int first, int end);
  // Gives it the forces and torques, with one more load on the body `held`, and clears them.
  void take_loads(rigid::World<D>& world, int held, const rigid::Motion<D>& pull);

  // The row of a body that has just been added, and of one that has been changed or removed.
  void write_new(const rigid::World<D>& world, int index, const Orientation<D>& orientation);
  void write_changed(const rigid::World<D>& world, int index);

  // After bodies have been moved with no step.
  void write_poses(const rigid::World<D>& world) { write_motion(world, 0, static_cast<int>(written_.size()), false); }
  void write_step(const rigid::World<D>& world);
  // Writes what `write_step` has put off. It must come before the world's contacts change.
  void publish(const rigid::World<D>& world);

 private:
  void write_motion(const rigid::World<D>& world, int first, int end, bool stepped);
  void clear_forces(int index);

  native::Table table_;
  native::Field position_, orientation_, velocity_, spin_, force_, torque_;
  native::Field contact_force_, mass_, inertia_, colour_, removed_;
  std::vector<Written<D>> written_;
  std::vector<rigid::Vector<D>> sums_;  // A buffer for contact forces.
  bool loaded_ = true;                  // Some body may have a load.
  bool eager_;                          // Contact forces are written after each step,
  bool behind_ = false;                 // and else those of the last are still to be.
};

}  // namespace lusine::rigid_glue
