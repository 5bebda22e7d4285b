// A program that carries the derivatives of its results by some of its settings.
#pragma once

#include <span>
#include <string>

#include "ir/program.h"

namespace lusine::derive {

// Of a program that has not been optimised. Fills in Program::derivatives. Throws Refusal, naming the setting, if it is
// not one that a derivative can be taken by.
void differentiate_forwards(ir::Program& program, std::span<const std::string> settings);

}  // namespace lusine::derive
