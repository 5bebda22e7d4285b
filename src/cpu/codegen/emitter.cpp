#include "cpu/codegen/emitter.h"

#include <llvm/IR/MDBuilder.h>

#include <limits>

#include "cpu/calls.h"
#include "cpu/pairs.h"

namespace lusine::cpu::codegen {

using ir::Op;
using ir::Type;

Emitter::Emitter(Builder& builder, const ir::Block& code, const Values& values, int lanes, const Exits& exits)
    : builder_(builder),
      values_(&values),
      lanes_(lanes),
      alarm_(exits.alarm),
      interrupt_(exits.interrupt),
      failed_(exits.failed),
      loop_numbers_(number_loops(code)),
      made_(values.size()),
      local_depths_(values.size()),
      made_in_(values.size()) {}

void Emitter::emit(const ir::Block& block) {
  const ir::Block* outer = std::exchange(block_, &block);
  const llvm::DebugLoc outer_mark = builder_.getCurrentDebugLocation();
  for (const ir::Instruction& instruction : block) {
    builder_.mark(instruction.place, instruction.library_place);
    Value* result = emit(instruction);
    if (result == nullptr || instruction.result == ir::ValueId::none) continue;
    made_[at(instruction.result)] = result;
    made_in_[at(instruction.result)] = &block;
  }
  builder_.SetCurrentDebugLocation(outer_mark);
  block_ = outer;
}

Value* Emitter::emit(const ir::Instruction& instruction) {
  if (ir::is_pure(instruction.op)) return emit_pure(instruction);
  const auto& operands = instruction.operands;
  switch (instruction.op) {
    case Op::local: return emit_local(instruction);
    case Op::get: return get_local(operands[0]);
    case Op::gather: return emit_gather(instruction);
    case Op::set: set_local(operands[0], natural(operands[1])); break;
    case Op::scatter: emit_scatter(instruction); break;
    case Op::if_: emit_if(instruction); break;
    case Op::while_: emit_while(instruction); break;
    case Op::for_: emit_for(instruction); break;
    case Op::require:
      raise_if(builder_.CreateNot(natural(operands[0])), instruction.fault, llvm::ArrayRef(operands).drop_front());
      break;
    default: return emit_own(instruction);
  }
  return nullptr;
}

Value* Emitter::vector(ir::ValueId value) {
  if (const auto found = parked_.find(value); found != parked_.end()) {
    return builder_.CreateLoad(builder_.type(Type::real, lanes_), found->second);
  }
  const int stride = values_->stride(value);
  return stride > 0 ? builder_.ramp(held(value), stride, lanes_) : builder_.spread(held(value), lanes_);
}

Value* Emitter::emit_pure(const ir::Instruction& instruction) {
  if (instruction.op == Op::constant) return builder_.constant(instruction.type, instruction.constant);
  if (Value* fused = fuse(instruction)) return fused;
  const bool varies = values_->stride(instruction.result) == Values::varying;
  if (Value* quick = varies ? in_quicker_form(instruction) : nullptr) return quick;
  llvm::SmallVector<Value*, 3> operands;
  for (const ir::ValueId operand : instruction.operands) operands.push_back(varies ? vector(operand) : held(operand));
  return builder_.apply(instruction.op, instruction.type, values_->type(instruction.operands.back()), operands);
}

// Fusing is decided here and not by LLVM, so that every copy of a kernel's body rounds alike.
Value* Emitter::fuse(const ir::Instruction& sum) {
  if (sum.type != Type::real || (sum.op != Op::add && sum.op != Op::subtract)) return nullptr;
  const bool uniform = values_->uniform(sum.result);
  const auto operand = [&](ir::ValueId value) { return uniform ? held(value) : vector(value); };
  for (const int side : {1, 0}) {
    const ir::ValueId product = sum.operands[side];
    const ir::Instruction& factors = values_->definition(product);
    if ((factors.op != Op::multiply && !by_reciprocal(product)) || values_->uses(product) != 1) continue;
    if (made_in_[at(product)] != block_ || values_->uniform(product) != uniform) continue;
    Value* factor = operand(factors.operands[0]);
    Value* term = operand(sum.operands[1 - side]);
    Value*& subtracted = side == 1 ? factor : term;
    if (sum.op == Op::subtract) subtracted = builder_.CreateFNeg(subtracted);
    Value* other = operand(factors.operands[1]);
    return builder_.multiply_add(factor, factors.op == Op::divide ? builder_.reciprocal(other) : other, term);
  }
  return nullptr;
}

Value* Emitter::emit_local(const ir::Instruction& local) {
  const bool uniform = values_->uniform(local.result);
  Value* initial = uniform ? held(local.operands[0]) : vector(local.operands[0]);
  if (!uniform && local.type == Type::boolean) initial = builder_.widen(initial);
  Value* cell = builder_.cell(initial->getType());
  builder_.CreateStore(initial, cell);
  local_depths_[at(local.result)] = depth_;
  return cell;
}

Value* Emitter::get_local(ir::ValueId local) {
  Value* value = builder_.get(llvm::cast<llvm::AllocaInst>(held(local)));
  return !values_->uniform(local) && values_->type(local) == Type::boolean ? builder_.narrow(value) : value;
}

void Emitter::set_local(ir::ValueId local, Value* value) {
  if (!values_->uniform(local)) {
    value = builder_.spread(value, lanes_);
    // Lanes that were already off where the local was made will never read it.
    if (depth_ > local_depths_[at(local)]) value = builder_.blend(mask_, value, get_local(local));
    if (values_->type(local) == Type::boolean) value = builder_.widen(value);
  }
  builder_.CreateStore(value, held(local));
}

Value* Emitter::emit_gather(const ir::Instruction& gather) {
  const auto [rows, type] = column(gather.column);
  const ir::ValueId position = gather.operands[0];
  const int stride = values_->stride(position);
  if (stride == 0) return builder_.load(type, builder_.at_row(rows, type, held(position)));
  // Some lane is on, and so in range, and the state's margins cover the rest.
  if (stride > 0) {
    Value* span = builder_.load(type, builder_.at_row(rows, type, held(position)), lanes_ * stride);
    return builder_.slice(span, 0, lanes_, stride);
  }
  Value* safe = builder_.blend(mask_, held(position), builder_.constant(Type::integer, 0, lanes_));
  llvm::Type* result = builder_.held_type(type, lanes_);
  if (builder_.machine().gathers) {
    return builder_.from_held(builder_.CreateMaskedGather(result, builder_.at_row(rows, type, safe), llvm::Align(4)),
                              type);
  }
  Value* gathered = llvm::PoisonValue::get(result);
  for (int lane = 0; lane < lanes_; ++lane) {
    Value* index = builder_.lane_index(safe, lane);
    Value* value = builder_.CreateLoad(result->getScalarType(), builder_.at_row(rows, type, index));
    gathered = builder_.CreateInsertElement(gathered, value, lane);
  }
  return builder_.from_held(gathered, type);
}

void Emitter::emit_scatter(const ir::Instruction& scatter) {
  const auto [rows, type] = column(scatter.column);
  const ir::ValueId position = scatter.operands[0];
  Value* value = builder_.to_held(vector(scatter.operands[1]));
  if (lanes_ == 0 || (values_->stride(position) == 1 && mask_ == nullptr)) {
    builder_.store(value, builder_.at_row(rows, type, held(position)));
  } else if (values_->stride(position) == 1) {
    builder_.CreateMaskedStore(value, builder_.at_row(rows, type, held(position)), llvm::Align(4), mask_);
  } else if ((depth_ > 0 || mask_ == nullptr) && !builder_.machine().gathers) {
    scatter_without_branches(scatter, value);
  } else {
    builder_.CreateMaskedScatter(value, builder_.at_row(rows, type, vector(position)), llvm::Align(4), mask_);
  }
  check_finite(scatter);
}

// A branch for each lane would often be foreseen wrongly, so the lanes that are off store to a cell that nothing reads.
// Unlike LLVM's own scatter, this takes the positions apart once for all the columns that share them.
void Emitter::scatter_without_branches(const ir::Instruction& scatter, Value* value) {
  const auto [rows, type] = column(scatter.column);
  Value* nowhere = builder_.cell(builder_.held_type(type));
  Value* on = builder_.CreateBitCast(all_lanes(), builder_.getIntNTy(lanes_));
  llvm::MDNode* erratic = llvm::MDBuilder(builder_.getContext()).createUnpredictable();
  Value* positions = vector(scatter.operands[0]);
  for (int lane = 0; lane < lanes_; ++lane) {
    Value* index = builder_.lane_index(positions, lane);
    Value* wanted = builder_.CreateIsNotNull(builder_.CreateAnd(on, std::uint64_t{1} << lane));
    Value* address = builder_.CreateSelect(wanted, builder_.at_row(rows, type, index), nowhere);
    if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(address))
      choice->setMetadata(llvm::LLVMContext::MD_unpredictable, erratic);
    builder_.store(builder_.CreateExtractElement(value, lane), address);
  }
}

