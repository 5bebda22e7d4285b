// The instructions that are used by name. One with a prefix has that as its upper byte.
#pragma once

#include <cstdint>

namespace lusine::wasm {

enum class Code : std::uint16_t {
  none = 0,

  // Control and locals.
  block = 0x02,
  loop = 0x03,
  if_ = 0x04,
  else_ = 0x05,
  end = 0x0b,
  br = 0x0c,
  br_if = 0x0d,
  return_ = 0x0f,
  call = 0x10,
  select = 0x1b,
  local_get = 0x20,
  local_set = 0x21,

  // Memory.
  i32_load = 0x28,
  f32_load = 0x2a,
  f64_load = 0x2b,
  i32_store = 0x36,
  f32_store = 0x38,
  f64_store = 0x39,
  memory_init = 0xfc08,
  memory_fill = 0xfc0b,
  v128_load = 0xfd00,
  v128_store = 0xfd0b,
  load32_lane = 0xfd56,
  load64_lane = 0xfd57,
  load32_zero = 0xfd5c,
  load64_zero = 0xfd5d,

  // Constants.
  i32_const = 0x41,
  f32_const = 0x43,
  f64_const = 0x44,
  v128_const = 0xfd0c,

  // Lanes.
  shuffle = 0xfd0d,
  i32x4_splat = 0xfd11,
  f32x4_splat = 0xfd13,
  f64x2_splat = 0xfd14,
  i32x4_extract = 0xfd1b,
  i32x4_replace = 0xfd1c,
  f32x4_extract = 0xfd1f,
  f32x4_replace = 0xfd20,
  f64x2_extract = 0xfd21,
  f64x2_replace = 0xfd22,
  bitselect = 0xfd52,
  any_true = 0xfd53,
  i32x4_bitmask = 0xfda4,
  i32x4_shl = 0xfdab,
  i32x4_shr_s = 0xfdac,
  i32x4_shr_u = 0xfdad,

  // What arithmetic.cpp's table does not serve.
  i32_eqz = 0x45,
  i32_ctz = 0x68,
  i32_and = 0x71,
  f32_demote = 0xb6,
  f64_promote = 0xbb,
  f64x2_promote_low = 0xfd5f,
};

}  // namespace lusine::wasm
