// What uniform code and kernels have in common: arithmetic, locals, control and indexed rows.
//
// As on the CPU, a value that is the same in every lane is a scalar, and control that differs between lanes runs under
// a mask. Code that can fault, loop or take an index is never entered with every lane off. A function gives 1 if it
// has raised a fault.
#pragma once

#include "simd/values.h"
#include "wasm/builder.h"
#include "wasm/layout.h"

namespace lusine::wasm {

// What all of a module's functions are made from.
struct Unit {
  const ir::Program& program;
  Layout layout;
  Imports imports;
  Module module;
};

class Emitter {
 public:
  virtual ~Emitter() = default;
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;

 protected:
  struct Rows {
    Kind kind = Kind::integer;
    Value first;  // Its address.
  };

  Emitter(Unit& unit, const simd::Values& values);

  virtual Rows column(ir::ColumnId column) = 0;
  virtual ir::FaultId fault_of(ir::FaultId fault) const { return fault; }
  // The instructions that this class does not know. Gives the result, if there is one.
  virtual Value emit_own(const ir::Instruction& instruction) = 0;
  virtual Value vector(ir::ValueId value);

  // `last` is called while the block's values are still to be had.
  void emit(const ir::Block& block, const Action& last = {});
  Value emit(const ir::Instruction& instruction);
  // Adds the function to the module, and gives its number.
  std::uint32_t finish();

  Kind kind_of(ir::Type type) const { return wasm::kind_of(type, unit_->program.precision); }
  static Address at_byte(std::uint32_t bytes) { return {Builder::integer(0), bytes}; }
  Rows rows_of(ir::ColumnId column);
  // `row` is not negative, but `row + step` may be, or be past the end, by less than the layout's margin.
  Address at_row(const Rows& rows, const Value& row, int step = 0);
  Value gather(const Rows& rows, const Value& positions);

  // A value with a stride is held as its first lane.
  const Value& held(ir::ValueId value) const { return made_[at(value)]; }
  Value natural(ir::ValueId value) { return values_->uniform(value) ? held(value) : vector(value); }
  Value masked(const Value& condition);
  void for_each_lane(const std::function<void(int lane)>& work);

  void raise(ir::FaultId fault);
  void raise_if(const Value& wrong, ir::FaultId fault, std::span<const ir::ValueId> shown = {});
  void check_finite(const ir::Instruction& store);

  Unit* unit_;
  Builder builder_;
  const simd::Values* values_;
  std::optional<Value> mask_;

 private:
  Value emit_pure(const ir::Instruction& instruction);
  void emit_set(const ir::Instruction& set);
  Value emit_gather(const ir::Instruction& gather);
  void emit_scatter(const ir::Instruction& scatter);
  void emit_if(const ir::Instruction& branch);
  void emit_while(const ir::Instruction& loop);
  void emit_for(const ir::Instruction& loop);
  void under(const Value& mask, const Action& body);
  void masked_loop(const std::function<Value()>& test, const Action& body);

  int depth_ = 0;  // The diverging blocks around this point.
  std::vector<Value> made_;
  std::vector<int> local_depths_;
};

// Makes a kernel's function. It takes its range and then its inputs from the layout's `passing` slots, and leaves its
// reductions there, sums of reals as doubles.
std::uint32_t define_kernel(Unit& unit, const simd::Kernel& kernel, const simd::Bindings& bindings);

// Makes a function that runs a stage once.
std::uint32_t define_stage(Unit& unit, const simd::Values& values, const ir::Block& stage);

}  // namespace lusine::wasm
