// The text form of a program, for people and tests. Nothing reads it back.
#pragma once

#include <string>

#include "ir/program.h"

namespace lusine::ir {

std::string print(const Program& program);

}  // namespace lusine::ir
