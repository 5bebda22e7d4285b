// The texts that a widget's property may be, and the sizes that files and pages share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lusine::style {

// None if the property may be any text. The first is the default, for which an empty text stands too.
std::vector<std::string> choices(std::string_view widget, std::string_view property);

// A volume's `visibility` where it is given none, as a share of its longest side.
constexpr double usual_visibility = 1.0 / 16;

constexpr int coil_turns = 9;

// A spectrum on a linear axis ends soon after the last frequency that reaches this share of its peak.
constexpr double visible_amplitude = 1e-2;

}  // namespace lusine::style
