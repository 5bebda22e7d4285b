// The GPU back end: a program as WGSL shaders and a plan, and an engine that runs the plan through wgpu-native.
// Each function throws Refusal if the program is in double precision or calls a native module.
#pragma once

#include <memory>
#include <string>

#include "ir/engine.h"
#include "ir/program.h"

namespace lusine::gpu {

// Throws Failure, saying what to install, if there is no adapter, and Refusal if the program is too large for it.
std::unique_ptr<ir::Engine> make_engine(const std::shared_ptr<const ir::Program>& program);

// Every shader, for people to read.
std::string emit_wgsl(const ir::Program& program);

// All that a runner needs, laid out for WebGPU's default limits. docs/plan.md gives the format.
std::string plan_json(const ir::Program& program);

}  // namespace lusine::gpu
