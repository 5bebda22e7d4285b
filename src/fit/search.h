// The search for the least of a model's minima.
#pragma once

#include "fit/model.h"

namespace lusine::fit {

struct Minimum {
  Point point;
  Assessment assessment;
  double variance = 1;  // Of a residual.
  bool converged = false;
  // The residuals swing slowly, and by much beside the data, so the curve misses it.
  bool misses = false;

  bool is_sound() const { return converged && !misses && assessment.confounded.empty(); }
};

Minimum search(Model& model, const Data& data);

}  // namespace lusine::fit
