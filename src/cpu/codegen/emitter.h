// What uniform code and kernels have in common: arithmetic, locals, control and indexed rows.
//
// As in ISPC (Pharr and Mark 2012), a value that is the same in every lane is a scalar, and control that differs
// between lanes runs under a mask. Code that can fault or loop is never entered with every lane off.
#pragma once

#include <vector>

#include "cpu/codegen/builder.h"
#include "cpu/values.h"

namespace lusine::cpu::codegen {

class Emitter {
 public:
  virtual ~Emitter() = default;
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;

 protected:
  struct ColumnAddress {
    Value* rows;
    ir::Type type;
  };

  // A fault fills in `alarm` and goes to `failed`.
  Emitter(Builder& builder, const Values& values, int lanes, Value* alarm, BasicBlock* failed);

  virtual ColumnAddress column(ir::ColumnId column) = 0;
  // The instructions that this class does not know. Returns the result, if there is one.
  virtual Value* emit_own(const ir::Instruction& instruction) = 0;
  // The position of the row in the first lane.
  virtual Value* first_row() = 0;

  void emit(const ir::Block& block);
  Value* emit(const ir::Instruction& instruction);

  // A value with a stride is held as its first lane.
  Value* held(ir::ValueId value) const { return made_[at(value)]; }
  Value* vector(ir::ValueId value);
  Value* natural(ir::ValueId value) { return values_->uniform(value) ? held(value) : vector(value); }
  void set_local(ir::ValueId local, Value* value);
  Value* get_local(ir::ValueId local);

  void raise_if(Value* wrong, ir::FaultId fault, llvm::ArrayRef<ir::ValueId> shown);
  void check_finite(const ir::Instruction& store);

  Builder& builder_;
  const Values* values_;
  const Values* swept_ = nullptr;  // Null if no loop is to be swept.
  int lanes_;
  Value* alarm_;
  BasicBlock* failed_;
  Value* mask_ = nullptr;
  int depth_ = 0;  // The diverging blocks around this point.
  bool quick_roots_ = false;

 private:
  Value* emit_pure(const ir::Instruction& instruction);
  Value* fuse(const ir::Instruction& sum);
  Value* emit_local(const ir::Instruction& local);
  Value* emit_gather(const ir::Instruction& gather);
  void emit_scatter(const ir::Instruction& scatter);
  void emit_if(const ir::Instruction& branch);
  void emit_while(const ir::Instruction& loop);
  void emit_for(const ir::Instruction& loop);
  void emit_for_each_lane(const ir::Instruction& loop);
  void emit_sweep(const ir::Instruction& loop);
  void emit_masked(const ir::Block& block, Value* mask);
  void emit_if_any(const ir::Block& block, Value* mask);
  void masked_loop(llvm::function_ref<Value*()> test, Action body);
  Value* all_lanes() { return mask_ != nullptr ? mask_ : builder_.constant(ir::Type::boolean, 1, lanes_); }

  std::vector<Value*> made_;
  std::vector<int> local_depths_;
  std::vector<const ir::Block*> made_in_;
  const ir::Block* block_ = nullptr;
};

}  // namespace lusine::cpu::codegen
