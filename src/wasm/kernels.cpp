// A kernel's function: its loops over rows, its stencils and its reductions.
#include <stdexcept>

#include "simd/checks.h"
#include "wasm/emitter.h"

namespace lusine::wasm {
namespace {

using ir::Op;

// A shorter body takes two vectors in a turn, which halves what the loop itself costs.
constexpr std::size_t largest_doubled_body = 32;
// A larger body hides the cost of a mask, so it has no second copy for vectors that are whole.
constexpr std::size_t largest_split_body = 400;

class KernelEmitter final : public Emitter {
 public:
  KernelEmitter(Unit& unit, const simd::Kernel& kernel, const simd::Values& values, const simd::Bindings& bindings)
      : Emitter(unit, values),
        kernel_(&kernel),
        bindings_(&bindings),
        footprint_(footprint_of(kernel)),
        checks_(choose_checks(kernel, values)),
        length_(footprint_.placed ? kernel.extent[0] : static_cast<std::int32_t>(ir::rows(kernel.extent))) {}

  std::uint32_t run() {
    begin_ = kernel_->ranged ? passed(Kind::integer, 0) : Builder::integer(0);
    end_ = kernel_->ranged ? passed(Kind::integer, 1) : Builder::integer(length_);
    for (const ir::ColumnId id : bindings_->columns) columns_.push_back(rows_of(id));
    for (const simd::Reduction& reduction : kernel_->reductions) {
      totals_.push_back(builder_.copy(builder_.spread(neutral(reduction))));
    }
    suspicion_ = builder_.copy(builder_.spread(Builder::scalar(kind_of(ir::Type::real), 0)));
    for_each_place(2, [&] { for_each_place(1, [&] { emit_line(); }); });
    raise_if_suspect();
    for (std::size_t i = 0; i < totals_.size(); ++i) {
      const auto pair = [&](int lane) {
        return combine(i, builder_.lane_of(totals_[i], lane), builder_.lane_of(totals_[i], lane + 2));
      };
      builder_.store(combine(i, pair(0), pair(1)), at_byte(unit_->layout.passing + Layout::slot * i));
    }
    return finish();
  }

 private:
  // An offset across lines, and whether each of its axes wraps.
  using Line = std::array<std::pair<std::int32_t, bool>, 2>;

  Rows column(ir::ColumnId column) override { return columns_[at(column)]; }
  ir::FaultId fault_of(ir::FaultId fault) const override { return bindings_->faults[at(fault)]; }

  Value emit_own(const ir::Instruction& instruction) override {
    switch (instruction.op) {
      case Op::load: return input(instruction, false);
      case Op::row: return place_[instruction.axis];
      case Op::inside: return emit_inside(instruction.offset);
      case Op::read: return emit_read(instruction);
      case Op::atomic_add: return emit_atomic_add(instruction);
      case Op::write: emit_write(instruction); return {};
      case Op::reduce: emit_reduce(instruction); return {};
      default: throw std::logic_error(std::string(ir::name(instruction.op)) + " cannot be in a kernel");
    }
  }

  Value vector(ir::ValueId value) override {
    const ir::Instruction& definition = values_->definition(value);
    return definition.op == Op::load ? input(definition, true) : Emitter::vector(value);
  }

  Value passed(Kind kind, std::size_t slot) {
    return builder_.load(kind, at_byte(unit_->layout.passing + Layout::slot * slot));
  }

  Value input(const ir::Instruction& load, bool wide) {
    const auto [known, added] = inputs_.try_emplace({load.variable, wide});
    if (!added) return known->second;
    builder_.at_entry([&, &value = known->second] {
      value = passed(kind_of(load.type), 2 + at(load.variable));
      if (wide) value = builder_.spread(value);
    });
    return known->second;
  }

  Value with(Op op, const Value& value, double constant) {
    return builder_.apply(op, value, Builder::integer(constant));
  }

  // Loops.

  void for_each_place(std::size_t axis, const Action& body) {
    place_[axis] = Builder::integer(0);
    if (!footprint_.placed || kernel_->extent[axis] == 1) return body();
    place_[axis] = builder_.copy(place_[axis]);
    builder_.count(place_[axis], Builder::integer(kernel_->extent[axis]), 1, body);
  }

