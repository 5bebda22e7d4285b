// What surrounds a plot: title, rulers, legend and colour bars. A `take_` function draws along one side of `room`, and
// leaves in it what remains.
#pragma once

#include <span>
#include <string>

#include "draw/canvas.h"
#include "draw/scale.h"

namespace lusine::draw {

// `caption` goes at the right end of the title's line.
void take_title(Canvas& canvas, Box& room, const std::string& title, const std::string& caption = "");

struct LegendEntry {
  std::string label;
  Colour colour;
  bool line = true;  // Else a dot.
};

// In rows above the plot, where it hides nothing.
void take_legend(Canvas& canvas, Box& room, std::span<const LegendEntry> entries);

constexpr double colour_bar_width = 90;
// To the right of `left`, from `top` to `bottom`.
void draw_colour_bar(Canvas& canvas, double left, double top, double bottom, const Scale& scale, const ColourMap& map);

// Space that rulers need below a plot, and to its left.
constexpr double bottom_ruler_height = 38;
double left_ruler_width(Canvas& canvas, const Scale& scale, double height);

void draw_bottom_ruler(Canvas& canvas, const Box& plot, const Scale& scale, bool grid);
void draw_left_ruler(Canvas& canvas, const Box& plot, const Scale& scale, bool grid);
void draw_border(Canvas& canvas, const Box& plot);

}  // namespace lusine::draw
