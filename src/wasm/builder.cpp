#include "wasm/builder.h"

namespace lusine::wasm {
namespace {

constexpr int no_result = 0x40;

template <typename Choice>
Choice by_kind(Kind kind, Choice whole, Choice single, Choice double_) {
  return kind == Kind::double_ ? double_ : kind == Kind::single ? single : whole;
}

std::int32_t bits_of(double whole) { return static_cast<std::int32_t>(static_cast<std::int64_t>(whole)); }

}  // namespace

void add_value(Bytes& bytes, Kind kind, double value) {
  if (kind == Kind::double_) bytes.raw(value);
  if (kind == Kind::single) bytes.raw(static_cast<float>(value));
  if (!is_real(kind)) bytes.raw(bits_of(value));
}

void Builder::push(const Value& value, int part) {
  if (value.locals[part]) {
    code.op(Code::local_get).number(*value.locals[part]);
  } else if (const double known = value.constant.value(); value.kind == Kind::double_) {
    code.op(Code::f64_const).raw(known);
  } else if (value.kind == Kind::single) {
    code.op(Code::f32_const).raw(static_cast<float>(known));
  } else {
    code.op(Code::i32_const).signed_number(value.kind == Kind::boolean ? bits_of(known) & 1 : bits_of(known));
  }
}

Value Builder::make(Kind kind, bool wide, const std::function<void(int part)>& emit) {
  Value made{kind, wide};
  for (int part = 0; part < made.parts(); ++part) {
    emit(part);
    made.locals[part] = local(wide ? ValueType::v128 : by_kind(kind, ValueType::i32, ValueType::f32, ValueType::f64));
    code.op(Code::local_set).number(*made.locals[part]);
  }
  return made;
}

Value Builder::vector_of(Kind kind, const std::array<double, lanes>& values) {
  constexpr std::size_t size = 16;
  Bytes bytes;
  for (const double value : values) add_value(bytes, kind, kind == Kind::boolean ? -(bits_of(value) & 1) : value);
  const auto [known, added] = vectors_.try_emplace(bytes.byte(static_cast<int>(kind)).text);
  if (!added) return known->second;
  at_entry([&, &vector = known->second] {
    vector =
        make(kind, true, [&](int part) { code.op(Code::v128_const).text += bytes.text.substr(size * part, size); });
  });
  return known->second;
}

Value Builder::like(const Value& model, double value) {
  return model.wide ? spread(scalar(model.kind, value)) : scalar(model.kind, value);
}

Value Builder::spread(const Value& value) {
  if (value.wide) return value;
  if (const auto known = value.constant) {
    Value vector = vector_of(value.kind, {*known, *known, *known, *known});
    vector.constant = known;
    return vector;
  }
  const Value lane = value.kind == Kind::boolean ? apply(ir::Op::negate, convert(value, Kind::integer)) : value;
  // Both parts of doubles are the same vector.
  Value vector = make(Kind::integer, true, [&](int) {
    push(lane);
    code.op(by_kind(value.kind, Code::i32x4_splat, Code::f32x4_splat, Code::f64x2_splat));
  });
  return {value.kind, true, {vector.locals[0], vector.locals[0]}};
}

Value Builder::ramp(const Value& first, int stride) {
  return apply(ir::Op::add, first, vector_of(first.kind, {0, 1.0 * stride, 2.0 * stride, 3.0 * stride}));
}

Value Builder::lane_of(const Value& value, int lane) {
  if (!value.wide) return value;
  const int in_part = lanes / value.parts();
  return make(value.kind, false, [&](int) {
    push(value, lane / in_part);
    code.op(by_kind(value.kind, Code::i32x4_extract, Code::f32x4_extract, Code::f64x2_extract)).byte(lane % in_part);
    if (value.kind != Kind::boolean) return;
    push(integer(1));
    code.op(Code::i32_and);
  });
}

Value Builder::by_lanes(const std::function<Value(int lane)>& make_lane) {
  const std::array<Value, lanes> all{make_lane(0), make_lane(1), make_lane(2), make_lane(3)};
  const Kind kind = all[0].kind;
  const int in_part = kind == Kind::double_ ? lanes / 2 : lanes;
  return make(kind, true, [&](int part) {
    for (int lane = 0; lane < in_part; ++lane) {
      push(all[part * in_part + lane]);
      if (lane == 0) {
        code.op(by_kind(kind, Code::i32x4_splat, Code::f32x4_splat, Code::f64x2_splat));
      } else {
        code.op(by_kind(kind, Code::i32x4_replace, Code::f32x4_replace, Code::f64x2_replace)).byte(lane);
      }
    }
  });
}

void Builder::shuffle(const std::array<int, lanes>& words) {
  code.op(Code::shuffle);
  for (const int word : words) {
    for (int byte = 0; byte < 4; ++byte) code.byte(4 * word + byte);
  }
}

Value Builder::copy(const Value& value) {
  return make(value.kind, value.wide, [&](int part) { push(value, part); });
}

void Builder::assign(const Value& cell, const Value& value) {
  const Value fitted = cell.wide ? spread(value) : value;
  for (int part = 0; part < cell.parts(); ++part) {
    push(fitted, part);
    code.op(Code::local_set).number(*cell.locals[part]);
  }
}

void Builder::when(const Value& condition, const Action& yes, const Action& no) {
  push(condition);
  code.op(Code::if_).byte(no_result);
  yes();
  if (no) {
    code.op(Code::else_);
    no();
  }
  code.op(Code::end);
}

void Builder::repeat(const std::function<Value()>& test, const Action& body) {
  code.op(Code::block).byte(no_result).op(Code::loop).byte(no_result);
  push(test());
  code.op(Code::i32_eqz).op(Code::br_if).number(1);
  body();
  code.op(Code::br).number(0).op(Code::end).op(Code::end);
}

// With the test at its end, a turn takes one jump.
void Builder::count(const Value& counter, const Value& end, int stride, const Action& body) {
  when(apply(ir::Op::less, counter, end), [&] {
    code.op(Code::loop).byte(no_result);
    body();
    assign(counter, apply(ir::Op::add, counter, integer(stride)));
    push(apply(ir::Op::less, counter, end));
    code.op(Code::br_if).number(0).op(Code::end);
  });
}

Value Builder::parameter() {
  return make(Kind::integer, false, [&](int) { code.op(Code::local_get).number(0); });
}

Value Builder::call(std::uint32_t function, std::initializer_list<Value> arguments, Kind result) {
  return make(result, false, [&](int) {
    for (const Value& argument : arguments) push(argument);
    code.op(Code::call).number(function);
  });
}

void Builder::leave(const Value& result) {
  push(result);
  code.op(Code::return_);
}

}  // namespace lusine::wasm
