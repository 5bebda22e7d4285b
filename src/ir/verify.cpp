#include "ir/verify.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

namespace lusine::ir {
namespace {

struct Broken : std::logic_error {
  using std::logic_error::logic_error;
};

void demand(bool holds, const char* rule) {
  if (!holds) throw Broken(rule);
}

bool among(Op op, std::initializer_list<Op> ops) { return std::ranges::find(ops, op) != ops.end(); }

std::size_t pure_operand_count(Op op) {
  if (op == Op::constant) return 0;
  if (op == Op::select) return 3;
  if (op >= Op::floor) return among(op, {Op::pow, Op::atan2}) ? 2 : 1;
  return among(op, {Op::convert, Op::negate, Op::absolute, Op::finite, Op::bit_not}) ? 1 : 2;
}

class Verifier {
 public:
  explicit Verifier(const Program& program) : program_(program), values_(program.value_count) {}

  std::vector<std::string> run() {
    for (const Block* stage : {&program_.start, &program_.step, &program_.measure}) {
      enter(*stage);
      leave(*stage);
    }
    return problems_;
  }

 private:
  struct Value {
    const Instruction* maker = nullptr;
    bool visible = false;
    bool in_kernel = false;
  };
  // Of a column or an outside local, by the kernel at hand.
  struct Sharing {
    bool changed = false;
    bool seen_across_rows = false;
  };

  template <typename Check>
  void attempt(const Instruction& instruction, const Check& check) {
    try {
      check();
    } catch (const Broken& broken) {
      const int line = program_.sources ? syntax::position(*program_.sources, instruction.place).line : 0;
      problems_.push_back(fmt::format("{} from line {}: {}", name(instruction.op), line, broken.what()));
    }
  }

  void enter(const Block& block) {
    for (const Instruction& instruction : block) {
      attempt(instruction, [&] { check(instruction); });
      attempt(instruction, [&] { define(instruction); });
      const bool starts_kernel = instruction.op == Op::parallel && kernel_ == nullptr;
      if (starts_kernel) kernel_ = &instruction;
      for (const Block& inner : instruction.blocks) {
        enter(inner);
        if (instruction.op == Op::while_ && &inner == instruction.blocks.data()) {
          attempt(instruction, [&] { takes(instruction, {Type::boolean}); });
        }
        leave(inner);
      }
      if (instruction.op == Op::for_) hide(instruction);
      if (!starts_kernel) continue;
      kernel_ = nullptr;
      columns_.clear();
      locals_.clear();
    }
  }

  void hide(const Instruction& instruction) {
    if (at(instruction.result) < values_.size()) values_[at(instruction.result)].visible = false;
  }

  void leave(const Block& block) {
    for (const Instruction& instruction : block) hide(instruction);
  }

  void define(const Instruction& instruction) {
    const bool gives =
        is_pure(instruction.op) || among(instruction.op, {Op::local, Op::get, Op::load, Op::gather, Op::row, Op::inside,
                                                          Op::read, Op::atomic_add, Op::for_});
    if (!gives) return demand(instruction.result == ValueId::none, "it has no result to name");
    demand(at(instruction.result) < values_.size(), "its result is out of range");
    demand(values_[at(instruction.result)].maker == nullptr, "its result is defined twice");
    values_[at(instruction.result)] = {&instruction, true, kernel_ != nullptr};
  }

  const Value& operand(const Instruction& instruction, std::size_t index) const {
    demand(index < instruction.operands.size(), "an operand is missing");
    const std::size_t value = at(instruction.operands[index]);
    demand(value < values_.size() && values_[value].visible, "an operand is not visible");
    return values_[value];
  }

  // Operands before `first` are left to the caller.
  void takes(const Instruction& instruction, const std::vector<Type>& types, std::size_t first = 0) const {
    demand(instruction.operands.size() == first + types.size(), "the number of operands is wrong");
    for (std::size_t i = 0; i < types.size(); ++i) {
      const Instruction& maker = *operand(instruction, first + i).maker;
      demand(maker.op != Op::local, "a local is used as a value");
      demand(maker.type == types[i], "an operand has the wrong type");
    }
  }

  void check(const Instruction& instruction) {
    const Op op = instruction.op;
    const std::size_t blocks =
        (among(op, {Op::if_, Op::while_}) ? 2 : 0) + (among(op, {Op::for_, Op::parallel}) ? 1 : 0);
    demand(instruction.blocks.size() == blocks, "the number of blocks is wrong");
    demand(instruction.fault == FaultId::none || at(instruction.fault) < program_.faults.size(),
           "its fault is unknown");
    if (among(op, {Op::store, Op::swap, Op::parallel, Op::native})) demand(kernel_ == nullptr, "it is in a kernel");
    if (among(op, {Op::row, Op::inside, Op::read, Op::write, Op::atomic_add}))
      demand(kernel_ != nullptr, "it is not in a kernel");
    if (is_pure(op)) return check_pure(instruction);
    if (among(op, {Op::get, Op::set, Op::reduce})) return check_local(instruction);
    if (among(op, {Op::load, Op::store})) return check_variable(instruction);
    if (among(op, {Op::gather, Op::scatter, Op::swap, Op::read, Op::write, Op::atomic_add}))
      return check_column(instruction);
    check_other(instruction);
  }

