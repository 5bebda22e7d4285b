#include "wasm/emitter.h"

#include <unordered_map>
#include <utility>

namespace lusine::wasm {

using ir::Op;
using simd::Values;

Emitter::Emitter(Unit& unit, const Values& values)
    : unit_(&unit), builder_(unit.imports), values_(&values), made_(values.size()), local_depths_(values.size()) {}

// A browser allows a function 50,000 locals, and compiles it the faster the fewer it has. So a value is dropped after
// the last instruction of its own block that uses it.
void Emitter::emit(const ir::Block& block, const Action& last) {
  std::unordered_map<ir::ValueId, int> uses;
  for (const ir::Instruction& instruction : block) {
    Value result = emit(instruction);
    if (instruction.result != ir::ValueId::none && instruction.op != Op::for_) {
      made_[at(instruction.result)] = std::move(result);
      uses[instruction.result] = values_->uses(instruction.result);
    }
    ir::walk_from(instruction, [&](const ir::Instruction& each) {
      for (const ir::ValueId operand : each.operands) {
        if (const auto own = uses.find(operand); own != uses.end() && --own->second == 0) made_[at(operand)] = {};
      }
    });
  }
  if (last) last();
  for (const ir::Instruction& instruction : block) {
    if (instruction.result != ir::ValueId::none) made_[at(instruction.result)] = {};
  }
}

Value Emitter::emit(const ir::Instruction& instruction) {
  if (ir::is_pure(instruction.op)) return emit_pure(instruction);
  const auto& operands = instruction.operands;
  switch (instruction.op) {
    case Op::local:
      local_depths_[at(instruction.result)] = depth_;
      return builder_.copy(values_->uniform(instruction.result) ? held(operands[0]) : vector(operands[0]));
    case Op::get: return builder_.copy(held(operands[0]));
    case Op::gather: return emit_gather(instruction);
    case Op::set: emit_set(instruction); break;
    case Op::scatter: emit_scatter(instruction); break;
    case Op::if_: emit_if(instruction); break;
    case Op::while_: emit_while(instruction); break;
    case Op::for_: emit_for(instruction); break;
    case Op::require:
      raise_if(builder_.apply(Op::bit_not, natural(operands[0])), instruction.fault, std::span(operands).subspan(1));
      break;
    default: return emit_own(instruction);
  }
  return {};
}

std::uint32_t Emitter::finish() {
  builder_.push(Builder::integer(0));
  return unit_->module.add(builder_);
}

Value Emitter::vector(ir::ValueId value) {
  const int stride = values_->stride(value);
  return stride > 0 ? builder_.ramp(held(value), stride) : builder_.spread(held(value));
}

Value Emitter::emit_pure(const ir::Instruction& instruction) {
  const Kind kind = kind_of(instruction.type);
  if (instruction.op == Op::constant) return Builder::scalar(kind, instruction.constant);
  const bool varies = values_->stride(instruction.result) == Values::varying;
  std::vector<Value> operands;
  operands.reserve(instruction.operands.size());
  for (const ir::ValueId operand : instruction.operands) operands.push_back(varies ? vector(operand) : held(operand));
  if (instruction.op == Op::convert) return builder_.convert(operands[0], kind);
  if (instruction.op == Op::select) return builder_.select(operands[0], operands[1], operands[2]);
  if (operands.size() == 1) return builder_.apply(instruction.op, operands[0]);
  return builder_.apply(instruction.op, operands[0], operands[1]);
}

// Lanes that were already off where the local was made will never read it.
void Emitter::emit_set(const ir::Instruction& set) {
  const Value& cell = held(set.operands[0]);
  const Value value = cell.wide ? vector(set.operands[1]) : held(set.operands[1]);
  const bool blends = mask_ && cell.wide && depth_ > local_depths_[at(set.operands[0])];
  builder_.assign(cell, blends ? builder_.select(*mask_, value, cell) : value);
}

Emitter::Rows Emitter::rows_of(ir::ColumnId column) {
  const Layout& layout = unit_->layout;
  return {kind_of(unit_->program.columns[at(column)].type),
          layout.moves[at(column)] ? builder_.load(Kind::integer, at_byte(layout.pointer_to(column)))
                                   : Builder::integer(layout.columns[at(column)])};
}

Address Emitter::at_row(const Rows& rows, const Value& row, int step) {
  const int size = size_of(rows.kind);
  Value base = builder_.apply(Op::shift_left, row, Builder::integer(size == 8 ? 3 : 2));
  if (!rows.first.constant) base = builder_.apply(Op::add, base, rows.first);
  const double bytes = rows.first.constant.value_or(0) + 1.0 * step * size;
  if (bytes < 0) return {builder_.apply(Op::add, base, Builder::integer(bytes))};
  return {base, static_cast<std::uint32_t>(bytes)};
}

Value Emitter::gather(const Rows& rows, const Value& positions) {
  return builder_.load_lanes(rows.kind, [&](int lane) { return at_row(rows, builder_.lane_of(positions, lane)); });
}

Value Emitter::emit_gather(const ir::Instruction& instruction) {
  const Rows rows = column(instruction.column);
  const Value& position = held(instruction.operands[0]);
  const int stride = values_->stride(instruction.operands[0]);
  if (stride == 0) return builder_.load(rows.kind, at_row(rows, position));
  if (stride == Values::varying) return gather(rows, mask_ ? builder_.apply(Op::bit_and, position, *mask_) : position);
  // Some lane is on, and so in range, and the last lane is at least as far on.
  const int span = (lanes - 1) * stride;
  const Value last = builder_.apply(Op::add, position, Builder::integer(span));
  if (stride == 1) return builder_.load(rows.kind, at_row(rows, last, -span), true);
  return builder_.load_lanes(rows.kind, [&](int lane) { return at_row(rows, last, lane * stride - span); });
}

void Emitter::for_each_lane(const std::function<void(int lane)>& work) {
  for (int lane = 0; lane < lanes; ++lane) {
    if (mask_) {
      builder_.when(builder_.lane_of(*mask_, lane), [&] { work(lane); });
    } else {
      work(lane);
    }
  }
}

void Emitter::emit_scatter(const ir::Instruction& scatter) {
  const Rows rows = column(scatter.column);
  const Value positions = natural(scatter.operands[0]);
  const Value value = natural(scatter.operands[1]);
  const auto store = [&](int lane) {
    builder_.store(builder_.lane_of(value, lane), at_row(rows, builder_.lane_of(positions, lane)));
  };
  if (positions.wide || value.wide) {
    for_each_lane(store);
  } else {
    store(0);
  }
  check_finite(scatter);
}

Value Emitter::masked(const Value& condition) {
  return mask_ ? builder_.apply(Op::bit_and, *mask_, condition) : condition;
}

void Emitter::under(const Value& mask, const Action& body) {
  const std::optional<Value> outer = std::exchange(mask_, mask);
  ++depth_;
  body();
  --depth_;
  mask_ = outer;
}

void Emitter::emit_if(const ir::Instruction& branch) {
  const Value condition = held(branch.operands[0]);
  const auto side = [&](std::size_t index) {
    return index < branch.blocks.size() ? Action([&, index] { emit(branch.blocks[index]); }) : Action();
  };
  if (!values_->diverges(branch)) return builder_.when(condition, side(0), side(1));
  for (std::size_t index = 0; index < branch.blocks.size(); ++index) {
    if (branch.blocks[index].empty()) continue;
    const Value mask = masked(index == 0 ? condition : builder_.apply(Op::bit_not, condition));
    if (simd::is_short_and_safe(branch.blocks[index])) {
      under(mask, side(index));
    } else {
      builder_.when(builder_.any(mask), [&] { under(mask, side(index)); });
    }
  }
}

// Runs until `test` has failed once in every lane.
void Emitter::masked_loop(const std::function<Value()>& test, const Action& body) {
  const Value running = builder_.copy(mask_ ? *mask_ : builder_.spread(Builder::scalar(Kind::boolean, 1)));
  const auto goes_on = [&] {
    builder_.assign(running, masked(test()));
    return builder_.any(running);
  };
  under(running, [&] { builder_.repeat(goes_on, body); });
}

void Emitter::emit_while(const ir::Instruction& loop) {
  const auto test = [&] {
    Value holds;
    emit(loop.blocks[0], [&] { holds = held(loop.operands[0]); });
    return holds;
  };
  const auto body = [&] { emit(loop.blocks[1]); };
  if (values_->diverges(loop)) return masked_loop(test, body);
  builder_.repeat(test, body);
}

void Emitter::emit_for(const ir::Instruction& loop) {
  const Value counter = made_[at(loop.result)] = builder_.copy(held(loop.operands[0]));
  if (!values_->diverges(loop))
    return builder_.count(counter, held(loop.operands[1]), 1, [&] { emit(loop.blocks[0]); });
  const Value ends = vector(loop.operands[1]);
  masked_loop([&] { return builder_.apply(Op::less, vector(loop.result), ends); },
              [&] {
                emit(loop.blocks[0]);
                builder_.assign(counter, builder_.apply(Op::add, counter, builder_.like(counter, 1)));
              });
}

void Emitter::raise(ir::FaultId fault) {
  builder_.store(Builder::integer(1 + static_cast<int>(fault_of(fault))), at_byte(unit_->layout.fault));
  builder_.leave(Builder::integer(1));
}

void Emitter::raise_if(const Value& wrong, ir::FaultId fault, std::span<const ir::ValueId> shown) {
  const Value where = masked(wrong);
  builder_.when(builder_.any(where), [&] {
    const Value lane = where.wide ? builder_.first_lane(where) : Builder::integer(0);
    for (std::uint32_t place = unit_->layout.fault_values; const ir::ValueId id : shown) {
      const Value all = builder_.convert(vector(id), Kind::double_);
      builder_.store(all, at_byte(unit_->layout.one_vector));
      const Address own = at_row({Kind::double_, Builder::integer(unit_->layout.one_vector)}, lane);
      builder_.store(builder_.load(Kind::double_, own), at_byte(std::exchange(place, place + Layout::slot)));
    }
    raise(fault);
  });
}

void Emitter::check_finite(const ir::Instruction& store) {
  const ir::ValueId value = store.operands.back();
  if (store.fault == ir::FaultId::none || values_->type(value) != ir::Type::real) return;
  raise_if(builder_.apply(Op::bit_not, builder_.apply(Op::finite, natural(value))), store.fault);
}

}  // namespace lusine::wasm
