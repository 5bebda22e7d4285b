// Finds the user's conditions and roundings that depend on what is varied, and makes the run keep an eye on them.
#pragma once

#include "derive/dependence.h"

namespace lusine::derive {

// Adds to `program.derivatives.decisions`. `varying` is all that the settings reach by smooth links, and `results` are
// the variables that readers see.
void watch_decisions(ir::Program& program, const Dependence& dependence, const Marks& varying,
                     std::span<const ir::VariableId> results);

}  // namespace lusine::derive
