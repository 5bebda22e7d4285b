// The picture of a fit.
#pragma once

#include "draw/canvas.h"
#include "fit/fit.h"

namespace lusine::cli {

// For each column, the data with the fitted curve, and the residuals.
std::string plot_fit(const fit::Data& data, const fit::Result& result, draw::PictureFormat format);

}  // namespace lusine::cli
