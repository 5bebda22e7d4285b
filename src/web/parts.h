// What a page is given besides its script: code that Emscripten compiled, which lies in share/lusine.
#pragma once

#include <string>

namespace lusine::web {

// Rigid bodies as WebAssembly, deflated. In a source tree they are first built, if they are missing or out of date.
// Empty if they cannot be had.
const std::string& rigid_module();

}  // namespace lusine::web
