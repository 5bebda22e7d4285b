// Forward differentiation: beside each instruction goes one that does the same to its derivatives, which are called
// tangents. Each variable, column and local that needs them gets one of its own for each direction.
#pragma once

#include <functional>
#include <map>

#include "derive/dependence.h"
#include "derive/reals.h"

namespace lusine::derive {

class Tangents {
 public:
  // Only what is `active` in a direction has a tangent in it.
  Tangents(ir::Program& program, Marks active) : program_(program), active_(std::move(active)) {}

  // The tangent of a value from outside the code that is carried.
  void seed(ir::ValueId value, int direction, ir::ValueId tangent) { values_[{value, direction}] = tangent; }

  // Adds the code for tangents to a block.
  void carry(ir::Block& block);

  // None if it is zero. A value must have been carried.
  ir::ValueId of(ir::ValueId value, int direction) const;
  ir::VariableId of(ir::VariableId variable, int direction);
  ir::ColumnId of(ir::ColumnId column, int direction);

 private:
  // A kernel's share in a least or greatest value: each row's own, the number of times that it came, and the sums of
  // its tangents. They are locals of the kernel, and then columns.
  struct Extreme {
    ir::Op combine = ir::Op::minimum;
    std::vector<ir::ValueId> locals;
    std::vector<ir::ColumnId> columns;
  };

  void for_each_direction(const Holder& holder, const std::function<void(int)>& work) const;
  Real or_zero(ir::Maker& code, ir::ValueId value, int direction) const;
  bool carry_square(ir::Maker& code, const ir::Instruction& instruction);
  void measure_change(ir::Maker& code, ir::Instruction& instruction) const;
  void carry_pure(ir::Maker& code, const ir::Instruction& instruction);
  void mirror(ir::Maker& code, const ir::Instruction& instruction);
  void carry_solve(ir::Maker& code, const ir::Instruction& solve);

  // In tangents_extremes.cpp.
  void carry_kernel(ir::Block& out, ir::Instruction kernel);
  void note_extreme(ir::Maker& code, const ir::Instruction& reduce);
  void settle_extreme(ir::Maker& code, const ir::Instruction& kernel, ir::ValueId local, ir::ValueId before);

  ir::Program& program_;
  Marks active_;
  ir::Constants constants_;
  std::map<ir::ValueId, ir::Instruction> corners_;  // Roots and absolute values.
  std::map<std::pair<ir::ValueId, int>, ir::ValueId> values_;
  std::map<std::pair<ir::VariableId, int>, ir::VariableId> variables_;
  std::map<std::pair<ir::ColumnId, int>, ir::ColumnId> columns_;
  std::map<ir::ValueId, Extreme> extremes_;  // Of the kernel at hand, by the local that it reduces into.
};

}  // namespace lusine::derive
