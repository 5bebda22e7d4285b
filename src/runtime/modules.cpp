#include "runtime/modules.h"

namespace lusine::runtime {

Modules built_in_modules() { return {}; }

}  // namespace lusine::runtime
