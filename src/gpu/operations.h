// The IR's types, constants and pure operations as WGSL expressions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/code.h"

namespace lusine::gpu {

std::string_view type_name(ir::Type type);

// Must be bound by `let` before use: WGSL refuses arithmetic on literals that overflows or divides by zero.
std::string literal(ir::Type type, double value);

std::string encode(ir::Type type, const std::string& value);  // To a word.
std::string decode(ir::Type type, const std::string& word);

// `from` is the type of the last operand. Operands are names or calls, which may be written more than once.
std::string operation(ir::Op op, ir::Type result, ir::Type from, const std::vector<std::string>& operands);

// The value that changes nothing when it is combined with another.
double identity(ir::Op combine, ir::Type type);

}  // namespace lusine::gpu