  // Vectors start at multiples of their width, whatever the range.
  void emit_line() {
    find_lines();
    const Value& x = place_[0] = with(Op::bit_and, begin_, -lanes);
    const int reach = footprint_.reach[0];
    const bool has_edges = is_ragged() || reach > 0;
    const bool splits =
        has_edges && length_ >= 2 * (reach + lanes) && (reach > 0 || footprint_.size <= largest_split_body);
    if (!has_edges) return emit_interior(end_);
    if (!splits) return builder_.count(x, end_, lanes, [&] { emit_vector(true); });
    const Value low = with(Op::maximum, begin_, reach);
    const Value high = with(Op::subtract, with(Op::minimum, end_, length_ - reach), lanes - 1);
    const auto interior = [&] { emit_interior(high); };
    const auto edge = [&] {
      emit_vector(true);
      builder_.assign(x, with(Op::add, x, lanes));
    };
    builder_.repeat([&] { return builder_.apply(Op::less, x, end_); },
                    [&] { builder_.when(within(x, low, high), interior, edge); });
  }

  // The whole vectors that begin before `end`.
  void emit_interior(const Value& end) {
    const Value& x = place_[0];
    if (footprint_.size <= largest_doubled_body && !simd::any_instruction(kernel_->body, ir::is_loop)) {
      builder_.count(x, with(Op::subtract, end, lanes), lanes, [&] {
        emit_vector(false);
        builder_.assign(x, with(Op::add, x, lanes));
        emit_vector(false);
      });
    }
    builder_.count(x, end, lanes, [&] { emit_vector(false); });
  }

  bool is_ragged() const { return kernel_->ranged || length_ % lanes != 0; }

  Value within(const Value& value, const Value& low, const Value& high) {
    return builder_.apply(Op::bit_and, builder_.apply(Op::less_equal, low, value),
                          builder_.apply(Op::less, value, high));
  }

  void emit_vector(bool at_edge) {
    at_edge_ = at_edge;
    if (at_edge && is_ragged()) mask_ = within(builder_.ramp(place_[0], 1), begin_, end_);
    emit(kernel_->body);
    mask_.reset();
  }

  // Stencils.

  Line line_of(const ir::Instruction& access) const {
    const auto across = [&](std::size_t axis) {
      const std::int32_t step = shorten(*kernel_, access.offset, axis, access.wraps[axis]);
      return std::pair(step, step != 0 && access.wraps[axis]);
    };
    return {across(1), across(2)};
  }

  // An index along an axis after a step, which is wrapped or clamped.
  Value moved(const Value& index, std::size_t axis, std::int32_t step, bool wraps) {
    if (step == 0) return index;
    const std::int32_t extent = kernel_->extent[axis];
    Value to = with(Op::add, index, step);
    if (wraps) {
      const Value round = with(Op::add, to, step > 0 ? -extent : extent);
      to = step > 0 ? builder_.select(with(Op::less, to, extent), to, round)
                    : builder_.select(with(Op::less, to, 0), round, to);
    }
    return with(Op::minimum, with(Op::maximum, to, 0), extent - 1);
  }

  // The position of the first row of each line that is read or written. Borders across lines cost nothing within one.
  void find_lines() {
    ir::walk(kernel_->body, [&](const ir::Instruction& each) {
      if (each.op != Op::read && each.op != Op::write) return;
      const Line line = line_of(each);
      if (lines_.contains(line)) return;
      const auto index = [&](std::size_t axis) {
        return moved(place_[axis], axis, line[axis - 1].first, line[axis - 1].second);
      };
      const Value plane = with(Op::multiply, index(2), kernel_->extent[1]);
      lines_[line] = with(Op::multiply, builder_.apply(Op::add, plane, index(1)), kernel_->extent[0]);
    });
  }

  Value emit_inside(const ir::Offset& offset) {
    Value inside = Builder::scalar(Kind::boolean, 1);
    for (const std::size_t axis : {2, 1, 0}) {
      if (offset[axis] == 0 || (axis == 0 && !at_edge_)) continue;
      const Value to = with(Op::add, place_[axis], shorten(*kernel_, offset, axis, false));
      const Value end = Builder::integer(kernel_->extent[axis]);
      inside =
          builder_.apply(Op::bit_and, inside, within(axis == 0 ? builder_.ramp(to, 1) : to, Builder::integer(0), end));
    }
    return offset[0] == 0 ? inside : builder_.spread(inside);
  }

  Address own_rows(const ir::Instruction& access, int step) {
    return at_row(column(access.column), builder_.apply(Op::add, lines_.at(line_of(access)), place_[0]), step);
  }

  Value emit_read(const ir::Instruction& read) {
    const std::int32_t step = shorten(*kernel_, read.offset, 0, read.wraps[0]);
    if (step == 0 || !at_edge_) return builder_.load(column(read.column).kind, own_rows(read, step), true);
    const Value along = moved(builder_.ramp(place_[0], 1), 0, step, read.wraps[0]);
    return gather(column(read.column), builder_.apply(Op::add, lines_.at(line_of(read)), along));
  }

