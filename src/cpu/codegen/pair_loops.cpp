// Loops over pairs, which are run in haste.
//
// To test each quick root costs a branch, and the registers that keep its operand for the way out. So a stretch of
// turns is run without tests, and in the rare case that a root was out of range, is run again with exact ones. Where a
// loop skips each row's own, only the stretch that holds those rows asks which they are.
#include "cpu/codegen/emitter.h"
#include "cpu/pairs.h"

namespace lusine::cpu::codegen {
namespace {

using ir::Op;
using ir::Type;

// Those from outside the loop.
std::vector<ir::ValueId> changed_locals(const ir::Instruction& loop) {
  std::vector<ir::ValueId> changed;
  ir::walk(loop.blocks[0], [&](const ir::Instruction& each) {
    if (each.op == Op::set && std::ranges::count(changed, each.operands[0]) == 0) changed.push_back(each.operands[0]);
  });
  ir::walk(loop.blocks[0], [&](const ir::Instruction& each) { std::erase(changed, each.result); });
  return changed;
}

}  // namespace

// Null if the instruction, which varies, has none here.
Value* Emitter::in_quicker_form(const ir::Instruction& instruction) {
  const auto& operands = instruction.operands;
  if (by_reciprocal(instruction.result)) {
    return builder_.CreateFMul(vector(operands[0]), builder_.reciprocal(vector(operands[1])));
  }
  if (instruction.op == Op::rsqrt && roots_ != Roots::exact) return emit_rsqrt(instruction.result, vector(operands[0]));
  if (roots_ != Roots::on_trust) return nullptr;
  if (const auto under = under_reciprocal_root(instruction, *values_))
    return emit_rsqrt(instruction.result, vector(*under));
  if (tests_own_row(instruction, *trust_.loop, *values_)) {
    return builder_.constant(Type::boolean, instruction.op == Op::not_equal ? 1 : 0, lanes_);
  }
  const std::optional<Cube> cube = as_cube(instruction, *values_);
  if (!cube || !trust_.witnessed_roots.contains(cube->root)) return nullptr;
  Value* factor = cube->factor == ir::ValueId::none ? builder_.constant(Type::real, 1) : vector(cube->factor);
  return builder_.times_cubed_rsqrt(factor, vector(cube->under));
}

Value* Emitter::emit_rsqrt(ir::ValueId result, Value* x) {
  if (roots_ == Roots::checked) return builder_.checked_rsqrt(x, mask_);
  if (builder_.wrong_roots_show() && find_witness(*trust_.loop, *block_, result, *values_)) {
    trust_.witnessed_roots.insert(result);
    return builder_.quick_rsqrt(x).value;
  }
  // A branch in the loop may be there just to keep a zero from the root.
  if (depth_ > trust_.depth) x = builder_.blend(mask_, x, builder_.constant(Type::real, 1, lanes_));
  const Builder::Root root = builder_.quick_rsqrt(x);
  builder_.CreateStore(builder_.join_doubts(builder_.get(trust_.doubts), root.doubt), trust_.doubts);
  return root.value;
}

// Any local that is not finite counts, since a root that is a last place too great can carry a cosine past 1.
Value* Emitter::has_doubts(const std::vector<ir::ValueId>& changed) {
  Value* found = builder_.any(builder_.doubtful(builder_.get(trust_.doubts)));
  for (const ir::ValueId local : changed) {
    if (values_->type(local) != Type::real || values_->uniform(local)) continue;
    found = builder_.CreateOr(found, builder_.any(builder_.both(mask_, builder_.not_finite(get_local(local)))));
  }
  return found;
}

// A vector that a loop only reads is as good in memory as in a register, but when registers are short LLVM may spill
// the running sums instead. Gives the memory that now holds them.
Value* Emitter::park_invariants(const ir::Instruction& loop) {
  std::set<ir::ValueId> wanted;
  ir::walk(loop.blocks[0], [&](const ir::Instruction& each) {
    if (!ir::is_pure(each.op) || values_->uniform(each.result)) return;
    for (const ir::ValueId operand : each.operands) {
      if (values_->type(operand) == Type::real) wanted.insert(operand);
    }
  });
  ir::walk(loop.blocks[0], [&](const ir::Instruction& each) { wanted.erase(each.result); });
  llvm::Type* type = builder_.type(Type::real, lanes_);
  Value* memory = builder_.cell(llvm::ArrayType::get(type, wanted.size()));
  for (const ir::ValueId value : wanted) {
    Value* address = builder_.CreateConstGEP1_64(type, memory, parked_.size());
    builder_.CreateStore(vector(value), address);
    parked_[value] = address;
  }
  return memory;
}

void Emitter::emit_in_haste(const ir::Instruction& loop) {
  // Of sixteen registers, two vectors that share a division leave room for this many sums.
  constexpr std::size_t most_sums_held = 2;
  trust_ = {.loop = &loop, .depth = depth_, .doubts = builder_.cell(builder_.no_doubt(lanes_)->getType())};
  trust_.shared_quotients = quotients_sharing_divisors(loop, *values_);
  std::vector<Value*> in_memory{park_invariants(loop)};
  if (!builder_.wrong_roots_show()) {
    const std::vector<ir::ValueId> changed = changed_locals(loop);
    in_memory.push_back(trust_.doubts);
    if (changed.size() > most_sums_held) in_memory.push_back(held(changed[0]));
  }

  const bool skips = skips_own_row(loop, *values_);
  in_stretches(loop, held(loop.operands[0]), held(loop.operands[1]), trusted_turns_, [&](Value* first, Value* last) {
    if (!skips) return emit_stretch(loop, first, last, builder_.getFalse(), in_memory);
    // The turns before the lanes' own rows, those rows, and the turns after them. Most stretches have only one part.
    Value* own = builder_.CreateSExt(emit_own({.op = Op::row, .type = Type::integer}), first->getType());
    const auto within = [&](Value* turn) {
      Value* raised = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, turn, first);
      return builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, raised, last);
    };
    Value* low = within(own);
    Value* high = within(builder_.CreateAdd(own, builder_.getInt64(lanes_)));
    builder_.count(builder_.getInt32(0), builder_.getInt32(3), 1, [&](Value* part) {
      Value* near = builder_.CreateICmpEQ(part, builder_.getInt32(1));
      const auto of_part = [&](Value* before, Value* among, Value* after) {
        return builder_.CreateSelect(near, among, builder_.CreateSelect(builder_.CreateIsNull(part), before, after));
      };
      emit_stretch(loop, of_part(first, low, high), of_part(low, high, last), near, in_memory);
    });
  });
  parked_.clear();
}