  void check_pure(const Instruction& instruction) const {
    const Op op = instruction.op;
    const Type type = instruction.type;
    std::vector<Type> types(pure_operand_count(op), type);
    const bool compares = among(op, {Op::equal, Op::not_equal, Op::less, Op::less_equal, Op::finite});
    if (compares || op == Op::convert) std::ranges::fill(types, operand(instruction, 0).maker->type);
    if (op == Op::select) types[0] = Type::boolean;
    takes(instruction, types);
    if (compares) demand(type == Type::boolean, "it gives a boolean");
    if (op == Op::convert) demand(types[0] != type, "it converts to the same type");
    if (op >= Op::floor || op == Op::divide || op == Op::finite) demand(types[0] == Type::real, "it takes reals");
    if (op == Op::floor_divide || (op >= Op::bit_and && op <= Op::shift_right))
      demand(type != Type::real, "it takes no reals");
  }

  void check_local(const Instruction& instruction) {
    const Value& local = operand(instruction, 0);
    demand(local.maker->op == Op::local, "its first operand is not a local");
    demand(local.maker->type == instruction.type, "its type is not the local's");
    takes(instruction, std::vector<Type>(instruction.op == Op::get ? 0 : 1, instruction.type), 1);
    if (kernel_ == nullptr || local.in_kernel)
      return demand(instruction.op != Op::reduce, "the local is not from outside a kernel");
    demand(instruction.op != Op::set, "it sets a local from outside the kernel");
    share(locals_[instruction.operands[0]], instruction.op == Op::reduce, instruction.op == Op::get);
  }

  void check_variable(const Instruction& instruction) const {
    demand(at(instruction.variable) < program_.variables.size(), "its variable is unknown");
    demand(program_.variables[at(instruction.variable)].type == instruction.type, "its type is not the variable's");
    takes(instruction, std::vector<Type>(instruction.op == Op::store ? 1 : 0, instruction.type));
  }

  const Column& column(ColumnId id) const {
    demand(at(id) < program_.columns.size(), "its column is unknown");
    return program_.columns[at(id)];
  }

  void check_column(const Instruction& instruction) {
    const Op op = instruction.op;
    const Column& target = column(instruction.column);
    if (op == Op::swap) {
      const Column& other = column(instruction.other);
      return demand(&other != &target && other.type == target.type && other.extent == target.extent,
                    "the columns are not a pair");
    }
    demand(target.type == instruction.type, "its type is not the column's");
    const bool by_row = among(op, {Op::read, Op::write});
    const bool changes = !among(op, {Op::read, Op::gather});
    std::vector<Type> types(by_row ? 0 : 1, Type::integer);
    if (changes) types.push_back(target.type);
    takes(instruction, types);
    if (by_row) demand(target.extent == kernel_->extent, "the column's extent is not the kernel's");
    if (kernel_ == nullptr || kernel_->unordered) return;
    demand(by_row || !changes, "the kernel is not unordered");
    share(columns_[instruction.column], changes, !by_row || instruction.offset != Offset{});
  }

  static void share(Sharing& sharing, bool changes, bool sees_across_rows) {
    sharing = {sharing.changed || changes, sharing.seen_across_rows || sees_across_rows};
    demand(!sharing.changed || !sharing.seen_across_rows, "rows race");
  }

  void check_other(const Instruction& instruction) const {
    switch (instruction.op) {
      case Op::local: return takes(instruction, {instruction.type});
      case Op::if_: return takes(instruction, {Type::boolean});
      case Op::inside: return demand(instruction.type == Type::boolean, "it gives a boolean");
      case Op::row:
        return demand(instruction.type == Type::integer && instruction.axis >= 0 && instruction.axis < 3,
                      "it gives an int along one of three axes");
      case Op::for_:
        demand(instruction.type == Type::integer, "it gives an int");
        return takes(instruction, {Type::integer, Type::integer});
      case Op::parallel:
        if (instruction.operands.empty()) return;
        demand(rows(instruction.extent) == instruction.extent[0], "only a table's rows have a range");
        return takes(instruction, {Type::integer, Type::integer});
      case Op::require:
        demand(instruction.fault != FaultId::none && instruction.operands.size() <= 4,
               "it needs a fault, and at most three values");
        for (std::size_t i = 1; i < instruction.operands.size(); ++i) operand(instruction, i);
        return demand(operand(instruction, 0).maker->type == Type::boolean, "its condition is not a boolean");
      case Op::native:
        return demand(instruction.native >= 0 && std::cmp_less(instruction.native, program_.natives.size()),
                      "its module is unknown");
      default: return;
    }
  }

  const Program& program_;
  std::vector<Value> values_;
  const Instruction* kernel_ = nullptr;
  std::map<ColumnId, Sharing> columns_;
  std::map<ValueId, Sharing> locals_;
  std::vector<std::string> problems_;
};

}  // namespace

std::vector<std::string> verify(const Program& program) { return Verifier(program).run(); }

}  // namespace lusine::ir
