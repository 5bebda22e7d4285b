// Drawing what a scene holds.
#pragma once

#include "draw/canvas.h"
#include "draw/scene.h"
#include "draw/view.h"

namespace lusine::draw {

// The scale of a layer's colour bar.
Scale colour_scale(const Scene& scene, const SceneBounds& bounds, std::size_t layer);

// The colour of a layer whose rows all have the same.
std::optional<Colour> plain_colour(const Scene& scene, std::size_t layer);

void draw_layers(Canvas& canvas, const View& view, const Scene& scene, const SceneBounds& bounds);

}  // namespace lusine::draw
