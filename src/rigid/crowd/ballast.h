// Mass scaling, as in explicit finite elements. A light body that passes on the force of a far heavier one counts for
// nothing by its own inertia, yet sets the substep, the sweeps of a shock and the digits that are needed. So for one
// step it is given more inertia, and no more weight.
#pragma once

#include <map>

#include "rigid/scene/scene.h"

namespace lusine::rigid {

template <int D>
class Ballast {
 public:
  // Returns false, and does nothing, if the body is not free or has that mass already.
  bool raise(Scene<D>& scene, int body, double mass);
  // Gives every body its own inertia again.
  void drop(Scene<D>& scene);
  bool empty() const { return originals_.empty(); }

 private:
  std::map<int, Body<D>> originals_;
};

}  // namespace lusine::rigid
