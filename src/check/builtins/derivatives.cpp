// Derivatives of functions, and what the library tells the compiler about its own.
#include <fmt/format.h>

#include "check/builtins/builtins.h"
#include "check/code/calls.h"
#include "check/code/storage.h"
#include "check/core/describe.h"
#include "check/numbers/scalars.h"
#include "check/program/effects.h"
#include "derive/tangents.h"

namespace lusine::check {
namespace {

using ir::Op;

// A value that the checker will neither fold nor work out again elsewhere.
ir::ValueId opaque(Context& context, ir::Instruction instruction) {
  const ir::ValueId result = instruction.result = context.emitter.reserve(Op::read, instruction.type);
  context.emitter.add(std::move(instruction));
  return result;
}

Scalar copy_of(Context& context, const Scalar& number, ir::Mark mark) {
  const ir::ValueId value = emit(context, number);
  const ir::ValueId always = context.emitter.constant(ir::Type::boolean, 1);
  return with_id(number, opaque(context, {.op = Op::select, .operands = {always, value, value}, .mark = mark}));
}

Value held(const Call& call) {
  return map_scalars(call[0], [&](const Scalar& part) {
    return part.kind == Kind::real && !part.constant ? copy_of(call.context, part, ir::Mark::held) : part;
  });
}

Value change(const Call& call) {
  Emitter& emitter = call.context.emitter;
  return map_scalars(call[0], [&](const Scalar& part) {
    std::vector operands{emitter.constant(ir::Type::boolean, 0), emit(call.context, part),
                         emitter.constant(ir::Type::real, 0)};
    return with_id(real(0, part.dimension),
                   opaque(call.context, {.op = Op::select, .operands = std::move(operands), .mark = ir::Mark::change}));
  });
}

Value is_varied(const Call& call) { return boolean(!call.context.options.varied.empty()); }
Value is_fitted(const Call& call) { return boolean(call.context.options.fitted); }

Value for_derivative(const Call& call) {
  return with_id(boolean(false), opaque(call.context, {.type = ir::Type::boolean, .mark = ir::Mark::for_derivative}));
}

bool is_all_numbers(const Value& value) {
  return holds_scalar(value) && holds_only_scalars(value) && std::ranges::all_of(scalars(value), is_number);
}

// The value with each number replaced, in order, by one that may have another dimension.
Value with_numbers(const Value& value, const std::function<Scalar()>& next) {
  if (value.scalar() != nullptr) return next();
  return retype_items(*value.aggregate(), [&](const Value& item, std::size_t) { return with_numbers(item, next); });
}

struct Slopes {
  Value result;                           // The function's.
  std::vector<std::vector<Scalar>> rows;  // Of each number in it, by each in the argument.
};

void refuse_changes(const Call& call, const ir::Block& block, ir::ValueId first) {
  ir::walk(block, [&](const ir::Instruction& each) {
    const bool to_local = (each.op == Op::set || each.op == Op::reduce) && each.operands[0] < first;
    if (!to_local && !writes(each.op)) return;
    if (!to_local && each.column != ir::ColumnId::none && !call.context.activity.kernel &&
        !is_state(call.context, each.column))
      return;
    fail(call.context, each.place,
         "a function whose derivative is taken may only give a result, and this changes something outside it",
         "return the value instead", {{call.place, "the derivative is taken here"}});
  });
}

Slopes slopes_of(const Call& call) {
  Context& context = call.context;
  Emitter& emitter = context.emitter;
  if (call[0].function() == nullptr) call.refuse(0, "a function", "write one in place, as in `x => x * x`");
  if (!is_all_numbers(call[1])) call.refuse(1, "numbers");
  const Value argument = map_scalars(
      call[1], [&](const Scalar& part) { return copy_of(context, to_real(context, part), ir::Mark::none); });
  const std::vector<Scalar> inputs = scalars(argument);
  if (inputs.size() > derive::most_directions)
    call.refuse(1, fmt::format("at most {} numbers", derive::most_directions));
  const ir::ValueId one = emitter.constant(ir::Type::real, 1);
  const ir::ValueId first = emitter.next_value();
  Slopes slopes;
  ir::Block block = emitter.block(
      [&] { slopes.result = read(context, check::call(context, call[0], {{"", argument, call.place}}, call.place)); });
  if (!is_all_numbers(slopes.result)) {
    fail(context, call.arguments[0].place,
         fmt::format("a derivative is of numbers, but this function gives {}", describe(slopes.result)));
  }
  refuse_changes(call, block, first);

  derive::Marks seeds;
  for (std::size_t i = 0; i < inputs.size(); ++i) seeds[inputs[i].id] = derive::Directions{1} << i;
  ir::Program& program = context.program;
  const derive::Dependence dependence(program, std::array{&std::as_const(block)});
  const derive::Marks smooth = dependence.descendants(seeds);
  const derive::Marks reached = dependence.descendants(seeds, derive::Dependence::Links::all);
  const auto is_in = [&](const derive::Marks& marks) {
    return std::ranges::any_of(scalars(slopes.result),
                               [&](const Scalar& part) { return derive::marks_of(marks, part.id) != 0; });
  };
  if (is_in(reached) && !is_in(smooth)) {
    warn(context, call.place,
         "this derivative is always zero, since the function depends on its argument only through conditions and "
         "rounding",
         "end a search such as bisection with one step of Newton's method");
  }
  derive::Tangents tangents(program, smooth);
  for (int i = 0; i < std::ssize(inputs); ++i) tangents.seed(inputs[i].id, i, one);
  program.value_count = static_cast<std::int32_t>(emitter.next_value());
  tangents.carry(block);
  while (ir::at(emitter.next_value()) < static_cast<std::size_t>(program.value_count))
    emitter.reserve(Op::read, ir::Type::real);
  emitter.splice(std::move(block));
  for (const Scalar& output : scalars(slopes.result)) {
    std::vector<Scalar>& row = slopes.rows.emplace_back();
    for (int i = 0; i < std::ssize(inputs); ++i) {
      const Scalar zero = real(0, output.dimension / inputs[i].dimension);
      const ir::ValueId tangent = tangents.of(output.id, i);
      row.push_back(tangent == ir::ValueId::none ? zero : with_id(zero, tangent));
    }
  }
  return slopes;
}

Value derivative(const Call& call) {
  if (call[1].scalar() == nullptr) call.refuse(1, "one number", "for a vector, use `gradient` or `jacobian`");
  const Slopes slopes = slopes_of(call);
  return with_numbers(slopes.result, [&, row = slopes.rows.begin()]() mutable { return (row++)->front(); });
}

Value gradient(const Call& call) {
  const Slopes slopes = slopes_of(call);
  if (slopes.result.scalar() == nullptr) {
    fail(call.context, call.arguments[0].place,
         fmt::format("a gradient is of one number, but this function gives {}", describe(slopes.result)),
         "for a vector, use `jacobian`");
  }
  return with_numbers(call[1], [slope = slopes.rows[0].begin()]() mutable { return *slope++; });
}

Value jacobian(const Call& call) {
  const auto is_plain_vector = [](const Value& value) {
    return as(Form::vector, value) != nullptr && value.aggregate()->items[0].scalar() != nullptr;
  };
  if (!is_plain_vector(call[1])) call.refuse(1, "a vector of numbers", "for one number, use `derivative`");
  const Slopes slopes = slopes_of(call);
  if (!is_plain_vector(slopes.result)) {
    fail(call.context, call.arguments[0].place,
         fmt::format("a Jacobian is of a vector, but this function gives {}", describe(slopes.result)),
         "for one number, use `gradient`");
  }
  std::vector<Value> rows;
  for (const std::vector<Scalar>& row : slopes.rows) rows.push_back(vector({row.begin(), row.end()}));
  return Aggregate{Form::matrix, std::move(rows)};
}

constexpr std::array derivatives_table{
    Builtin{"derivative", 2, 2, Takes::rows, derivative},
    Builtin{"jacobian", 2, 2, Takes::rows, jacobian},
    Builtin{"lusine.internal.gradient", 2, 2, Takes::rows, gradient},
    Builtin{"lusine.internal.held", 1, 1, Takes::rows, held},
    Builtin{"lusine.internal.change", 1, 1, Takes::rows, change},
    Builtin{"lusine.internal.is_varied", 0, 0, Takes::values, is_varied},
    Builtin{"lusine.internal.is_fitted", 0, 0, Takes::values, is_fitted},
    Builtin{"lusine.internal.for_derivative", 0, 0, Takes::values, for_derivative},
};

}  // namespace

std::span<const Builtin> derivative_builtins() { return derivatives_table; }

}  // namespace lusine::check
