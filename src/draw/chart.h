// Curves on shared axes.
#pragma once

#include <string>
#include <vector>

#include "draw/canvas.h"
#include "draw/curve.h"
#include "draw/scale.h"

namespace lusine::draw {

struct Chart {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Curve> curves;
};

// What the axes must cover. An animation gathers it from every frame, so that they stand still.
struct ChartBounds {
  Range x;
  Range y;

  void include(const Chart& chart);
};

void draw_chart(Canvas& canvas, Box room, const Chart& chart, const ChartBounds& bounds, const std::string& caption);

}  // namespace lusine::draw
