#include "cpu/codegen/kernels.h"

#include <llvm/IR/Module.h>

#include <map>

namespace lusine::cpu::codegen {
namespace {

using ir::Op;
using ir::Type;

// The columns whose store may wait for the next vector: a load that overlaps the store just before it would stall.
// In a red-black sweep, no row reads a row that another changes.
std::vector<ir::ColumnId> columns_to_store_late(const Kernel& kernel) {
  std::vector<ir::ColumnId> columns;
  if (kernel.kind != ir::KernelKind::red_black || any_instruction(kernel.body, ir::is_loop)) return columns;
  for (std::size_t i = 0; i < kernel.columns.size(); ++i) {
    bool looks_back = false;
    const ir::Instruction* last = nullptr;
    int changes = 0;
    ir::walk(kernel.body, [&](const ir::Instruction& each) {
      if (each.column != ir::ColumnId(i)) return;
      looks_back = looks_back || each.offset[0] < 0;
      if (each.op != Op::read && each.op != Op::gather) ++changes;
      last = &each;
    });
    if (looks_back && changes == 1 && last->op == Op::write) columns.push_back(last->column);
  }
  return columns;
}

// Adding zero times a value to a running total checks it in one instruction. That pays where the adders are the busier
// units, and no second check lengthens the chain from one vector to the next.
bool has_idle_multipliers(const Routine& routine) {
  int excess = 0;
  ir::walk(routine.kernel.body, [&](const ir::Instruction& each) {
    if (each.type != Type::real) return;
    if (each.op == Op::add || each.op == Op::subtract) ++excess;
    if (each.op == Op::multiply) --excess;
  });
  return excess > 0 && std::ranges::count(routine.checks, Check::at_end) == 1;
}

struct LateStore {
  llvm::AllocaInst* value;
  llvm::AllocaInst* address;
};

class KernelEmitter final : public Emitter {
 public:
  KernelEmitter(Builder& builder, const Routine& routine, const KernelArguments& arguments)
      : Emitter(builder, routine.kernel.body, routine.values, routine.schedule.lanes, arguments.exits),
        routine_(routine),
        kernel_(routine.kernel),
        schedule_(routine.schedule),
        arguments_(arguments),
        scattered_(kernel_.columns.size()),
        swept_values_(routine.values.swept(kernel_)) {
    if (schedule_.hot) swept_ = &swept_values_;
    if (schedule_.pairs && builder.has_quick_rsqrt(lanes_)) roots_ = Roots::checked;
    if (schedule_.hot) trusted_turns_ = schedule_.trusted_turns;
    ir::walk(kernel_.body, [&](const ir::Instruction& each) {
      if (each.op == Op::scatter || each.op == Op::atomic_add) scattered_[at(each.column)] = true;
    });
  }

  std::vector<Value*> run() {
    suspicion_ = start_cell(builder_.CreateBitCast(builder_.constant(Type::real, 0, lanes_), bits_type()));
    for (const Reduction& reduction : kernel_.reductions) totals_.push_back(start_cell(neutral(reduction)));

    for (const ir::ColumnId id : columns_to_store_late(kernel_)) {
      // The first store goes nowhere that matters.
      llvm::Type* type = builder_.held_type(column(id).type, lanes_);
      late_stores_[id] = {start_cell(llvm::Constant::getNullValue(type)), start_cell(builder_.cell(type))};
    }

    const bool whole = !schedule_.divided && !kernel_.ranged;
    Value* begin = whole ? index(0) : builder_.CreateSExt(arguments_.begin, builder_.getInt64Ty());
    Value* end = whole ? index(schedule_.units) : builder_.CreateSExt(arguments_.end, builder_.getInt64Ty());
    if (schedule_.flat) {
      place_ = {nullptr, index(0), index(0)};
      emit_line(begin, end);
    } else {
      emit_lines(begin, end);
    }

    for (const auto& [id, late] : late_stores_) finish(late);
    raise_if_suspect();
    std::vector<Value*> partials;
    for (std::size_t i = 0; i < totals_.size(); ++i) partials.push_back(total(kernel_.reductions[i], totals_[i]));
    return partials;
  }

 private:
  ColumnAddress column(ir::ColumnId column) override {
    return {arguments_.columns[at(column)], kernel_.columns[at(column)]};
  }

  Value* first_row() override { return as_int(builder_.CreateAdd(line_start({}, {}), place_[0])); }

