// The native runner of a plan. page/src/gpu/engine.ts is its twin.
#pragma once

#include <memory>

#include "gpu/device.h"
#include "gpu/plan.h"
#include "ir/engine.h"

namespace lusine::gpu {

std::unique_ptr<ir::Engine> run_plan(Plan plan, std::unique_ptr<Device> device);

}  // namespace lusine::gpu