  // Stores.

  // There is one thread, so lanes that are off can be written with what they held.
  void emit_write(const ir::Instruction& write) {
    const Address address = own_rows(write, 0);
    const Value value = vector(write.operands[0]);
    builder_.store(mask_ ? builder_.select(*mask_, value, builder_.load(value.kind, address, true)) : value, address);
    if (write.fault == ir::FaultId::none || !is_real(value.kind)) return;
    if (checks_[at(write.fault)] == simd::Check::at_once) check_finite(write);
    if (checks_[at(write.fault)] != simd::Check::at_end) return;
    // A value less itself is zero or NaN, and the bits of a NaN survive an `or`.
    const Value doubt = builder_.apply(Op::subtract, value, value);
    const Value own = mask_ ? builder_.select(*mask_, doubt, builder_.like(doubt, 0)) : doubt;
    builder_.assign(suspicion_, builder_.apply(Op::bit_or, suspicion_, own));
  }

  // The first of the columns that were written in which something is not finite takes the blame.
  void raise_if_suspect() {
    std::vector<const ir::Instruction*> writes;
    ir::walk(kernel_->body, [&](const ir::Instruction& each) {
      if (each.op != Op::write || each.fault == ir::FaultId::none || each.type != ir::Type::real) return;
      if (checks_[at(each.fault)] != simd::Check::at_once) writes.push_back(&each);
    });
    if (writes.empty()) return;
    const auto is_lost = [&](const Value& value) {
      return builder_.any(builder_.apply(Op::bit_not, builder_.apply(Op::finite, value)));
    };
    builder_.when(is_lost(suspicion_), [&] {
      const Value end = kernel_->ranged ? end_ : Builder::integer(static_cast<double>(ir::rows(kernel_->extent)));
      for (const ir::Instruction* write : std::span(writes).first(writes.size() - 1)) {
        const Rows rows = column(write->column);
        const Value row = builder_.copy(begin_);
        builder_.count(row, end, 1, [&] {
          builder_.when(is_lost(builder_.load(rows.kind, at_row(rows, row))), [&] { raise(write->fault); });
        });
      }
      raise(writes.back()->fault);
    });
  }

  // Lane by lane, in the order of the rows.
  Value emit_atomic_add(const ir::Instruction& add) {
    const Rows rows = column(add.column);
    const Value positions = natural(add.operands[0]);
    const Value amounts = natural(add.operands[1]);
    std::array<Value, lanes> before;
    for (Value& each : before) each = builder_.copy(Builder::scalar(rows.kind, 0));
    for_each_lane([&](int lane) {
      const Address address = at_row(rows, builder_.lane_of(positions, lane));
      builder_.assign(before[lane], builder_.load(rows.kind, address));
      builder_.store(builder_.apply(Op::add, before[lane], builder_.lane_of(amounts, lane)), address);
    });
    return builder_.by_lanes([&](int lane) { return before[lane]; });
  }

  // Reductions.

  Value neutral(const simd::Reduction& reduction) const {
    return Builder::scalar(sums_reals(reduction) ? Kind::double_ : kind_of(reduction.type), identity(reduction));
  }

  Value combine(std::size_t reduction, const Value& a, const Value& b) {
    return builder_.apply(kernel_->reductions[reduction].combine, a, b);
  }

  void emit_reduce(const ir::Instruction& reduce) {
    const std::size_t index = at(reduce.variable);
    Value value = vector(reduce.operands[0]);
    if (mask_) value = builder_.select(*mask_, value, builder_.like(value, identity(kernel_->reductions[index])));
    builder_.assign(totals_[index], combine(index, totals_[index], builder_.convert(value, totals_[index].kind)));
  }

  const simd::Kernel* kernel_;
  const simd::Bindings* bindings_;
  simd::Footprint footprint_;
  std::vector<simd::Check> checks_;
  std::int32_t length_;  // Of a line.

  std::vector<Rows> columns_;
  std::map<std::pair<ir::VariableId, bool>, Value> inputs_;  // As scalars, and spread.
  Value begin_;                                              // The range along a line.
  Value end_;
  std::array<Value, 3> place_;  // Of the first lane, along each axis.
  std::map<Line, Value> lines_;
  bool at_edge_ = false;  // Some lane, or some lane's neighbour, may be outside the line.
  std::vector<Value> totals_;
  Value suspicion_;
};

}  // namespace

std::uint32_t define_kernel(Unit& unit, const simd::Kernel& kernel, const simd::Bindings& bindings) {
  const simd::Values values(kernel);
  return KernelEmitter(unit, kernel, values, bindings).run();
}

}  // namespace lusine::wasm
