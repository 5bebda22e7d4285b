#include "cpu/codegen/builder.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/MDBuilder.h>

namespace lusine::cpu::codegen {

int lanes_of(const Value* value) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return vector == nullptr ? 0 : static_cast<int>(vector->getNumElements());
}

Builder::Builder(llvm::Function& function, const Plan& plan)
    : IRBuilder(function.getContext()),
      function_(function),
      machine_(plan.machine),
      real_(plan.program.precision == ir::Precision::single ? getFloatTy() : getDoubleTy()) {
  SetInsertPoint(block("entry"));
  if (plan.sites) begin_marks(*plan.sites);
}

llvm::Type* Builder::with_lanes(llvm::Type* element, int lanes) {
  return lanes == 0 ? element : llvm::FixedVectorType::get(element, lanes);
}

llvm::Type* Builder::type(ir::Type type, int lanes) {
  return type == ir::Type::boolean ? with_lanes(getInt1Ty(), lanes) : held_type(type, lanes);
}

llvm::Type* Builder::held_type(ir::Type type, int lanes) {
  return with_lanes(type == ir::Type::real ? real_ : getInt32Ty(), lanes);
}

Value* Builder::constant(ir::Type of, double value, int lanes) {
  if (of == ir::Type::real) return llvm::ConstantFP::get(type(of, lanes), value);
  if (of == ir::Type::boolean) return llvm::ConstantInt::getBool(type(of, lanes), value != 0);
  return llvm::ConstantInt::get(type(of, lanes), static_cast<std::uint32_t>(static_cast<std::int64_t>(value)));
}

Value* Builder::to_held(Value* value) {
  if (!value->getType()->isIntOrIntVectorTy(1)) return value;
  return CreateZExt(value, held_type(ir::Type::boolean, lanes_of(value)));
}

Value* Builder::from_held(Value* value, ir::Type type) {
  return type == ir::Type::boolean ? CreateIsNotNull(value) : value;
}

Value* Builder::to_double(Value* value, ir::Type type) {
  llvm::Type* to = with_lanes(getDoubleTy(), lanes_of(value));
  if (type == ir::Type::real) return CreateFPExt(value, to);
  return type == ir::Type::integer ? CreateSIToFP(value, to) : CreateUIToFP(value, to);
}

llvm::AllocaInst* Builder::cell(llvm::Type* type) {
  BasicBlock& entry = function_.getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

Value* Builder::at_row(Value* column, ir::Type type, Value* position) {
  if (auto* narrowed = llvm::dyn_cast<llvm::TruncInst>(position); narrowed != nullptr && narrowed->hasNoSignedWrap()) {
    position = narrowed->getOperand(0);
  }
  return CreateGEP(held_type(type), column, CreateSExt(position, with_lanes(getInt64Ty(), lanes_of(position))));
}

Value* Builder::load(ir::Type type, Value* address, int lanes) {
  return from_held(CreateAlignedLoad(held_type(type, lanes), address, llvm::Align(4)), type);
}

void Builder::store(Value* value, Value* address) { CreateAlignedStore(to_held(value), address, llvm::Align(4)); }

void Builder::forget(Value* address) {
  auto* type = llvm::FunctionType::get(getVoidTy(), getPtrTy(), false);
  CreateCall(llvm::InlineAsm::get(type, "", "r,~{memory}", true), address);
}

Value* Builder::spread(Value* value, int lanes) {
  return lanes == 0 || lanes_of(value) > 0 ? value : CreateVectorSplat(lanes, value);
}

Value* Builder::ramp(Value* first, int stride, int lanes) {
  llvm::SmallVector<llvm::Constant*> steps;
  for (int lane = 0; lane < lanes; ++lane) steps.push_back(getInt32(lane * stride));
  return CreateAdd(spread(first, lanes), llvm::ConstantVector::get(steps));
}

Value* Builder::slice(Value* vector, int first, int count, int stride) {
  if (count == lanes_of(vector)) return vector;
  llvm::SmallVector<int> lanes;
  for (int lane = 0; lane < count; ++lane) lanes.push_back(first + lane * stride);
  return CreateShuffleVector(vector, lanes);
}

Value* Builder::any(Value* mask) {
  return lanes_of(mask) == 0 ? mask : CreateIsNotNull(CreateBitCast(mask, getIntNTy(lanes_of(mask))));
}

Value* Builder::first_lane(Value* mask) {
  Value* bits = CreateZExt(CreateBitCast(mask, getIntNTy(lanes_of(mask))), getInt32Ty());
  return CreateBinaryIntrinsic(llvm::Intrinsic::cttz, bits, getFalse());
}

Value* Builder::widen(Value* mask) {
  if (machine_.vector_bytes == 64) return mask;
  return CreateSExt(mask, with_lanes(getIntNTy(real_->getScalarSizeInBits()), lanes_of(mask)));
}

Value* Builder::narrow(Value* wide) { return machine_.vector_bytes == 64 ? wide : CreateIsNeg(wide); }

BasicBlock* Builder::block(const char* name) { return BasicBlock::Create(getContext(), name, &function_); }

void Builder::when(Value* condition, Action then, Action otherwise) {
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(condition)) {
    if (const Action taken = known->isOne() ? then : otherwise) taken();
    return;
  }
  BasicBlock* yes = block("then");
  BasicBlock* after = block("after");
  BasicBlock* no = otherwise ? block("else") : after;
  CreateCondBr(condition, yes, no);
  for (const auto& [start, action] : {std::pair(yes, then), std::pair(no, otherwise)}) {
    if (!action) continue;
    SetInsertPoint(start);
    action();
    CreateBr(after);
  }
  SetInsertPoint(after);
}

void Builder::rarely(Value* condition, BasicBlock* rare, BasicBlock* usual) {
  CreateCondBr(condition, rare, usual, llvm::MDBuilder(getContext()).createUnlikelyBranchWeights());
}

Value* Builder::mended(Value* usual, Value* condition, llvm::function_ref<Value*()> mend) {
  BasicBlock* before = GetInsertBlock();
  BasicBlock* rare = block("mend");
  BasicBlock* after = block("after");
  rarely(condition, rare, after);
  SetInsertPoint(rare);
  Value* careful = mend();
  BasicBlock* mending = GetInsertBlock();
  CreateBr(after);
  SetInsertPoint(after);
  llvm::PHINode* result = CreatePHI(usual->getType(), 2);
  result->addIncoming(usual, before);
  result->addIncoming(careful, mending);
  return result;
}

void Builder::count(Value* begin, Value* end, int step, llvm::function_ref<void(Value*)> body) {
  when(CreateICmpSLT(begin, end), [&] {
    BasicBlock* before = GetInsertBlock();
    BasicBlock* loop = block("loop");
    CreateBr(loop);
    SetInsertPoint(loop);
    llvm::PHINode* counter = CreatePHI(begin->getType(), 2);
    counter->addIncoming(begin, before);
    body(counter);
    Value* next = CreateNSWAdd(counter, llvm::ConstantInt::get(begin->getType(), step));
    counter->addIncoming(next, GetInsertBlock());
    BasicBlock* after = block("after");
    CreateCondBr(CreateICmpSLT(next, end), loop, after);
    SetInsertPoint(after);
  });
}

}  // namespace lusine::cpu::codegen
