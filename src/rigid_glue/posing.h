// Dragging a body while the run is paused.
#pragma once

#include "rigid_glue/hand.h"

namespace lusine::rigid_glue {

// Draws a free body some way towards the pointer, with what is joined to it or in its way. No time passes: nothing
// falls, springs and motors do nothing, and no joint breaks. What is moved is left at rest, and the rest as it was.
template <int D>
void pose(rigid::World<D>& world, Hand<D>& hand, int body, const rigid::Vector<D>& pointer);

}  // namespace lusine::rigid_glue
