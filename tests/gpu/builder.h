// Writes IR by hand, for what Lusine source cannot reach exactly.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <vector>

#include "base/errors.h"
#include "gpu/device.h"
#include "gpu/gpu.h"
#include "ir/program.h"

namespace lusine::gpu {

using ir::ColumnId;
using ir::Op;
using ir::Type;
using ir::ValueId;
using ir::VariableId;

class Builder {
 public:
  using Body = std::function<void()>;

  Builder() {
    program.precision = ir::Precision::single;
    program.stop = variable(Type::boolean);
  }

  VariableId variable(Type type, double initial = 0) {
    program.variables.push_back({"variable", type, initial});
    return static_cast<VariableId>(program.variables.size() - 1);
  }

  ColumnId column(Type type, int rows, std::vector<double> initial = {}) {
    program.columns.push_back({"column", type, {rows, 1, 1}, true, std::move(initial)});
    return static_cast<ColumnId>(program.columns.size() - 1);
  }

  ValueId add(ir::Instruction instruction) {
    instruction.result = static_cast<ValueId>(program.value_count++);
    block_->push_back(std::move(instruction));
    return block_->back().result;
  }

  ValueId make(Op op, Type type, std::vector<ValueId> operands) {
    return add({.op = op, .type = type, .operands = std::move(operands)});
  }

  ValueId constant(Type type, double value) { return add({.op = Op::constant, .type = type, .constant = value}); }
  ValueId whole(int value) { return constant(Type::integer, value); }
  ValueId plus(ValueId a, ValueId b) { return make(Op::add, Type::integer, {a, b}); }
  ValueId row() { return make(Op::row, Type::integer, {}); }

  ValueId load(VariableId id) { return add({.op = Op::load, .type = program.variables[at(id)].type, .variable = id}); }
  void store(VariableId id, ValueId value) {
    add({.op = Op::store, .type = program.variables[at(id)].type, .operands = {value}, .variable = id});
  }

  ValueId touch(Op op, ColumnId id, std::vector<ValueId> operands = {}) {
    return add({.op = op, .type = program.columns[at(id)].type, .operands = std::move(operands), .column = id});
  }

  ir::Block block(const Body& body) {
    ir::Block made;
    ir::Block* const outer = std::exchange(block_, &made);
    body();
    block_ = outer;
    return made;
  }

  void parallel(int rows, const Body& body, std::vector<ValueId> range = {}) {
    add({.op = Op::parallel, .operands = std::move(range), .blocks = {block(body)}, .extent = {rows, 1, 1}});
  }

  void when(ValueId condition, const Body& body) {
    add({.op = Op::if_, .operands = {condition}, .blocks = {block(body), {}}});
  }

  void repeat(ValueId turns, const Body& body) {
    add({.op = Op::for_, .type = Type::integer, .operands = {whole(0), turns}, .blocks = {block(body)}});
  }

  std::unique_ptr<ir::Engine> engine() const { return make_engine(std::make_shared<ir::Program>(program)); }

  ir::Program program;

 private:
  ir::Block* block_ = &program.step;
};

inline std::vector<double> rows_of(ir::Engine& engine, ColumnId column, std::size_t count) {
  std::vector<double> values(count);
  engine.read(column, 0, values);
  return values;
}

// Skips its tests, saying why, on a machine with no adapter.
class OnDevice : public testing::Test {
 protected:
  void SetUp() override {
    static const std::string problem = []() -> std::string {
      try {
        open_device();
        return "";
      } catch (const Failure& failure) {
        return failure.what();
      }
    }();
    if (!problem.empty()) GTEST_SKIP() << problem;
  }
};

}  // namespace lusine::gpu
