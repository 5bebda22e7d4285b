// Shapes whose edges or rims cross meet at one point, about which the rest of their faces can swing into each other. A
// crowd keeps a contact's points for a whole step, so it is given those that could come next.
#pragma once

#include "rigid/scene/scene.h"

namespace lusine::rigid {

// That is worth doing if the bodies' turning moves their outlines by this share of the size.
constexpr double braced_share = 0.1;

// Adds them to a contact that has one point, if that touches within the time.
void brace(Contact<3>& contact, const Scene<3>& scene, double time);

}  // namespace lusine::rigid
