// Reaching into a value with `.` and `[]`. What was storage stays storage.
#pragma once

#include "check/context.h"

namespace lusine::check {

Value member(Context& context, const Value& base, const Node& node, const Scope& from);
Value element(Context& context, const Value& base, const Arguments& indices, Place place);

// One int for each axis, from ints or from a vector of them.
std::vector<Scalar> indices_for(Context& context, const Shape& shape, std::span<const Argument> given, Place place);

}  // namespace lusine::check
