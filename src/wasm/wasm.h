// The back end for WebAssembly with SIMD. It needs no LLVM. docs/wasm.md says how a module is run.
#pragma once

#include <span>
#include <string>

#include "ir/program.h"

namespace lusine::wasm {

// Why the program cannot be a module, as a clause, or else nothing.
std::string obstacle(const ir::Program& program);

// A module's bytes. Throws Refusal if there is an obstacle. `meshes` go with it, for its native calls.
std::string compile(const ir::Program& program, std::span<const std::string> meshes = {});

}  // namespace lusine::wasm
