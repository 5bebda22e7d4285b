#include "simd/kernel.h"

#include <algorithm>
#include <limits>
#include <unordered_map>

namespace lusine::simd {
namespace {

using ir::Op;

template <typename Id>
std::size_t number(std::vector<Id>& known, Id id) {
  const auto found = std::ranges::find(known, id);
  if (found != known.end()) return found - known.begin();
  known.push_back(id);
  return known.size() - 1;
}

class Outliner {
 public:
  Outliner(const ir::Program& program, const Definitions& definitions) : program_(program), definitions_(definitions) {}

  std::pair<Kernel, Bindings> run(const ir::Instruction& parallel) {
    ir::Block body = copy(parallel.blocks[0]);
    kernel_.body.reserve(kernel_.body.size() + body.size());
    std::ranges::move(body, std::back_inserter(kernel_.body));
    kernel_.extent = parallel.extent;
    kernel_.ranged = !parallel.operands.empty();
    kernel_.kind = parallel.kind;
    kernel_.place = parallel.place;
    kernel_.library_place = parallel.library_place;

    for (const ir::ColumnId column : bindings_.columns) kernel_.columns.push_back(program_.columns[at(column)].type);
    return {std::move(kernel_), std::move(bindings_)};
  }

 private:
  ir::Block copy(const ir::Block& block) {
    ir::Block result;
    result.reserve(block.size());
    const std::size_t known_outside = required_.size();
    for (const ir::Instruction& instruction : block) {
      if (instruction.op == Op::require) required_.push_back(instruction.operands[0]);
      // A failed requirement leaves the kernel at once. An index made safe in case it did not would lose its stride.
      if (instruction.op == Op::select && std::ranges::count(required_, instruction.operands[0]) > 0) {
        values_.emplace(instruction.result, use(instruction.operands[1]));
      } else {
        result.push_back(copy(instruction));
      }
    }
    required_.resize(known_outside);
    return result;
  }

  ir::Instruction copy(const ir::Instruction& from) {
    if (from.op == Op::load || (from.op == Op::get && !values_.contains(from.operands[0]))) return input(from, true);
    if (from.op == Op::reduce) return reduction(from);
    ir::Instruction to{.op = from.op,
                       .type = from.type,
                       .constant = from.constant,
                       .axis = from.axis,
                       .offset = from.offset,
                       .wraps = from.wraps,
                       .pairs = from.pairs,
                       .place = from.place,
                       .library_place = from.library_place};
    if (from.result != ir::ValueId::none) to.result = rename(from.result);
    if (from.column != ir::ColumnId::none) to.column = ir::ColumnId(number(bindings_.columns, from.column));
    if (from.fault != ir::FaultId::none) {
      to.fault = ir::FaultId(bindings_.faults.size());
      bindings_.faults.push_back(from.fault);
    }
    // Blocks come first because a `while_` may make its operand in one.
    for (const ir::Block& block : from.blocks) to.blocks.push_back(copy(block));
    for (const ir::ValueId operand : from.operands) to.operands.push_back(use(operand));
    return to;
  }

  ir::ValueId rename(ir::ValueId value) { return values_[value] = ir::ValueId(kernel_.value_count++); }

  // A value from outside is made at the top of the body.
  ir::ValueId use(ir::ValueId value) {
    if (!values_.contains(value)) {
      const ir::Instruction& definition = *definitions_[at(value)];
      kernel_.body.push_back(definition.op == Op::constant ? copy(definition) : input(definition, false));
    }
    return values_.at(value);
  }

  ir::Instruction input(const ir::Instruction& from, bool inside) {
    const auto index = ir::VariableId(kernel_.inputs.size());
    kernel_.inputs.push_back(from.type);
    bindings_.inputs.push_back({&from, inside});
    return {.op = Op::load, .type = from.type, .result = rename(from.result), .variable = index};
  }

  ir::Instruction reduction(const ir::Instruction& from) {
    const ir::Type type = definitions_[at(from.operands[0])]->type;
    const std::size_t index = number(bindings_.reductions, from.operands[0]);
    if (index == kernel_.reductions.size()) kernel_.reductions.push_back({type, from.combine});
    return {.op = Op::reduce,
            .type = type,
            .operands = {use(from.operands[1])},
            .variable = ir::VariableId(index),
            .combine = from.combine,
            .place = from.place,
            .library_place = from.library_place};
  }

  const ir::Program& program_;
  const Definitions& definitions_;
  std::unordered_map<ir::ValueId, ir::ValueId> values_;
  std::vector<ir::ValueId> required_;
  Kernel kernel_;
  Bindings bindings_;
};

}  // namespace

double identity(const Reduction& reduction) {
  const bool lowest = reduction.combine == Op::maximum;
  if (reduction.combine == Op::add || reduction.combine == Op::bit_or) return 0;
  if (reduction.combine == Op::bit_and) return -1;
  switch (reduction.type) {
    case ir::Type::real: return (lowest ? -1 : 1) * std::numeric_limits<double>::infinity();
    case ir::Type::integer:
      return lowest ? std::numeric_limits<std::int32_t>::min() : std::numeric_limits<std::int32_t>::max();
    default: return lowest ? 0 : -1;
  }
}

Footprint footprint_of(const Kernel& kernel) {
  Footprint footprint;
  ir::walk(kernel.body, [&](const ir::Instruction& each) {
    if (takes_code(each)) ++footprint.size;
    footprint.placed = footprint.placed || each.op == Op::row || each.offset != ir::Offset{};
    for (std::size_t axis = 0; axis < 3; ++axis)
      footprint.reach[axis] = std::max(footprint.reach[axis], std::abs(shorten(kernel, each.offset, axis, false)));
  });
  return footprint;
}

std::int32_t shorten(const Kernel& kernel, const ir::Offset& offset, std::size_t axis, bool wraps) {
  const std::int32_t extent = kernel.extent[axis];
  return wraps ? offset[axis] % std::max(extent, 1) : std::clamp(offset[axis], -extent, extent);
}

void define(const ir::Block& block, Definitions& definitions) {
  ir::walk(block, [&](const ir::Instruction& instruction) {
    if (instruction.result != ir::ValueId::none) definitions[at(instruction.result)] = &instruction;
  });
}

std::pair<Kernel, Bindings> outline(const ir::Instruction& parallel, const ir::Program& program,
                                    const Definitions& definitions) {
  return Outliner(program, definitions).run(parallel);
}

void serialise(const ir::Block& block, std::string& bytes) {
  const auto add = [&](const auto&... fields) { (append(bytes, fields), ...); };
  add(static_cast<std::int32_t>(block.size()));
  for (const ir::Instruction& each : block) {
    add(each.op, each.type, each.result, static_cast<std::uint8_t>(each.operands.size()));
    for (const ir::ValueId operand : each.operands) add(operand);
    if (each.op == Op::constant) add(each.constant);
    if (ir::is_pure(each.op)) continue;
    add(each.variable, each.column, each.other, each.fault, each.native, each.axis, each.offset, each.extent,
        each.wraps, each.combine, each.kind, each.pairs);
    for (const ir::Block& inner : each.blocks) serialise(inner, bytes);
  }
}

std::string signature(const Kernel& kernel) {
  std::string bytes;
  serialise(kernel.body, bytes);
  append(bytes, kernel.extent);
  append(bytes, kernel.ranged);
  append(bytes, kernel.kind);
  for (const ir::Type type : kernel.columns) append(bytes, type);
  return bytes;
}

}  // namespace lusine::simd
