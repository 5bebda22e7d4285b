// The meaning of the IR, one row at a time and in double precision, to compare compiled code with.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "sketch.h"

namespace lusine::cpu::test {

class Reference {
 public:
  explicit Reference(const ir::Program& program) : values_(program.value_count), types_(program.value_count) {
    for (const ir::Variable& variable : program.variables) variables.push_back(variable.initial);
    for (const ir::Column& column : program.columns) {
      columns.push_back(column.initial);
      columns.back().resize(ir::rows(column.extent));
    }
  }

  void run(const ir::Block& block) {
    for (const ir::Instruction& instruction : block) {
      const double result = evaluate(instruction);
      if (instruction.result != ValueId::none) define(instruction, result);
    }
  }

  std::vector<double> variables;
  std::vector<std::vector<double>> columns;

 private:
  void define(const ir::Instruction& instruction, double value) {
    values_[at(instruction.result)] = value;
    types_[at(instruction.result)] = instruction.type;
  }

  double evaluate(const ir::Instruction& each) {
    std::array<double, 4> given{};
    for (std::size_t i = 0; i < each.operands.size(); ++i) given[i] = values_[at(each.operands[i])];
    const auto cell = [&](double position) -> double& {
      return columns[at(each.column)].at(static_cast<std::size_t>(position));
    };
    switch (each.op) {
      case Op::constant: return each.constant;
      case Op::local:
      case Op::get: return given[0];
      case Op::set: return values_[at(each.operands[0])] = given[1];
      case Op::reduce: return values_[at(each.operands[0])] = ir::fold(each.combine, each.type, each.type, given);
      case Op::load: return variables[at(each.variable)];
      case Op::store: return variables[at(each.variable)] = given[0];
      case Op::gather: return cell(given[0]);
      case Op::scatter: return cell(given[0]) = given[1];
      case Op::atomic_add: return std::exchange(cell(given[0]), cell(given[0]) + given[1]);
      case Op::row: return row_[each.axis];
      case Op::inside: return inside(each.offset) ? 1 : 0;
      case Op::read: return cell(neighbour(each));
      case Op::write: return cell(neighbour(each)) = given[0];
      case Op::swap: std::swap(columns[at(each.column)], columns[at(each.other)]); return 0;
      default: break;
    }
    if (ir::is_pure(each.op)) return ir::fold(each.op, each.type, types_[at(each.operands.back())], given);
    control(each, given[0], given[1]);
    return 0;
  }

  void control(const ir::Instruction& each, double first, double second) {
    if (each.op == Op::if_) run(each.blocks[first != 0 ? 0 : 1]);
    if (each.op == Op::while_) {
      for (run(each.blocks[0]); values_[at(each.operands[0])] != 0; run(each.blocks[0])) run(each.blocks[1]);
    }
    for (auto i = static_cast<int>(first); each.op == Op::for_ && i < second; ++i) {
      define(each, i);
      run(each.blocks[0]);
    }
    for (int i = 0; each.op == Op::parallel && i < ir::rows(each.extent); ++i) {
      extent_ = each.extent;
      row_ = {i % extent_[0], i / extent_[0] % extent_[1], i / extent_[0] / extent_[1]};
      if (each.operands.empty() || (i >= first && i < second)) run(each.blocks[0]);
    }
  }

  bool inside(const ir::Offset& offset) const {
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
      return row_[axis] + offset[axis] >= 0 && row_[axis] + offset[axis] < extent_[axis];
    });
  }

  int neighbour(const ir::Instruction& access) const {
    int position = 0;
    for (const int axis : {2, 1, 0}) {
      const int size = extent_[axis];
      const int moved = row_[axis] + access.offset[axis];
      position = position * size + (access.wraps[axis] ? (moved % size + size) % size : std::clamp(moved, 0, size - 1));
    }
    return position;
  }

  std::vector<double> values_;
  std::vector<Type> types_;
  ir::Extent extent_{};
  ir::Offset row_{};
};

// For programs whose reals are small whole numbers, which every precision and order of adding gets exactly.
inline void expect_as_reference(const Sketch& sketch, const Machine& machine, int threads, int steps = 1) {
  Reference reference(sketch.program);
  reference.run(sketch.program.start);
  for (int i = 0; i < steps; ++i) reference.run(sketch.program.step);
  const auto engine = sketch.engine(machine, {.threads = threads});
  ASSERT_FALSE(engine->start().fault);
  ASSERT_EQ(engine->step(steps).steps, steps);
  ASSERT_EQ(engine->variables(), reference.variables);
  for (std::size_t i = 0; i < reference.columns.size(); ++i) {
    const std::vector<double> found = contents(*engine, sketch.program, ColumnId(i));
    const auto [ours, theirs] = std::ranges::mismatch(found, reference.columns[i]);
    ASSERT_TRUE(ours == found.end()) << "column " << i << ", row " << ours - found.begin() << ": " << *ours
                                     << " and not " << *theirs;
  }
}

inline std::vector<double> scrambled(std::int64_t count, int seed) {
  std::vector<double> values;
  for (std::int64_t i = 0; i < count; ++i) values.push_back(static_cast<double>((i * i * 31 + i * 17 + seed) % 1009));
  return values;
}

constexpr std::array precisions{ir::Precision::single, ir::Precision::double_};

}  // namespace lusine::cpu::test
