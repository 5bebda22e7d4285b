// From a file's name to a program that a back end can run.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "check/check.h"
#include "ir/program.h"

namespace lusine::runtime {

inline constexpr std::string_view version = LUSINE_VERSION;

// The paths of the programs that are built in under a folder, such as "examples".
std::vector<std::string> built_in_programs(std::string_view folder);

// The file at `path` or, if there is none, the built-in one of that name, such as "examples/bond.lus". Throws Refusal.
check::Source load_source(const std::string& path);

// Checks and optimises. Throws as check::check does.
std::shared_ptr<const ir::Program> compile(const check::Source& source, const check::Options& options);

// Splits "name = text". Throws Refusal.
check::Override parse_override(std::string_view assignment);

// Splits "length = 2 m; count = 10". Throws Refusal.
std::vector<check::Override> parse_overrides(std::string_view assignments);

}  // namespace lusine::runtime
