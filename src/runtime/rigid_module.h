// The module behind library/rigid: it keeps a rigid::World for each world of the program, in step with its tables.
#pragma once

#include "runtime/modules.h"

namespace lusine::runtime {

std::unique_ptr<Module> make_rigid_module(const ir::Program& program, int threads);

}  // namespace lusine::runtime
