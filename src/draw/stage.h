// A scene in its surroundings: background, floor, axes, legend and colour bars.
#pragma once

#include <string>

#include "draw/canvas.h"
#include "draw/scene.h"

namespace lusine::draw {

// What suits the scene's shape, in a room of that width.
double scene_height(const Scene& scene, const SceneBounds& bounds, double width);

void draw_scene(Canvas& canvas, Box room, const Scene& scene, const SceneBounds& bounds, const std::string& caption);

}  // namespace lusine::draw
