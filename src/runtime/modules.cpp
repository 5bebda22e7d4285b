#include "runtime/modules.h"

#include "runtime/rigid_module.h"

namespace lusine::runtime {

Modules built_in_modules() { return {{"rigid", make_rigid_module}}; }

}  // namespace lusine::runtime
