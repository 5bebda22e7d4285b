// Writes random programs that are well typed, free of races and sure to end.
//
// Rounding must not decide a branch, so reals are kept to small multiples of a quarter, on which arithmetic is exact in
// any order and either precision. Only state with "soft" in its name takes rounded results, and nothing else reads it.
#pragma once

#include <string>

namespace lusine::backends {

std::string generate_program(unsigned seed);

}  // namespace lusine::backends
