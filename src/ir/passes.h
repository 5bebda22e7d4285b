// Improving a program without changing what a reader sees of it.
#pragma once

#include "ir/program.h"

namespace lusine::ir {

Program optimise(Program program);

}  // namespace lusine::ir
