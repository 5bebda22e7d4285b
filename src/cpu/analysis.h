// What this back end shares with that for WebAssembly.
#pragma once

#include "simd/checks.h"

namespace lusine::cpu {

using simd::any_instruction;
using simd::append;
using simd::Bindings;
using simd::Check;
using simd::is_pair_loop;
using simd::is_short_and_safe;
using simd::Kernel;
using simd::outline;
using simd::Reduction;
using simd::serialise;
using simd::signature;
using simd::takes_code;
using simd::Values;

}  // namespace lusine::cpu
