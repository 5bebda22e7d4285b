// What uniform code and kernels have in common: arithmetic, locals, control and indexed rows.
//
// As in ISPC (Pharr and Mark 2012), a value that is the same in every lane is a scalar, and control that differs
// between lanes runs under a mask. Code that can fault or loop is never entered with every lane off.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "cpu/analysis.h"
#include "cpu/codegen/builder.h"
#include "cpu/interruptions.h"

namespace lusine::cpu::codegen {

// A fault, or an interrupt that is set, fills in `alarm` and goes to `failed`.
struct Exits {
  Value* alarm = nullptr;
  Value* interrupt = nullptr;
  BasicBlock* failed = nullptr;
};

class Emitter {
 public:
  virtual ~Emitter() = default;
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;

 protected:
  // How reciprocal square roots are taken. Those on trust leave their doubts to be tested later.
  enum class Roots : std::uint8_t { exact, checked, on_trust };

  struct ColumnAddress {
    Value* rows;
    ir::Type type;
  };

  Emitter(Builder& builder, const ir::Block& code, const Values& values, int lanes, const Exits& exits);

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
  // `loop` is null between steps.
  void leave_if_interrupted(const ir::Instruction* loop);

  Builder& builder_;
  const Values* values_;
  const Values* swept_ = nullptr;  // Null if no loop is to be swept.
  int lanes_;
  Value* alarm_;
  Value* interrupt_;
  BasicBlock* failed_;
  Value* mask_ = nullptr;
  int depth_ = 0;  // The diverging blocks around this point.
  Roots roots_ = Roots::exact;
  int trusted_turns_ = 0;

 private:
  // Of the loop whose roots are being taken on trust.
  struct Trust {
    const ir::Instruction* loop = nullptr;
    int depth = 0;
    llvm::AllocaInst* doubts = nullptr;
    std::set<ir::ValueId> witnessed_roots;
    std::set<ir::ValueId> shared_quotients;
  };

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
  void scatter_without_branches(const ir::Instruction& scatter, Value* value);
  void in_stretches(const ir::Instruction& loop, Value* begin, Value* end, int stretch,
                    llvm::function_ref<void(Value*, Value*)> run);
  void take_turns(const ir::Instruction& loop, Value* first, Value* last, Action body);
  void counted_loop(const ir::Instruction& loop, Value* begin, Value* end, Action body);
  void masked_loop(const ir::Instruction& loop, llvm::function_ref<Value*()> test, Action body);
  Value* all_lanes() { return mask_ != nullptr ? mask_ : builder_.constant(ir::Type::boolean, 1, lanes_); }

  // In pair_loops.cpp.
  bool by_reciprocal(ir::ValueId quotient) const {
    return roots_ == Roots::on_trust && trust_.shared_quotients.contains(quotient);
  }
  Value* in_quicker_form(const ir::Instruction& instruction);
  Value* emit_rsqrt(ir::ValueId result, Value* x);
  void emit_in_haste(const ir::Instruction& loop);
  void emit_stretch(const ir::Instruction& loop, Value* first, Value* last, Value* near, Operands in_memory);
  Value* park_invariants(const ir::Instruction& loop);
  Value* has_doubts(const std::vector<ir::ValueId>& changed);

  LoopNumbers loop_numbers_;
  std::map<ir::ValueId, Value*> parked_;  // Addresses.
  Trust trust_;
  std::vector<Value*> made_;
  std::vector<int> local_depths_;
  std::vector<const ir::Block*> made_in_;
  const ir::Block* block_ = nullptr;
};

}  // namespace lusine::cpu::codegen
