// The two kinds of shader: a large kernel, and the controller that follows the kernels of a node.
#pragma once

#include "gpu/schedule.h"
#include "gpu/shader.h"
#include "gpu/writer.h"

namespace lusine::gpu {

Shader kernel_shader(const Context& context, const Kernel& kernel, Word node);

Shader controller_shader(const Context& context, const Schedule& schedule, int first_piece);

}  // namespace lusine::gpu
