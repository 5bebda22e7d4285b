// What `--help` prints.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace lusine::cli {

std::string help(const std::vector<Command>& commands);
std::string help(const Command& command);

}  // namespace lusine::cli
