// The code of a stage: uniform code, the launches of its kernels, and the loop over steps.
#pragma once

#include "cpu/plan.h"

namespace llvm {
class Module;
}

namespace lusine::cpu::codegen {

// Defines a StageCode with the stage's name.
void define_stage(llvm::Module& module, const Plan& plan, Stage stage);

}  // namespace lusine::cpu::codegen
