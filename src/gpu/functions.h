// The WGSL that is written by hand.
#pragma once

#include <string>
#include <string_view>

namespace lusine::gpu {

// The definitions from functions.wgsl that this code needs, directly or not.
std::string functions_called_by(std::string_view code);

// A shader that finds out whether a driver ends long loops early.
std::string_view probe_shader();

}  // namespace lusine::gpu
