#include "ir/passes.h"

namespace lusine::ir {

Program optimise(Program program) { return program; }

}  // namespace lusine::ir
