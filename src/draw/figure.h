// Charts and scenes together on one page.
#pragma once

#include <string>
#include <vector>

#include "draw/canvas.h"
#include "draw/chart.h"
#include "draw/scene.h"

namespace lusine::draw {

struct Figure {
  std::vector<Scene> scenes;
  std::vector<Chart> charts;
  std::string caption;  // At the top right: the time.

  bool empty() const { return scenes.empty() && charts.empty(); }
};

struct FigureBounds {
  std::vector<SceneBounds> scenes;
  std::vector<ChartBounds> charts;

  void include(const Figure& figure);
};

// Where each scene and then each chart goes, in points.
struct Layout {
  double width = 0;
  double height = 0;
  std::vector<Box> rooms;
};

Layout lay_out(const Figure& figure, const FigureBounds& bounds);

void draw_figure(Canvas& canvas, const Layout& layout, const Figure& figure, const FigureBounds& bounds);

// The file of a figure that is not empty, with axes that fit it.
std::string picture(const Figure& figure, PictureFormat format);

}  // namespace lusine::draw
