// How a scene's space is laid on a canvas: square on if it is flat, and else from above and to the right, without
// perspective. Lengths have one scale in every direction.
#pragma once

#include <array>

#include "draw/scene.h"

namespace lusine::draw {

struct View {
  Box box;                     // On the canvas.
  std::array<Range, 3> space;  // What is shown.
  bool deep = false;
  double scale = 1;  // Points a metre.

  // On the canvas, with z toward the viewer.
  Point place(const Point& position) const;
  // A direction, likewise.
  Point turn(const Point& direction) const;
};

// The largest view of the scene that fits the room.
View fit_view(const Scene& scene, const SceneBounds& bounds, const Box& room);

// The height over the width of what the scene shows.
double aspect_of(const Scene& scene, const SceneBounds& bounds);

}  // namespace lusine::draw