void Emitter::emit_masked(const ir::Block& block, Value* mask) {
  Value* outer = std::exchange(mask_, mask);
  ++depth_;
  emit(block);
  --depth_;
  mask_ = outer;
}

void Emitter::emit_if_any(const ir::Block& block, Value* mask) {
  Value* wide = builder_.widen(mask);
  builder_.when(builder_.any(mask), [&] { emit_masked(block, builder_.narrow(wide)); });
}

void Emitter::emit_if(const ir::Instruction& branch) {
  Value* condition = held(branch.operands[0]);
  const auto side = [&](std::size_t index) {
    if (index < branch.blocks.size()) emit(branch.blocks[index]);
  };
  if (!values_->diverges(branch)) return builder_.when(condition, [&] { side(0); }, [&] { side(1); });
  for (const ir::Block& block : branch.blocks) {
    Value* mask = builder_.both(mask_, &block == branch.blocks.data() ? condition : builder_.CreateNot(condition));
    if (is_short_and_safe(block)) {
      emit_masked(block, mask);
    } else {
      emit_if_any(block, mask);
    }
  }
}

// Runs until `test` has failed once in every lane.
void Emitter::masked_loop(const ir::Instruction& loop, llvm::function_ref<Value*()> test, Action body) {
  Value* entering = builder_.widen(all_lanes());
  llvm::AllocaInst* running = builder_.cell(entering->getType());
  builder_.CreateStore(entering, running);
  BasicBlock* head = builder_.block("test");
  BasicBlock* turn = builder_.block("turn");
  BasicBlock* after = builder_.block("after");
  builder_.CreateBr(head);

  builder_.SetInsertPoint(head);
  Value* outer = std::exchange(mask_, builder_.narrow(builder_.get(running)));
  ++depth_;
  Value* holds = test();
  Value* staying = builder_.both(builder_.narrow(builder_.get(running)), holds);
  builder_.CreateStore(builder_.widen(staying), running);
  builder_.CreateCondBr(builder_.any(staying), turn, after);

  builder_.SetInsertPoint(turn);
  leave_if_interrupted(&loop);
  mask_ = builder_.narrow(builder_.get(running));
  body();
  builder_.CreateBr(head);
  --depth_;
  mask_ = outer;
  builder_.SetInsertPoint(after);
}