  Value* emit_own(const ir::Instruction& instruction) override {
    switch (instruction.op) {
      case Op::load: return arguments_.inputs[at(instruction.variable)];
      case Op::row: return as_int(place_[instruction.axis]);
      case Op::inside: return emit_inside(instruction.offset);
      case Op::read: return emit_read(instruction);
      case Op::atomic_add: return emit_atomic_add(instruction);
      case Op::write: emit_write(instruction); return nullptr;
      case Op::reduce: emit_reduce(instruction); return nullptr;
      default: throw std::logic_error(std::string(ir::name(instruction.op)) + " cannot be in a kernel");
    }
  }

  Value* index(std::int64_t value) { return builder_.getInt64(value); }
  Value* as_int(Value* value) { return builder_.CreateTrunc(value, builder_.getInt32Ty()); }
  Value* plus(Value* value, std::int64_t more) { return more == 0 ? value : builder_.CreateNSWAdd(value, index(more)); }
  Value* least(Value* a, Value* b) { return builder_.CreateSelect(builder_.CreateICmpSLT(a, b), a, b); }
  Value* greatest(Value* a, Value* b) { return builder_.CreateSelect(builder_.CreateICmpSGT(a, b), a, b); }
  llvm::Type* bits_type() {
    return llvm::VectorType::getInteger(llvm::cast<llvm::VectorType>(builder_.type(Type::real, lanes_)));
  }

  llvm::AllocaInst* start_cell(Value* initial) {
    llvm::AllocaInst* cell = builder_.cell(initial->getType());
    builder_.CreateStore(initial, cell);
    return cell;
  }

  // Loops.

  void emit_lines(Value* begin, Value* end) {
    Value* height = builder_.getInt32(kernel_.extent[1]);
    builder_.count(begin, end, 1, [&](Value* line) {
      place_ = {nullptr, line, index(0)};
      if (kernel_.extent[2] > 1) {
        place_[2] = builder_.CreateZExt(builder_.CreateUDiv(as_int(line), height), line->getType());
        place_[1] = builder_.CreateSub(line, builder_.CreateMul(place_[2], index(kernel_.extent[1])));
      }
      emit_line(index(0), index(schedule_.length));
    });
  }

  // Vectors start at multiples of their width, whatever the range.
  void emit_line(Value* begin, Value* end) {
    range_ = {begin, end};
    Value* first = kernel_.ranged ? builder_.CreateAnd(begin, index(-lanes_)) : begin;
    const bool has_edges = kernel_.ranged || has_tail() || schedule_.reach[0] > 0;
    if (schedule_.length <= lanes_ && schedule_.length > 0) {
      builder_.when(builder_.CreateICmpSLT(begin, end), [&] { emit_vector(index(0), true); });
    } else if (has_edges && schedule_.split) {
      emit_split_line(first, end);
    } else {
      builder_.count(first, end, lanes_, [&](Value* x) { emit_vector(x, has_edges); });
    }
  }

  // Edge vectors up to the interior, the interior, and then the same code for the edge vectors after it.
  void emit_split_line(Value* first, Value* end) {
    const std::int64_t reach = schedule_.reach[0];
    const auto align = [&](Value* x) { return builder_.CreateAnd(x, index(-lanes_)); };
    Value* low = align(plus(greatest(range_[0], index(reach)), lanes_ - 1));
    Value* high = align(least(end, index(schedule_.length - reach)));
    llvm::AllocaInst* next = start_cell(first);
    BasicBlock* head = builder_.block("line");
    BasicBlock* edge = builder_.block("edge");
    BasicBlock* after = builder_.block("after");
    builder_.CreateBr(head);

    builder_.SetInsertPoint(head);
    builder_.when(builder_.CreateICmpEQ(builder_.get(next), low), [&] {
      builder_.count(low, high, lanes_, [&](Value* x) { emit_vector(x, false); });
      builder_.CreateStore(greatest(low, high), next);
    });
    Value* x = builder_.get(next);
    builder_.CreateCondBr(builder_.CreateICmpSLT(x, end), edge, after);

    builder_.SetInsertPoint(edge);
    emit_vector(x, true);
    builder_.CreateStore(plus(x, lanes_), next);
    builder_.CreateBr(head);
    builder_.SetInsertPoint(after);
  }

  bool has_tail() const { return schedule_.length % lanes_ != 0; }

