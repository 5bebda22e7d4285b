#include "cli/fit_plot.h"

#include <cmath>

#include "draw/figure.h"
#include "runtime/widgets.h"

namespace lusine::cli {
namespace {

draw::Curve error_bars(const fit::Data& data, const std::vector<double>& middles, const std::vector<double>& errors) {
  draw::Curve bars{.label = "errors"};
  for (std::size_t row = 0; row < errors.size(); ++row) {
    bars.x.insert(bars.x.end(), 3, data.times[row]);
    bars.y.insert(bars.y.end(), {middles[row] - errors[row], middles[row] + errors[row], NAN});
  }
  return bars;
}

}  // namespace

std::string plot_fit(const fit::Data& data, const fit::Result& result, draw::PictureFormat format) {
  const draw::Axis time{"time", data.time_unit};
  draw::Figure figure{.caption = result.failures.empty() ? "" : "the fit failed"};
  for (std::size_t i = 0; i < data.columns.size(); ++i) {
    const fit::Measured& column = data.columns[i];
    const fit::Curve& curve = result.curves[i];
    const units::Unit& unit = column.of.format.unit;
    draw::Chart values{column.of.name, time, {column.of.name, unit}};
    values.curves = {{"data", data.times, column.values, draw::CurveStyle::points},
                     {"fit", result.times, curve.values}};
    draw::Chart residuals{"Residuals", time, {"data − fit", runtime::difference_unit(unit)}};
    residuals.curves = {{"data", data.times, curve.residuals, draw::CurveStyle::points},
                        {"fit", {data.times.front(), data.times.back()}, {0, 0}}};
    if (!column.errors.empty()) residuals.curves.push_back(error_bars(data, curve.residuals, column.errors));
    figure.charts.insert(figure.charts.end(), {values, residuals});
  }
  return draw::picture(figure, format);
}

}  // namespace lusine::cli
