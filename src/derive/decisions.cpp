#include "derive/decisions.h"

#include <map>
#include <tuple>
#include <utility>

#include "derive/reals.h"
#include "ir/cells.h"

namespace lusine::derive {
namespace {

using ir::Op;

bool rounds(Op op) { return op == Op::convert || op == Op::floor || op == Op::ceil || op == Op::round; }

bool decides(Op op) {
  return op == Op::equal || op == Op::not_equal || op == Op::less || op == Op::less_equal || op == Op::modulo ||
         rounds(op);
}

// Calls are inlined, so one place in the source may be many instructions.
using Key = std::tuple<std::int32_t, std::uint32_t, std::uint32_t>;
Key key_of(const syntax::Place& place) { return {place.file, place.begin, place.end}; }

class Watcher {
 public:
  Watcher(ir::Program& program, const Dependence& dependence, const Marks& varying,
          std::span<const ir::VariableId> results)
      : program_(program), varying_(varying) {
    std::map<Key, Marks> seeds;
    for (const ir::Block* stage : ir::stages(program)) {
      ir::walk(*stage, [&](const ir::Instruction& each) {
        if (directions_of(each) != 0) seeds[key_of(each.place)][each.result] = 1;
      });
    }
    for (auto& [key, marks] : seeds) {
      const Marks reached = dependence.descendants(std::move(marks), Dependence::Links::all);
      Reach& reach = reaches_[key] = {.ends = marks_of(reached, program.stop) != 0};
      for (const ir::VariableId result : results) {
        if (marks_of(reached, result) != 0) reach.results.push_back(result);
      }
    }
  }

  // `once` says that the block runs at most once in each step.
  void watch(ir::Block& block, bool once, bool in_kernel) {
    for (ir::Instruction& each : std::exchange(block, {})) {
      const bool is_kernel = each.op == Op::parallel;
      for (ir::Block& inner : each.blocks) watch(inner, once && each.op == Op::if_, in_kernel || is_kernel);
      const Directions directions = directions_of(each);
      const Reach* const reach = directions == 0 ? nullptr : &reaches_.at(key_of(each.place));
      if (reach == nullptr || (!reach->ends && reach->results.empty())) {
        block.push_back(std::move(each));
        continue;
      }
      ir::Decision decision{
          .place = each.place, .directions = directions, .results = reach->results, .ends = reach->ends};
      ir::Maker code(program_, block, each);
      if (reach->ends && once && (each.op == Op::less || each.op == Op::less_equal)) defer(code, decision, each);
      code.keep(each);
      if (each.op == Op::modulo && !in_kernel) {
        const Real quotient = (Real(code, each.operands[0]) - each.result) / each.operands[1];
        count_switches(code, decision, quotient.of(Op::round), each.type);
      } else if (!in_kernel && !rounds(each.op)) {
        count_switches(code, decision, each.result, each.type);
      }
      program_.derivatives.decisions.push_back(std::move(decision));
    }
  }

 private:
  struct Reach {
    bool ends = false;
    std::vector<ir::VariableId> results;
  };

  // The library vouches for its own, but `sign` jumps wherever it is called.
  bool is_users(const ir::Instruction& each) const {
    if (each.place.file < 0) return false;
    const syntax::Source& source = (*program_.sources)[each.place.file];
    const std::string_view text =
        std::string_view(source.text).substr(each.place.begin, each.place.end - each.place.begin);
    return !source.library && (each.library_place.file < 0 || text == "sign" || text.starts_with("sign("));
  }

  Directions directions_of(const ir::Instruction& each) const {
    if (!decides(each.op) || !is_users(each)) return 0;
    Directions directions = 0;
    for (const ir::ValueId operand : each.operands) directions |= marks_of(varying_, operand);
    return directions;
  }

  static ir::ValueId load(ir::Maker& code, ir::VariableId variable, ir::Type type) {
    return code.give({.op = Op::load, .type = type, .variable = variable});
  }

  static void store(ir::Maker& code, ir::VariableId variable, ir::Type type, ir::ValueId value) {
    code.add({.op = Op::store, .type = type, .operands = {value}, .variable = variable});
  }

  void defer(ir::Maker& code, ir::Decision& decision, ir::Instruction& comparison) {
    decision.margin = new_variable(program_, {"margin"});
    decision.reversed = new_variable(program_, {"reversed", ir::Type::boolean});
    store(code, decision.margin, ir::Type::real, Real(code, comparison.operands[0]) - comparison.operands[1]);
    const ir::ValueId holds = code.give(comparison);
    comparison.op = Op::bit_xor;
    comparison.operands = {holds, load(code, decision.reversed, ir::Type::boolean)};
  }

  void count_switches(ir::Maker& code, ir::Decision& decision, ir::ValueId result, ir::Type type) {
    constexpr ir::Type whole = ir::Type::integer;
    constexpr ir::Type flag = ir::Type::boolean;
    decision.switches = new_variable(program_, {"switches", whole, -1});
    const ir::VariableId last = new_variable(program_, {"last outcome", type});
    const ir::ValueId before = load(code, decision.switches, whole);
    const ir::ValueId differs =
        code.apply(type == flag ? Op::bit_xor : Op::not_equal, flag, {result, load(code, last, type)});
    const ir::ValueId counts =
        code.apply(Op::bit_or, flag, {differs, code.apply(Op::less, flag, {before, code.integer(0)})});
    const ir::ValueId more = code.on_integers(Op::add, before, code.apply(Op::convert, whole, {counts}));
    store(code, decision.switches, whole,
          code.on_integers(Op::minimum, more, code.integer(ir::Decision::most_switches)));
    store(code, last, type, result);
  }

  ir::Program& program_;
  const Marks& varying_;
  std::map<Key, Reach> reaches_;
};

}  // namespace

void watch_decisions(ir::Program& program, const Dependence& dependence, const Marks& varying,
                     std::span<const ir::VariableId> results) {
  Watcher watcher(program, dependence, varying, results);
  for (ir::Block* stage : ir::stages(program)) watcher.watch(*stage, stage == &program.step, false);
}

}  // namespace lusine::derive
