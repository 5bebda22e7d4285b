// `while`, `for`, and loops over collections.
#pragma once

#include "check/statements.h"

namespace lusine::check {

Flow execute_loop(Context& context, const Node& node, Scope& scope);

}  // namespace lusine::check