void Emitter::emit_while(const ir::Instruction& loop) {
  const auto test = [&] {
    emit(loop.blocks[0]);
    return held(loop.operands[0]);
  };
  if (values_->diverges(loop)) return masked_loop(loop, test, [&] { emit(loop.blocks[1]); });
  BasicBlock* head = builder_.block("test");
  builder_.CreateBr(head);
  builder_.SetInsertPoint(head);
  Value* holds = test();
  BasicBlock* turn = builder_.block("turn");
  BasicBlock* after = builder_.block("after");
  builder_.CreateCondBr(holds, turn, after);
  builder_.SetInsertPoint(turn);
  leave_if_interrupted(&loop);
  emit(loop.blocks[1]);
  builder_.CreateBr(head);
  builder_.SetInsertPoint(after);
}

void Emitter::emit_for(const ir::Instruction& loop) {
  if (swept_ != nullptr && values_->can_sweep(loop)) return emit_sweep(loop);
  if (values_->diverges(loop)) return emit_for_each_lane(loop);
  if (trusted_turns_ > 0 && roots_ == Roots::checked && can_hasten(loop, *values_)) return emit_in_haste(loop);
  counted_loop(loop, held(loop.operands[0]), held(loop.operands[1]), [&] { emit(loop.blocks[0]); });
}