  // Whether each lane's index along the line is below `limit`, which is an index too.
  Value* lanes_below(Value* limit) {
    Value* room = builder_.spread(as_int(builder_.CreateSub(limit, place_[0])), lanes_);
    return builder_.CreateICmpSLT(builder_.ramp(builder_.getInt32(0), 1, lanes_), room);
  }

  void emit_vector(Value* x, bool at_edge) {
    place_[0] = x;
    at_edge_ = at_edge;
    mask_ = nullptr;
    if (at_edge && kernel_.ranged) {
      mask_ = builder_.CreateAnd(lanes_below(range_[1]), builder_.CreateNot(lanes_below(range_[0])));
    } else if (at_edge && has_tail()) {
      mask_ = lanes_below(index(schedule_.length));
    }
    emit(kernel_.body);
    mask_ = nullptr;
  }

  // Stencils.

  Value* stays_inside(std::size_t axis, std::int64_t offset) {
    const std::int64_t extent = kernel_.extent[axis];
    if (axis != 0) return builder_.CreateICmpULT(plus(place_[axis], offset), index(extent));
    if (!at_edge_) return builder_.constant(Type::boolean, 1, lanes_);
    return offset > 0 ? lanes_below(index(extent - offset)) : builder_.CreateNot(lanes_below(index(-offset)));
  }

  Value* emit_inside(const ir::Offset& offset) {
    Value* across = nullptr;
    for (const std::size_t axis : {1, 2}) {
      if (offset[axis] != 0) across = builder_.both(across, stays_inside(axis, offset[axis]));
    }
    if (offset[0] == 0) return across == nullptr ? builder_.getTrue() : across;
    Value* along = stays_inside(0, shorten(kernel_, offset, 0, false));
    return across == nullptr ? along : builder_.CreateAnd(along, builder_.spread(across, lanes_));
  }

  // The position of the first row of a neighbouring line. Borders across lines cost nothing within one.
  Value* line_start(const ir::Offset& offset, const std::array<bool, 3>& wraps) {
    Value* line = index(0);
    for (const std::size_t axis : {2, 1}) {
      const std::int64_t extent = kernel_.extent[axis];
      const std::int64_t step = shorten(kernel_, offset, axis, wraps[axis]);
      Value* moved = plus(place_[axis], step);
      if (step != 0) {
        Value* other = wraps[axis] ? plus(moved, step > 0 ? -extent : extent) : index(step > 0 ? extent - 1 : 0);
        moved = builder_.CreateSelect(stays_inside(axis, step), moved, other);
      }
      line = builder_.CreateMul(builder_.CreateAdd(line, moved), index(kernel_.extent[axis - 1]));
    }
    return line;
  }

  Value* emit_read(const ir::Instruction& read) {
    const ColumnAddress from = column(read.column);
    Value* line = builder_.at_row(from.rows, from.type, line_start(read.offset, read.wraps));
    const std::int64_t step = shorten(kernel_, read.offset, 0, read.wraps[0]);
    const std::int64_t length = schedule_.length;
    // A load that is far outside the line has no lane that is wanted, and is moved to stay within the margins.
    const auto load = [&](std::int64_t shift) {
      Value* x = plus(place_[0], shift);
      if (at_edge_ && shift > lanes_) x = least(x, index(length));
      if (at_edge_ && shift < -lanes_) x = greatest(x, index(-lanes_));
      return builder_.load(from.type, builder_.at_row(line, from.type, x), lanes_);
    };
    if (step == 0 || !at_edge_) return load(step);
    Value* beyond = nullptr;
    if (read.wraps[0]) {
      beyond = load(step > 0 ? step - length : step + length);
    } else {
      Value* nearest = builder_.at_row(line, from.type, index(step > 0 ? length - 1 : 0));
      beyond = builder_.spread(builder_.load(from.type, nearest), lanes_);
    }
    return builder_.CreateSelect(stays_inside(0, step), load(step), beyond);
  }

  // Stores.

  // Masked stores are very slow on some processors, so lanes that are off are written with what they held.
  void emit_write(const ir::Instruction& write) {
    const ColumnAddress to = column(write.column);
    Value* address = builder_.at_row(builder_.at_row(to.rows, to.type, line_start({}, {})), to.type, place_[0]);
    Value* value = builder_.to_held(vector(write.operands[0]));
    if (mask_ != nullptr && scattered_[at(write.column)]) {
      builder_.CreateMaskedStore(value, address, llvm::Align(4), mask_);
    } else {
      if (depth_ > 0 || (kernel_.ranged && at_edge_)) {
        value = builder_.blend(mask_, value, builder_.CreateAlignedLoad(value->getType(), address, llvm::Align(4)));
      } else if (schedule_.flat) {
        // The lanes that are off are padding, which stays zero.
        value = builder_.blend(mask_, value, llvm::Constant::getNullValue(value->getType()));
      }
      store_within_line(write.column, value, address);
    }
    check_write(write);
  }

