#include "derive/dependence.h"

#include <algorithm>

#include "derive/partials.h"

namespace lusine::derive {

using ir::Op;

Dependence::Dependence(const ir::Program& program, std::span<const ir::Block* const> blocks) : program_(program) {
  for (const ir::Block* block : blocks) add(*block, JunctionId{junctions_++});
}

void Dependence::link(const Holder& from, const Holder& to, bool smooth) {
  uses_[from].push_back({to, smooth});
  sources_[to].push_back({from, smooth});
}

void Dependence::add(const ir::Block& block, const Holder& control) {
  for (const ir::Instruction& each : block) {
    const bool real = each.type == ir::Type::real;
    const auto changes = [&](const Holder& cell) {
      for (const ir::ValueId& operand : each.operands) link(operand, cell, real && &operand == &each.operands.back());
      link(control, cell, false);
    };
    switch (each.op) {
      case Op::set:
      case Op::reduce: changes(each.operands[0]); break;
      case Op::store: changes(each.variable); break;
      case Op::scatter:
      case Op::write:
      case Op::scatter_add:
      case Op::atomic_add: changes(each.column); break;
      case Op::permute: link(each.other, each.column, false); break;
      case Op::swap: link(each.column, each.other, true); [[fallthrough]];
      case Op::solve: link(each.other, each.column, true); break;
      case Op::native: add_native(program_.natives[each.native], control); break;
      default: break;
    }
    if (each.result != ir::ValueId::none) {
      const bool smooth = real && (!ir::is_pure(each.op) || is_smooth(each));
      for (const ir::ValueId operand : each.operands) link(operand, each.result, smooth);
      if (each.op == Op::load) link(each.variable, each.result, smooth);
      if (each.column != ir::ColumnId::none) link(each.column, each.result, smooth);
    }
    if (each.blocks.empty()) continue;
    const Holder inner = JunctionId{junctions_++};
    link(control, inner, false);
    for (const ir::ValueId operand : each.operands) link(operand, inner, false);
    // A solve's answer follows from its operator, whatever the method.
    for (const ir::Block& one : std::span(each.blocks).first(each.op == Op::solve ? 1 : each.blocks.size()))
      add(one, inner);
  }
}

void Dependence::add_native(const ir::Native& native, const Holder& control) {
  const auto share = [&](const Holder& cell, ir::Kind kind) {
    link(cell, JunctionId::natives, kind == ir::Kind::real);
    link(JunctionId::natives, cell, kind == ir::Kind::real);
  };
  link(control, JunctionId::natives, false);
  for (const ir::Quantity& quantity : native.quantities) {
    for (const ir::VariableId variable : quantity.variables) share(variable, quantity.format.kind);
  }
  for (const ir::Collection& collection : native.collections) {
    for (const ir::Field& field : collection.fields) {
      for (const ir::ColumnId column : field.columns) share(column, field.format.kind);
    }
  }
}

Marks Dependence::spread(const Graph& graph, Marks marks, Links links) {
  std::vector<Holder> pending;
  for (const auto& [holder, directions] : marks) pending.push_back(holder);
  for (std::size_t next = 0; next < pending.size(); ++next) {
    const auto from = graph.find(pending[next]);
    if (from == graph.end()) continue;
    const Directions given = marks[from->first];
    for (const Link& link : from->second) {
      if (links == Links::smooth && !link.smooth) continue;
      Directions& held = marks[link.end];
      if ((given & ~held) == 0) continue;
      held |= given;
      pending.push_back(link.end);
    }
  }
  return marks;
}

Marks common(Marks some, const Marks& others) {
  for (auto& [holder, directions] : some) directions &= marks_of(others, holder);
  std::erase_if(some, [](const auto& entry) { return entry.second == 0; });
  return some;
}

}  // namespace lusine::derive