// `near` is whether these turns may meet the lanes' own rows.
void Emitter::emit_stretch(const ir::Instruction& loop, Value* first, Value* last, Value* near, Operands in_memory) {
  const auto take = [&](Roots roots) {
    const Roots usual = std::exchange(roots_, roots);
    // Lanes past the last row can do no harm in such a loop, so they need no mask.
    Value* outer = std::exchange(mask_, depth_ == 0 ? nullptr : mask_);
    take_turns(loop, first, last, [&] {
      for (Value* address : in_memory) builder_.forget(address);
      emit(loop.blocks[0]);
    });
    mask_ = outer;
    roots_ = usual;
  };
  const std::vector<ir::ValueId> changed = changed_locals(loop);
  std::vector<Value*> before;
  for (const ir::ValueId local : changed) before.push_back(builder_.get(llvm::cast<llvm::AllocaInst>(held(local))));
  BasicBlock* hasty = builder_.block("hasty");
  BasicBlock* careful = builder_.block("careful");
  BasicBlock* after = builder_.block("after");
  builder_.rarely(near, careful, hasty);

  builder_.SetInsertPoint(hasty);
  builder_.CreateStore(builder_.no_doubt(lanes_), trust_.doubts);
  take(Roots::on_trust);
  builder_.rarely(has_doubts(changed), careful, after);

  builder_.SetInsertPoint(careful);
  for (std::size_t i = 0; i < changed.size(); ++i) builder_.CreateStore(before[i], held(changed[i]));
  take(Roots::exact);
  builder_.CreateBr(after);
  builder_.SetInsertPoint(after);
}

}  // namespace lusine::cpu::codegen