  // The next line may be another thread's.
  void store_within_line(ir::ColumnId id, Value* value, Value* address) {
    if (schedule_.flat || !at_edge_ || !has_tail()) return store_whole(id, value, address);
    const int tail = schedule_.length % lanes_;
    builder_.when(
        builder_.CreateICmpEQ(place_[0], index(schedule_.length - tail)),
        [&] { builder_.store(builder_.slice(value, 0, tail), address); }, [&] { store_whole(id, value, address); });
  }

  void store_whole(ir::ColumnId id, Value* value, Value* address) {
    const auto late = late_stores_.find(id);
    if (late == late_stores_.end()) return builder_.store(value, address);
    finish(late->second);
    builder_.CreateStore(value, late->second.value);
    builder_.CreateStore(address, late->second.address);
  }

  void finish(const LateStore& late) { builder_.store(builder_.get(late.value), builder_.get(late.address)); }

  void check_write(const ir::Instruction& write) {
    if (write.fault == ir::FaultId::none || values_->type(write.operands[0]) != Type::real) return;
    const Check check = routine_.checks[at(write.fault)];
    if (check == Check::at_once) check_finite(write);
    if (check != Check::at_end) return;
    suspects_ = true;
    if (checks_by_product_ && mask_ == nullptr) {
      Value* zero = builder_.constant(Type::real, 0, lanes_);
      Value* before = builder_.CreateBitCast(builder_.get(suspicion_), zero->getType());
      Value* after = builder_.multiply_add(vector(write.operands[0]), zero, before);
      builder_.CreateStore(builder_.CreateBitCast(after, bits_type()), suspicion_);
      return;
    }
    // A value less itself is zero or NaN, and the bits of a NaN survive an `or`.
    Value* value = natural(write.operands[0]);
    Value* bits = builder_.CreateBitCast(builder_.spread(builder_.CreateFSub(value, value), lanes_), bits_type());
    bits = builder_.blend(mask_, bits, llvm::Constant::getNullValue(bits_type()));
    builder_.CreateStore(builder_.CreateOr(builder_.get(suspicion_), bits), suspicion_);
  }

  void raise_if_suspect() {
    if (!suspects_) return;
    BasicBlock* raise = builder_.block("raise");
    BasicBlock* after = builder_.block("after");
    builder_.rarely(builder_.any(builder_.CreateIsNotNull(builder_.get(suspicion_))), raise, after);
    builder_.SetInsertPoint(raise);
    builder_.CreateStore(builder_.constant(Type::integer, Alarm::not_finite),
                         builder_.at_byte(alarm_, offsetof(Alarm, fault)));
    builder_.CreateBr(failed_);
    builder_.SetInsertPoint(after);
  }

  // Lane by lane, in the order of the rows.
  Value* emit_atomic_add(const ir::Instruction& add) {
    const ColumnAddress to = column(add.column);
    Value* positions = vector(add.operands[0]);
    Value* amounts = vector(add.operands[1]);
    llvm::AllocaInst* results = start_cell(llvm::Constant::getNullValue(amounts->getType()));
    for (int lane = 0; lane < lanes_; ++lane) {
      builder_.when(mask_ == nullptr ? builder_.getTrue() : builder_.CreateExtractElement(mask_, lane), [&] {
        Value* address = builder_.at_row(to.rows, to.type, builder_.CreateExtractElement(positions, lane));
        Value* amount = builder_.CreateExtractElement(amounts, lane);
        Value* before = nullptr;
        if (schedule_.divided) {
          before = builder_.CreateAtomicRMW(llvm::AtomicRMWInst::Add, address, amount, llvm::Align(4),
                                            llvm::AtomicOrdering::Monotonic);
        } else {
          before = builder_.load(to.type, address);
          builder_.store(builder_.CreateAdd(before, amount), address);
        }
        builder_.CreateStore(builder_.CreateInsertElement(builder_.get(results), before, lane), results);
      });
    }
    return builder_.get(results);
  }

  // Reductions.

