// A stage's function: uniform code, which calls its kernels.
#include <stdexcept>

#include "wasm/emitter.h"

namespace lusine::wasm {
namespace {

using ir::Op;

class StageEmitter final : public Emitter {
 public:
  StageEmitter(Unit& unit, const simd::Values& values) : Emitter(unit, values) {}

  std::uint32_t run(const ir::Block& stage) {
    emit(stage);
    return finish();
  }

 private:
  Rows column(ir::ColumnId column) override { return rows_of(column); }

  Value emit_own(const ir::Instruction& instruction) override {
    const auto& operands = instruction.operands;
    switch (instruction.op) {
      case Op::load: return builder_.load(kind_of(instruction.type), at_byte(unit_->layout.of(instruction.variable)));
      case Op::store:
        builder_.store(held(operands[0]), at_byte(unit_->layout.of(instruction.variable)));
        check_finite(instruction);
        break;
      case Op::swap: emit_swap(instruction); break;
      case Op::parallel: emit_launch(instruction); break;
      case Op::native: emit_native(instruction.native); break;
      case Op::reduce: reduce(operands[0], instruction.combine, held(operands[1])); break;
      default: throw std::logic_error(std::string(ir::name(instruction.op)) + " cannot be outside a kernel");
    }
    return {};
  }

  void emit_swap(const ir::Instruction& swap) {
    const std::array rows{rows_of(swap.column), rows_of(swap.other)};
    builder_.store(rows[1].first, at_byte(unit_->layout.pointer_to(swap.column)));
    builder_.store(rows[0].first, at_byte(unit_->layout.pointer_to(swap.other)));
  }

  // Its faults are numbered after the program's own.
  void emit_native(std::int32_t native) {
    const Value ending = builder_.call(unit_->imports.at(Op::native), {Builder::integer(native)});
    builder_.when(ending, [&] { raise(ir::FaultId(unit_->program.faults.size() + native)); });
  }

  Address slot(std::size_t index) const { return at_byte(unit_->layout.passing + Layout::slot * index); }

  // An empty range must hold no vector at all.
  void pass_range(const ir::Instruction& parallel) {
    const Value zero = Builder::integer(0);
    const Value begin = builder_.apply(Op::maximum, held(parallel.operands[0]), zero);
    const Value end = builder_.apply(Op::minimum, held(parallel.operands[1]), Builder::integer(parallel.extent[0]));
    const Value has_rows = builder_.apply(Op::less, begin, end);
    builder_.store(builder_.select(has_rows, begin, zero), slot(0));
    builder_.store(builder_.select(has_rows, end, zero), slot(1));
  }

  void emit_launch(const ir::Instruction& parallel) {
    const auto [kernel, bindings] = simd::outline(parallel, unit_->program, values_->definitions());
    if (kernel.ranged) pass_range(parallel);
    for (std::size_t index = 2; const auto& [instruction, inside] : bindings.inputs)
      builder_.store(inside ? emit(*instruction) : held(instruction->result), slot(index++));
    const Value raised = builder_.call(define_kernel(*unit_, kernel, bindings));
    builder_.when(raised, [&] { builder_.leave(raised); });
    for (std::size_t i = 0; i < kernel.reductions.size(); ++i) {
      const simd::Reduction& reduction = kernel.reductions[i];
      const Kind kind = sums_reals(reduction) ? Kind::double_ : kind_of(reduction.type);
      reduce(bindings.reductions[i], reduction.combine, builder_.load(kind, slot(i)));
    }
  }

  // `value` may be a double in a program of singles.
  void reduce(ir::ValueId local, Op combine, const Value& value) {
    const Value& cell = held(local);
    const Value total = builder_.apply(combine, builder_.convert(cell, value.kind), value);
    builder_.assign(cell, builder_.convert(total, cell.kind));
  }
};

}  // namespace

std::uint32_t define_stage(Unit& unit, const simd::Values& values, const ir::Block& stage) {
  return StageEmitter(unit, values).run(stage);
}

}  // namespace lusine::wasm
