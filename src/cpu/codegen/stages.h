// The code of a stage: uniform code, the launches of its kernels, and the loop over steps.
#pragma once

#include "cpu/plan.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace lusine::cpu::codegen {

// Defines a StageCode with the stage's name.
void define_stage(llvm::Module& module, const Plan& plan, Stage stage);

// The function that holds a defined stage's code: that one, or one that it calls.
const llvm::Function& body_of(const llvm::Module& module, Stage stage);

}  // namespace lusine::cpu::codegen
