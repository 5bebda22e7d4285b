// Loads and stores.
#include "wasm/builder.h"

namespace lusine::wasm {
namespace {

constexpr std::uint32_t vector_bytes = 16;

}  // namespace

// The alignment is only a hint, and none is given.
void Builder::access(Code op, std::uint32_t bytes) { code.op(op).number(0).number(bytes); }

Value Builder::load(Kind kind, const Address& address, bool wide) {
  if (kind == Kind::boolean && wide) return convert(load(Kind::integer, address, true), kind);
  const Code single = kind == Kind::double_ ? Code::f64_load : kind == Kind::single ? Code::f32_load : Code::i32_load;
  return make(kind, wide, [&](int part) {
    push(address.base);
    access(wide ? Code::v128_load : single, address.bytes + part * vector_bytes);
  });
}

void Builder::store(const Value& value, const Address& address) {
  const Kind kind = value.kind;
  if (kind == Kind::boolean && value.wide) return store(convert(value, Kind::integer), address);
  const Code single = kind == Kind::double_  ? Code::f64_store
                      : kind == Kind::single ? Code::f32_store
                                             : Code::i32_store;
  for (int part = 0; part < value.parts(); ++part) {
    push(address.base);
    push(value, part);
    access(value.wide ? Code::v128_store : single, address.bytes + part * vector_bytes);
  }
}

Value Builder::load_lanes(Kind kind, const std::function<Address(int lane)>& address_of) {
  if (kind == Kind::boolean) return convert(load_lanes(Kind::integer, address_of), kind);
  const std::array<Address, lanes> all{address_of(0), address_of(1), address_of(2), address_of(3)};
  const bool doubles = kind == Kind::double_;
  const int in_part = doubles ? lanes / 2 : lanes;
  return make(kind, true, [&](int part) {
    const auto own = std::span(all).subspan(static_cast<std::size_t>(part) * in_part, in_part);
    // Each load takes its address from under the vector so far.
    for (int lane = in_part; lane-- > 0;) push(own[lane].base);
    access(doubles ? Code::load64_zero : Code::load32_zero, own[0].bytes);
    for (int lane = 1; lane < in_part; ++lane) {
      access(doubles ? Code::load64_lane : Code::load32_lane, own[lane].bytes);
      code.byte(lane);
    }
  });
}

}  // namespace lusine::wasm