  Value* accumulated(const Reduction& reduction, Value* value) {
    return sums_reals(reduction) ? builder_.to_double(value, Type::real) : builder_.to_held(value);
  }

  Value* neutral(const Reduction& reduction) {
    return accumulated(reduction, builder_.constant(reduction.type, identity(reduction), lanes_));
  }

  Value* combine(const Reduction& reduction, Value* a, Value* b) {
    return builder_.apply(reduction.combine, reduction.type, reduction.type, {a, b});
  }

  void emit_reduce(const ir::Instruction& reduce) {
    const Reduction& reduction = kernel_.reductions[at(reduce.variable)];
    llvm::AllocaInst* cell = totals_[at(reduce.variable)];
    Value* nothing = builder_.constant(reduction.type, identity(reduction), lanes_);
    Value* value = accumulated(reduction, builder_.blend(mask_, vector(reduce.operands[0]), nothing));
    builder_.CreateStore(combine(reduction, value, builder_.get(cell)), cell);
  }

  Value* total(const Reduction& reduction, llvm::AllocaInst* cell) {
    Value* lanes = builder_.get(cell);
    for (int half = lanes_ / 2; half > 1; half /= 2) {
      lanes = combine(reduction, builder_.slice(lanes, 0, half), builder_.slice(lanes, half, half));
    }
    const auto lane = [&](int which) { return builder_.CreateExtractElement(lanes, which); };
    Value* result = combine(reduction, lane(0), lane(1));
    return reduction.type == Type::real ? builder_.to_double(result, Type::real)
                                        : builder_.from_held(result, reduction.type);
  }

  const Routine& routine_;
  const Kernel& kernel_;
  const Schedule& schedule_;
  const KernelArguments& arguments_;
  std::vector<bool> scattered_;
  Values swept_values_;

  std::map<ir::ColumnId, LateStore> late_stores_;

  std::array<Value*, 3> place_{};  // Of the first lane, along each axis.
  std::array<Value*, 2> range_{};  // Of this line.
  bool at_edge_ = false;           // Some lane, or some lane's neighbour, may be outside the line.

  std::vector<llvm::AllocaInst*> totals_;
  llvm::AllocaInst* suspicion_ = nullptr;
  bool suspects_ = false;
  bool checks_by_product_ = has_idle_multipliers(routine_);
};

}  // namespace

std::vector<Value*> emit_kernel(Builder& builder, const Routine& routine, const KernelArguments& arguments) {
  return KernelEmitter(builder, routine, arguments).run();
}

llvm::Function& declare_kernel(llvm::Module& module, std::size_t routine) {
  llvm::Type* pointer = llvm::PointerType::getUnqual(module.getContext());
  llvm::Type* integer = llvm::Type::getInt32Ty(module.getContext());
  auto callee = module.getOrInsertFunction("lusine_kernel_" + std::to_string(routine), integer, pointer, integer,
                                           integer, pointer, pointer);
  return *llvm::cast<llvm::Function>(callee.getCallee());
}

void define_kernel(llvm::Module& module, const Plan& plan, std::size_t routine) {
  const Kernel& kernel = plan.routines[routine]->kernel;
  llvm::Function& function = declare_kernel(module, routine);
  Builder builder(function, plan);
  builder.mark(kernel.place, kernel.library_place);
  KernelArguments arguments{.begin = function.getArg(1),
                            .end = function.getArg(2),
                            .exits = {.alarm = function.getArg(4), .failed = builder.block("failed")}};
  std::size_t slots = 0;
  const auto next_slot = [&] { return builder.at_byte(function.getArg(0), slots++ * sizeof(Slot)); };
  while (slots < kernel.columns.size())
    arguments.columns.push_back(builder.CreateLoad(builder.getPtrTy(), next_slot()));
  for (const Type type : kernel.inputs) arguments.inputs.push_back(builder.load(type, next_slot()));
  if (any_instruction(kernel.body, ir::is_loop))
    arguments.exits.interrupt = builder.CreateLoad(builder.getPtrTy(), next_slot());

  const std::vector<Value*> partials = emit_kernel(builder, *plan.routines[routine], arguments);
  for (std::size_t i = 0; i < partials.size(); ++i) {
    builder.store(partials[i], builder.at_byte(function.getArg(3), i * sizeof(Slot)));
  }
  builder.CreateRet(builder.getInt32(0));
  builder.SetInsertPoint(arguments.exits.failed);
  builder.CreateRet(builder.getInt32(1));
}

}  // namespace lusine::cpu::codegen
