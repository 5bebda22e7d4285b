#include "gpu/gpu.h"

#include <fmt/format.h>

#include "gpu/engine.h"
#include "gpu/plan.h"

namespace lusine::gpu {

std::unique_ptr<ir::Engine> make_engine(const std::shared_ptr<const ir::Program>& program) {
  require_supported(*program);
  std::unique_ptr<Device> device = open_device();
  Plan plan = make_plan(*program, device->limits());
  return run_plan(std::move(plan), std::move(device));
}

std::string emit_wgsl(const ir::Program& program) {
  const Plan plan = make_plan(program, {});
  std::string text;
  for (const auto& [name, stage] :
       {std::pair{"start", &plan.start}, {"step", &plan.step}, {"measure", &plan.measure}}) {
    text += fmt::format("// {} runs shaders", name);
    for (const Node& node : stage->nodes) {
      for (const Dispatch& dispatch : node) text += fmt::format(" {}", dispatch.shader);
    }
    text += '\n';
  }
  for (std::size_t i = 0; i < plan.shaders.size(); ++i) text += fmt::format("\n// Shader {}\n{}", i, plan.shaders[i]);
  return text;
}

}  // namespace lusine::gpu
