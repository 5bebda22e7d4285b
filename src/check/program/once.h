// A field that is declared `once` is worked out when its struct is made, and does not follow what it was made from.
#pragma once

#include "check/core/context.h"

namespace lusine::check {

// Refuses such a field of state if it is made from something that the run changes, and marks the settings that it is
// made from: changing one restarts the run, even by a `live` slider. `start` is that stage without the initialisers.
void check_once_fields(Context& context, const ir::Block& start, const ir::Block& paused);

}  // namespace lusine::check
