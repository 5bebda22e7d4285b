// Writes `world.joints`, and the pins and lines that draw the joints.
#pragma once

#include "native/table.h"
#include "rigid/world.h"

namespace lusine::rigid_glue {

template <int D>
class JointTable {
 public:
  explicit JointTable(const native::Call& call);

  const native::Table& table() const { return table_; }

  // The row of a joint that has just been added or removed.
  void write_changed(const rigid::World<D>& world, int index);
  void write_step(const rigid::World<D>& world);

  // Writes what `write_step` has put off, and draws the joints as they now are.
  void publish(const rigid::World<D>& world);

 private:
  void write_rows(const rigid::World<D>& world, int first, int end);
  void draw(const rigid::Scene<D>& scene);

  native::Table table_, anchors_, cords_, coils_;
  native::Field first_, second_, length_, angle_, force_, torque_, energy_, broken_, removed_;
  native::Field anchor_, cord_, coil_;
  bool eager_;  // The rows are written after each step.
  bool behind_ = false;
};

}  // namespace lusine::rigid_glue
