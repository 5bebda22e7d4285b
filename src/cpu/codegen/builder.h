// LLVM's builder, with the IR's types and arithmetic. Each operation takes scalars or vectors alike.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "cpu/machine.h"
#include "ir/program.h"

namespace lusine::cpu::codegen {

using llvm::BasicBlock;
using llvm::Value;
using Operands = llvm::ArrayRef<Value*>;
using Action = llvm::function_ref<void()>;

// 0 for a scalar.
int lanes_of(const Value* value);

class Builder : public llvm::IRBuilder<> {
 public:
  Builder(llvm::Function& function, const Machine& machine, ir::Precision precision);

  const Machine& machine() const { return machine_; }
  llvm::Module& module() const { return *function_.getParent(); }

  // Types. With 0 lanes they are scalars. In memory a boolean takes 32 bits.
  llvm::Type* type(ir::Type type, int lanes = 0);
  llvm::Type* held_type(ir::Type type, int lanes = 0);
  static llvm::Type* with_lanes(llvm::Type* element, int lanes);
  Value* constant(ir::Type type, double value, int lanes = 0);
  Value* to_held(Value* value);
  Value* from_held(Value* value, ir::Type type);
  Value* to_double(Value* value, ir::Type type);

  // Memory.
  llvm::AllocaInst* cell(llvm::Type* type);
  Value* get(llvm::AllocaInst* cell) { return CreateLoad(cell->getAllocatedType(), cell); }
  Value* at_byte(Value* base, std::size_t offset) { return CreateConstGEP1_64(getInt8Ty(), base, offset); }
  Value* at_row(Value* column, ir::Type type, Value* position);
  Value* load(ir::Type type, Value* address, int lanes = 0);
  void store(Value* value, Value* address);

  // Vectors. A null mask has every lane on.
  Value* spread(Value* value, int lanes);
  Value* ramp(Value* first, int stride, int lanes);
  Value* slice(Value* vector, int first, int count, int stride = 1);
  Value* both(Value* mask, Value* condition) { return mask == nullptr ? condition : CreateAnd(mask, condition); }
  Value* blend(Value* mask, Value* on, Value* off) { return mask == nullptr ? on : CreateSelect(mask, on, off); }
  Value* any(Value* mask);
  Value* first_lane(Value* mask);
  // Without AVX-512, a mask that crosses a branch is cheapest with lanes as wide as a real's.
  Value* widen(Value* mask);
  Value* narrow(Value* wide);

  // Control.
  BasicBlock* block(const char* name);
  void when(Value* condition, Action then, Action otherwise = {});
  void rarely(Value* condition, BasicBlock* rare, BasicBlock* usual);
  // Runs `body` with a counter that goes from `begin` by `step` while it is below `end`.
  void count(Value* begin, Value* end, int step, llvm::function_ref<void(Value*)> body);

  // Arithmetic (arithmetic.cpp). `from` is the type of the last operand.
  Value* apply(ir::Op op, ir::Type result, ir::Type from, Operands operands);
  Value* multiply_add(Value* a, Value* b, Value* c);
  Value* not_finite(Value* value);
  // A vector's reciprocal square root with more throughput, and more latency, than `apply` gives.
  Value* quick_rsqrt(Value* x, Value* mask);

 private:
  Value* on_reals(ir::Op op, Operands operands);
  Value* on_integers(ir::Op op, bool is_signed, Operands operands);
  Value* convert(Value* value, ir::Type to, ir::Type from);
  Value* truncate(Value* value, ir::Type to);
  Value* extreme(bool least, Value* a, Value* b);
  Value* floor_divide(Value* a, Value* b, bool is_signed);
  Value* elementary(ir::Op op, Operands operands);
  Value* in_pieces(Operands operands, int lanes, llvm::function_ref<Value*(Operands)> piece);
  Value* estimate_rsqrt(Value* x);
  Value* refined_rsqrt(Value* x);
  Value* paired_rsqrt(Value* x);
  Value* mended(Value* quick, Value* failed, llvm::function_ref<Value*()> careful);

  llvm::Function& function_;
  const Machine& machine_;
  llvm::Type* real_;
};

}  // namespace lusine::cpu::codegen
