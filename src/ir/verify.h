// Checking that a program keeps the rules of code.h. For tests of what makes or changes programs.
#pragma once

#include <string>
#include <vector>

#include "ir/program.h"

namespace lusine::ir {

// One line for each instruction that breaks a rule.
std::vector<std::string> verify(const Program& program);

}  // namespace lusine::ir
