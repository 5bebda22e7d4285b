// What native modules report, and do not take back.
#pragma once

#include <vector>

#include "ir/program.h"

namespace lusine::runtime {

// A write to one of these would be ignored or refused by the module's next call.
std::vector<ir::ColumnId> module_results(const ir::Program& program);

}  // namespace lusine::runtime
