#include "check/value.h"

#include <algorithm>

namespace lusine::check {
namespace {

bool is_fixed(const Aggregate& aggregate, std::size_t item) {
  return aggregate.structure && aggregate.structure->fields[item].fixed;
}

Scalar bare_type(const Scalar& scalar) {
  return {.kind = scalar.kind, .dimension = scalar.dimension, .unit = scalar.unit, .enumeration = scalar.enumeration};
}

void collect(const Value& value, std::vector<Scalar>& found) {
  if (const Scalar* scalar = value.scalar()) found.push_back(*scalar);
  if (const Aggregate* aggregate = value.aggregate()) {
    for (std::size_t item = 0; item < aggregate->items.size(); ++item) {
      if (!is_fixed(*aggregate, item)) collect(aggregate->items[item], found);
    }
  }
}

}  // namespace

Value::Value(Aggregate aggregate) : data(std::make_shared<const Aggregate>(std::move(aggregate))) {}
Value::Value(Column column) : data(std::make_shared<const Column>(std::move(column))) {}
Value::Value(Function function) : data(std::make_shared<const Function>(std::move(function))) {}
Value::Value(TypeName type) : data(std::make_shared<const TypeName>(std::move(type))) {}

Scalar real(double value, const units::Dimension& dimension) { return {.dimension = dimension, .constant = value}; }
Scalar integer(double value) { return {.kind = Kind::integer, .constant = value}; }
Scalar boolean(bool value) { return {.kind = Kind::boolean, .constant = value ? 1 : 0}; }
Value vector(std::vector<Value> items) { return Aggregate{Form::vector, std::move(items)}; }
Value tuple(std::vector<Value> items) { return Aggregate{Form::tuple, std::move(items)}; }

bool is_integer(const Scalar& scalar) { return scalar.kind == Kind::integer || scalar.kind == Kind::unsigned_integer; }
bool is_number(const Scalar& scalar) { return is_integer(scalar) || scalar.kind == Kind::real; }

ir::Type type_of(Kind kind) {
  switch (kind) {
    case Kind::boolean: return ir::Type::boolean;
    case Kind::unsigned_integer: return ir::Type::unsigned_integer;
    case Kind::real: return ir::Type::real;
    default: return ir::Type::integer;
  }
}

const Aggregate* as(Form form, const Value& value) {
  const Aggregate* aggregate = value.aggregate();
  return aggregate != nullptr && aggregate->form == form ? aggregate : nullptr;
}

std::optional<std::size_t> find_field(const Aggregate& structure, std::string_view name) {
  if (!structure.structure) return std::nullopt;
  const auto& fields = structure.structure->fields;
  const auto found = std::ranges::find(fields, name, &FieldName::name);
  if (found == fields.end()) return std::nullopt;
  return found - fields.begin();
}

Scalar with_constant(const Scalar& type, double constant) {
  Scalar result = bare_type(type);
  result.constant = constant;
  return result;
}

Scalar with_id(const Scalar& type, ir::ValueId id) {
  Scalar result = bare_type(type);
  result.id = id;
  return result;
}

Scalar with_storage(const Scalar& type, Storage storage) {
  Scalar result = bare_type(type);
  result.storage = std::make_shared<const Storage>(std::move(storage));
  return result;
}

Value map_items(const Aggregate& aggregate, const std::function<Value(const Value&, std::size_t)>& change) {
  Aggregate result{aggregate.form, {}, aggregate.structure};
  result.items.reserve(aggregate.items.size());
  for (std::size_t item = 0; item < aggregate.items.size(); ++item) {
    result.items.push_back(change(aggregate.items[item], item));
  }
  return result;
}

Value map_scalars(const Value& value, const std::function<Scalar(const Scalar&)>& change) {
  Value result = value;
  if (const Scalar* scalar = value.scalar()) result = change(*scalar);
  if (const Aggregate* aggregate = value.aggregate()) {
    result = map_items(*aggregate, [&](const Value& item, std::size_t position) {
      return is_fixed(*aggregate, position) ? item : map_scalars(item, change);
    });
  }
  result.row = value.row;
  return result;
}

std::vector<Scalar> scalars(const Value& value) {
  std::vector<Scalar> found;
  collect(value, found);
  return found;
}

std::string item_name(const std::string& whole, const Aggregate& aggregate, std::size_t item) {
  std::string part = std::to_string(item);
  if (aggregate.form == Form::vector && aggregate.items.size() <= 4) part = "xyzw"[item];
  if (aggregate.structure && !aggregate.structure->fields[item].name.empty()) {
    part = aggregate.structure->fields[item].name;
  }
  return whole.empty() ? part : whole + "." + part;
}

Value zero_of(const Value& value) {
  Value zero = map_scalars(value, [](const Scalar& scalar) { return with_constant(scalar, 0); });
  zero.row = nullptr;
  return zero;
}

bool is_generic_structure(const Value& value) {
  const Function* function = value.function();
  return function != nullptr && !function->overloads.empty() &&
         function->overloads[0].declaration->kind == Syntax::structure;
}

bool is_constant(const Value& value) {
  return !holds_column(value) &&
         std::ranges::all_of(scalars(value), [](const Scalar& scalar) { return scalar.constant.has_value(); });
}

bool holds_column(const Value& value) {
  const Aggregate* aggregate = value.aggregate();
  return value.column() != nullptr || (aggregate != nullptr && std::ranges::any_of(aggregate->items, holds_column));
}

}  // namespace lusine::check
