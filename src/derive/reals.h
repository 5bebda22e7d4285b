// Arithmetic on the reals of the IR, written as formulas.
#pragma once

#include "ir/passes/rewrite.h"

namespace lusine::derive {

class Real {
 public:
  Real(ir::Maker& code, ir::ValueId id) : code_(&code), id_(id) {}
  Real(ir::Maker& code, double number) : Real(code, code.constant(ir::Type::real, number)) {}

  operator ir::ValueId() const { return id_; }  // NOLINT(google-explicit-constructor)

  Real of(ir::Op op) const { return {*code_, code_->apply(op, ir::Type::real, {id_})}; }
  Real with(ir::Op op, ir::ValueId other) const { return {*code_, code_->apply(op, ir::Type::real, {id_, other})}; }
  ir::ValueId test(ir::Op op, ir::ValueId other) const { return code_->apply(op, ir::Type::boolean, {id_, other}); }
  Real number(double value) const { return {*code_, value}; }
  // This where the condition holds, and else the other.
  Real where(ir::ValueId condition, ir::ValueId other) const {
    return {*code_, code_->apply(ir::Op::select, ir::Type::real, {condition, id_, other})};
  }
  Real where(ir::ValueId condition) const { return where(condition, number(0)); }

  Real operator+(ir::ValueId other) const { return with(ir::Op::add, other); }
  Real operator-(ir::ValueId other) const { return with(ir::Op::subtract, other); }
  Real operator*(ir::ValueId other) const { return with(ir::Op::multiply, other); }
  Real operator/(ir::ValueId other) const { return with(ir::Op::divide, other); }

 private:
  ir::Maker* code_;
  ir::ValueId id_;
};

inline ir::ValueId new_local(ir::Maker& code, ir::ValueId initial, ir::Type type = ir::Type::real) {
  return code.apply(ir::Op::local, type, {initial});
}

inline Real get(ir::Maker& code, ir::ValueId local) { return {code, code.apply(ir::Op::get, ir::Type::real, {local})}; }

inline void set(ir::Maker& code, ir::ValueId local, ir::ValueId value, ir::Type type = ir::Type::real) {
  code.add({.op = ir::Op::set, .type = type, .operands = {local, value}});
}

inline void add_to(ir::Maker& code, ir::ValueId local, ir::ValueId value) {
  code.add({.op = ir::Op::reduce, .operands = {local, value}});
}

inline ir::VariableId new_variable(ir::Program& program, ir::Variable variable) {
  program.variables.push_back(std::move(variable));
  return static_cast<ir::VariableId>(program.variables.size() - 1);
}

inline ir::ColumnId new_column(ir::Program& program, ir::Column column) {
  program.columns.push_back(std::move(column));
  return static_cast<ir::ColumnId>(program.columns.size() - 1);
}

}  // namespace lusine::derive