// An innermost loop looks for an interrupt only once in each stretch of turns, so that a turn pays nothing for it.
void Emitter::counted_loop(const ir::Instruction& loop, Value* begin, Value* end, Action body) {
  constexpr int stretch = 1 << 16;
  constexpr int few_turns = 64;
  const bool outer = any_instruction(loop.blocks[0], [](const ir::Instruction& each) {
    return is_loop(each) || each.op == Op::parallel || each.op == Op::native;
  });
  const auto turn = [&](Value* counter) {
    if (outer) leave_if_interrupted(&loop);
    made_[at(loop.result)] = counter;
    body();
  };
  const std::optional<double> turns = values_->turns(loop);
  if (!outer && turns > few_turns && turns <= stretch) leave_if_interrupted(&loop);
  if (outer || (turns && turns <= stretch)) return builder_.count(begin, end, 1, turn);

  in_stretches(loop, begin, end, stretch, [&](Value* first, Value* last) { take_turns(loop, first, last, body); });
}

// `run` is given each stretch's ends in 64 bits, in which they cannot overflow.
void Emitter::in_stretches(const ir::Instruction& loop, Value* begin, Value* end, int stretch,
                           llvm::function_ref<void(Value*, Value*)> run) {
  Value* last = builder_.CreateSExt(end, builder_.getInt64Ty());
  builder_.count(builder_.CreateSExt(begin, last->getType()), last, stretch, [&](Value* first) {
    leave_if_interrupted(&loop);
    Value* limit = builder_.CreateNSWAdd(first, builder_.getInt64(stretch));
    run(first, builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, limit, last));
  });
}

void Emitter::take_turns(const ir::Instruction& loop, Value* first, Value* last, Action body) {
  builder_.count(first, last, 1, [&](Value* counter) {
    made_[at(loop.result)] = builder_.narrow_counter(counter);
    body();
  });
}

// Rows that are sorted by cell have nearly the same neighbours. One counter for all lanes then takes a few more turns,
// but loads each neighbour once and not lane by lane. Each row still meets its own neighbours in order.
void Emitter::emit_sweep(const ir::Instruction& loop) {
  // A turn that gathers costs about this many that do not.
  constexpr std::uint64_t gathering_cost = 3;
  Value* nothing = builder_.constant(Type::integer, 0, lanes_);
  Value* begins = vector(loop.operands[0]);
  Value* ends = vector(loop.operands[1]);
  Value* counts = builder_.both(mask_, builder_.CreateICmpSLT(begins, ends));
  Value* lengths = builder_.blend(counts, builder_.CreateSub(ends, begins), nothing);
  Value* never = builder_.constant(Type::integer, std::numeric_limits<std::int32_t>::max(), lanes_);
  begins = builder_.blend(counts, begins, never);
  Value* first = builder_.CreateIntMinReduce(begins, true);
  Value* last = builder_.CreateIntMaxReduce(builder_.blend(counts, ends, builder_.CreateNot(never)), true);
  Value* span = builder_.CreateUDiv(builder_.CreateSub(last, first), builder_.getInt32(gathering_cost));

  const auto sweep = [&] {
    const Values* usual = std::exchange(values_, swept_);
    counted_loop(loop, first, last, [&] {
      Value* everywhere = builder_.spread(held(loop.result), lanes_);
      Value* mask =
          builder_.CreateAnd(builder_.CreateICmpSLE(begins, everywhere), builder_.CreateICmpSLT(everywhere, ends));
      emit_if_any(loop.blocks[0], mask);
    });
    values_ = usual;
  };
  Value* close = builder_.any(builder_.CreateICmpULE(builder_.spread(span, lanes_), lengths));
  builder_.when(close, sweep, [&] { emit_for_each_lane(loop); });
}

