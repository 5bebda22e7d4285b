#include "check/builtins/builtins.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "check/code/storage.h"
#include "check/collections/columns.h"
#include "check/core/describe.h"
#include "check/numbers/conversions.h"

namespace lusine::check {
namespace {

auto tables() {
  return std::array{maths_builtins(),    collection_builtins(), kernel_builtins(),    slice_builtins(),
                    printing_builtins(), program_builtins(),    derivative_builtins()};
}

const std::map<std::string_view, Value>& named_values() {
  const auto scalar_type = [](Kind kind) { return TypeName{Scalar{.kind = kind, .constant = 0}}; };
  static const std::map<std::string_view, Value> values{
      {"pi", Scalar{.constant = std::numbers::pi, .sense = Sense::pi}},
      {"none", Value{}},
      {"auto", TypeName{}},
      {"bool", scalar_type(Kind::boolean)},
      {"int", scalar_type(Kind::integer)},
      {"uint", scalar_type(Kind::unsigned_integer)},
      {"text", scalar_type(Kind::text)},
      {"function", TypeName{Function{}}},
  };
  return values;
}

}  // namespace

void Call::refuse(std::size_t position, std::string_view wanted, const std::string& help) const {
  fail(context, arguments[position].place,
       fmt::format("`{}` needs {}, but this is {}", builtin.name, wanted, describe((*this)[position])), help);
}

const Column& Call::column(std::size_t position) const {
  if ((*this)[position].column() == nullptr) refuse(position, "a collection or a column");
  return *(*this)[position].column();
}

const Row& Call::row(std::size_t position) const {
  if (!(*this)[position].row)
    refuse(position, "a row of a collection", "give it the loop's own variable, as in `for (c : plate)`");
  return *(*this)[position].row;
}

Scalar Call::integer(std::size_t position) const {
  const Value value = read(context, (*this)[position]);
  if (!has_type(value, check::integer(0))) refuse(position, "an `int`", suggest_conversion(value, check::integer(0)));
  return *value.scalar();
}

std::optional<Value> find_builtin(Context& context, std::string_view name) {
  if (name == "lusine.step") {
    return with_storage(integer(0), {.variable = context.program.steps, .read_only = "the count of steps"});
  }
  if (name == "lusine.on_page") return boolean(context.options.on_page);
  if (const auto value = named_values().find(name); value != named_values().end()) return value->second;
  for (const auto table : tables()) {
    const auto found = std::ranges::find(table, name, &Builtin::name);
    if (found != table.end()) return Function{.name = std::string(name), .builtin = &*found};
  }
  return std::nullopt;
}

void list_builtins(std::string_view prefix, std::vector<std::string>& names) {
  const auto list = [&](std::string_view name) {
    if (name.starts_with(prefix) && name.find('.', prefix.size()) == std::string_view::npos)
      names.emplace_back(name.substr(prefix.size()));
  };
  list("lusine.step");
  list("lusine.on_page");
  list("float");
  for (const auto& [name, value] : named_values()) list(name);
  for (const auto table : tables()) {
    for (const Builtin& builtin : table) list(builtin.name);
  }
}

Value call_builtin(Context& context, const Builtin& builtin, Arguments arguments, Place place) {
  if (arguments.size() < builtin.least || arguments.size() > builtin.most) {
    const bool few = arguments.size() < builtin.least;
    const char* bound = builtin.least == builtin.most ? "" : few ? "at least " : "at most ";
    fail(context, place,
         fmt::format("`{}` takes {}{}, but is given {}", builtin.name, bound,
                     counted(few ? builtin.least : builtin.most, "argument"), arguments.size()));
  }
  Call call{context, builtin, std::move(arguments), place};
  bool by_row = false;
  for (Argument& argument : call.arguments) {
    if (!argument.name.empty() && builtin.takes != Takes::named) {
      fail(context, argument.place, fmt::format("`{}` takes its arguments by position", builtin.name));
    }
    if (builtin.takes != Takes::values && builtin.takes != Takes::rows) continue;
    spend_on(context, argument.value, place);
    if (contents_of(argument.value).unread) argument.value = read(context, argument.value);
    by_row = by_row || (builtin.takes == Takes::rows && argument.value.column() != nullptr);
  }
  if (!by_row) return builtin.run(call);
  std::vector<Value> values;
  for (const Argument& argument : call.arguments) values.push_back(argument.value);
  return for_each_row(context, values, [call](const std::vector<Value>& row) {
    Call here = call;
    for (std::size_t position = 0; position < row.size(); ++position) here.arguments[position].value = row[position];
    return here.builtin.run(here);
  });
}

}  // namespace lusine::check
