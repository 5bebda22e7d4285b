// The tangent of a least or greatest value over rows is the mean of those of the values that tie for it. Only a second
// kernel can know which they are.
#include <bit>
#include <limits>

#include "derive/tangents.h"

namespace lusine::derive {
namespace {

using ir::Op;

// The first places in an Extreme.
constexpr std::size_t best = 0;
constexpr std::size_t ties = 1;
constexpr std::size_t first_sum = 2;

}  // namespace

void Tangents::carry_kernel(ir::Block& out, ir::Instruction kernel) {
  ir::Maker code(program_, out, kernel);
  ir::Block body;
  ir::Maker row(program_, body, kernel);
  std::map<ir::ValueId, ir::ValueId> befores;
  ir::walk(kernel.blocks[0], [&](const ir::Instruction& each) {
    if (each.op != Op::reduce || each.combine == Op::add) return;
    const ir::ValueId local = each.operands[0];
    if (marks_of(active_, local) == 0 || extremes_.contains(local)) return;
    befores[local] = get(code, local);
    Extreme& extreme = extremes_[local] = {each.combine};
    const double worst = (each.combine == Op::minimum ? 1 : -1) * std::numeric_limits<double>::infinity();
    for (std::size_t part = 0; part < first_sum + std::popcount(marks_of(active_, local)); ++part) {
      extreme.locals.push_back(new_local(row, Real(row, part == best ? worst : 0)));
      extreme.columns.push_back(new_column(program_, {.name = "extreme", .extent = kernel.extent, .kept = false}));
    }
  });
  carry(kernel.blocks[0]);
  for (ir::Instruction& each : kernel.blocks[0]) row.keep(std::move(each));
  for (const auto& [local, extreme] : extremes_) {
    for (std::size_t part = 0; part < extreme.locals.size(); ++part)
      row.write(extreme.columns[part], get(row, extreme.locals[part]));
  }
  const ir::Instruction rows{.operands = kernel.operands, .extent = kernel.extent};
  kernel.blocks[0] = std::move(body);
  code.keep(std::move(kernel));
  for (const auto& [local, before] : befores) settle_extreme(code, rows, local, before);
  extremes_.clear();
}

void Tangents::note_extreme(ir::Maker& code, const ir::Instruction& reduce) {
  const auto found = extremes_.find(reduce.operands[0]);
  if (found == extremes_.end()) return;
  const Extreme& extreme = found->second;
  const Real value(code, reduce.operands[1]);
  const Real old = get(code, extreme.locals[best]);
  const Real now = old.with(extreme.combine, value);
  const ir::ValueId stays = old.test(Op::equal, now);
  const ir::ValueId counts = value.test(Op::equal, now);
  set(code, extreme.locals[best], now);
  std::size_t part = ties;
  const auto add = [&](const Real& term) {
    const ir::ValueId sum = extreme.locals[part++];
    set(code, sum, get(code, sum).where(stays) + term.where(counts));
  };
  add(value.number(1));
  for_each_direction(reduce.operands[0], [&](int direction) { add(or_zero(code, value, direction)); });
}

void Tangents::settle_extreme(ir::Maker& code, const ir::Instruction& kernel, ir::ValueId local, ir::ValueId before) {
  const Extreme& extreme = extremes_.at(local);
  const Real result = get(code, local);
  const ir::ValueId stays = result.test(Op::equal, before);
  std::vector sums{new_local(code, result.number(1).where(stays))};
  for_each_direction(
      local, [&](int direction) { sums.push_back(new_local(code, get(code, of(local, direction)).where(stays))); });
  code.kernel(kernel.extent, kernel.operands, [&](ir::Maker& row) {
    const ir::ValueId counts = Real(row, row.read(extreme.columns[best])).test(Op::equal, result);
    for (std::size_t i = 0; i < sums.size(); ++i)
      add_to(row, sums[i], Real(row, row.read(extreme.columns[ties + i])).where(counts));
  });
  std::size_t next = 1;
  for_each_direction(
      local, [&](int direction) { set(code, of(local, direction), get(code, sums[next++]) / get(code, sums[0])); });
}

}  // namespace lusine::derive