void Emitter::emit_for_each_lane(const ir::Instruction& loop) {
  Value* begin = held(loop.operands[0]);
  Value*& counter = made_[at(loop.result)];
  llvm::AllocaInst* cell = builder_.cell(begin->getType());
  builder_.CreateStore(begin, cell);
  const auto test = [&] {
    counter = builder_.get(cell);
    return builder_.CreateICmpSLT(vector(loop.result), vector(loop.operands[1]));
  };
  masked_loop(loop, test, [&] {
    emit(loop.blocks[0]);
    builder_.CreateStore(builder_.CreateAdd(counter, llvm::ConstantInt::get(counter->getType(), 1)), cell);
  });
}

void Emitter::raise_if(Value* wrong, ir::FaultId fault, llvm::ArrayRef<ir::ValueId> shown) {
  if (mask_ != nullptr) wrong = builder_.both(mask_, builder_.spread(wrong, lanes_));
  BasicBlock* raise = builder_.block("raise");
  BasicBlock* after = builder_.block("after");
  builder_.rarely(builder_.any(wrong), raise, after);

  builder_.SetInsertPoint(raise);
  builder_.CreateStore(builder_.getInt32(at(fault)), builder_.at_byte(alarm_, offsetof(Alarm, fault)));
  Value* lane = lanes_of(wrong) == 0 ? builder_.getInt32(0) : builder_.first_lane(wrong);
  if (lanes_ > 0) {
    builder_.CreateStore(builder_.CreateAdd(first_row(), lane), builder_.at_byte(alarm_, offsetof(Alarm, row)));
  }
  for (std::size_t i = 0; i < shown.size(); ++i) {
    Value* value = natural(shown[i]);
    if (lanes_of(value) > 0) value = builder_.CreateExtractElement(builder_.to_held(value), lane);
    builder_.CreateStore(builder_.to_double(value, values_->type(shown[i])),
                         builder_.at_byte(alarm_, offsetof(Alarm, values) + i * sizeof(double)));
  }
  builder_.CreateBr(failed_);
  builder_.SetInsertPoint(after);
}

void Emitter::leave_if_interrupted(const ir::Instruction* loop) {
  BasicBlock* leave = builder_.block("interrupted");
  BasicBlock* after = builder_.block("after");
  Value* flag = builder_.CreateLoad(builder_.getInt32Ty(), interrupt_, true);
  builder_.rarely(builder_.CreateIsNotNull(flag), leave, after);
  builder_.SetInsertPoint(leave);
  builder_.CreateStore(builder_.constant(Type::integer, Alarm::interrupted),
                       builder_.at_byte(alarm_, offsetof(Alarm, fault)));
  builder_.CreateStore(builder_.constant(Type::integer, loop == nullptr ? -1 : loop_numbers_.at(loop)),
                       builder_.at_byte(alarm_, offsetof(Alarm, row)));
  builder_.CreateBr(failed_);
  builder_.SetInsertPoint(after);
}

void Emitter::check_finite(const ir::Instruction& store) {
  const ir::ValueId value = store.operands.back();
  if (store.fault == ir::FaultId::none || values_->type(value) != Type::real) return;
  raise_if(builder_.not_finite(natural(value)), store.fault, {});
}

}  // namespace lusine::cpu::codegen
