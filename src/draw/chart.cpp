#include "draw/chart.h"

#include "draw/axes.h"

namespace lusine::draw {
namespace {

bool has_place(const Axis& axis, double value) {
  return std::isfinite(value) && (!axis.log || axis.unit.from_si(value) > 0);
}

// Nine tenths of the least gap between neighbours, so that no bars touch. On a logarithmic axis it is of the
// logarithms.
double bar_width(const Curve& curve, bool log_x) {
  Range gaps;
  for (std::size_t i = 1; i < curve.x.size(); ++i) {
    const double gap = log_x ? std::log(curve.x[i] / curve.x[i - 1]) : curve.x[i] - curve.x[i - 1];
    if (gap != 0) gaps.include(std::abs(gap));
  }
  return 0.9 * (gaps.empty() ? 1 : gaps.low);
}

double moved(double value, double width, bool log_x) { return log_x ? value * std::exp(width) : value + width; }

// Too many curves to tell apart are shaded in order.
Colour curve_colour(std::size_t index, std::size_t count) {
  if (count <= distinct_colours) return distinct_colour(index);
  return ColourMap().at(0.9 * static_cast<double>(index) / static_cast<double>(count - 1));
}

// Of shaded curves it names a few, evenly spaced from the first to the last.
std::vector<LegendEntry> legend_of(const Chart& chart) {
  const std::size_t count = chart.curves.size();
  const std::size_t named = count <= distinct_colours ? count : 6;
  std::vector<LegendEntry> entries;
  for (std::size_t i = 0; i < named; ++i) {
    const std::size_t index = named == count ? i : i * (count - 1) / (named - 1);
    const Curve& curve = chart.curves[index];
    if (curve.label.empty() || (count == 1 && curve.label == chart.y.name)) continue;
    entries.push_back({curve.label, curve_colour(index, count), curve.style == CurveStyle::line});
  }
  return entries;
}

// With every other stretch of its length left out.
std::vector<Point> dashed(const std::vector<Point>& points) {
  constexpr double dash = 6;
  std::vector<Point> dashes;
  double rest = dash;
  bool drawing = true;
  for (std::size_t i = 0; i < points.size(); ++i) {
    Point from = points[i == 0 ? 0 : i - 1];
    while (from.finite() && points[i].finite() && length(points[i] - from) > rest) {
      from = from + rest / length(points[i] - from) * (points[i] - from);
      dashes.push_back(from);
      if (drawing) dashes.push_back({std::nan("")});
      drawing = !drawing;
      rest = dash;
    }
    if (from.finite() && points[i].finite()) rest -= length(points[i] - from);
    if (drawing || !points[i].finite()) dashes.push_back(points[i]);
  }
  return dashes;
}

struct Plot {
  Canvas& canvas;
  Box box;
  const Scale& x;
  const Scale& y;
  bool log_x = false;

  double across(double value) const { return box.left + x.share(value) * box.width(); }
  double down(double value) const { return box.bottom - y.share(value) * box.height(); }

  // Whether a line through `curve` would hide one through `other`.
  bool hides(const Curve& curve, const Curve& other) const {
    constexpr double nearness = 1.5;
    if (other.style != CurveStyle::line || curve.x != other.x) return false;
    return std::ranges::equal(curve.y, other.y,
                              [&](double a, double b) { return !(std::abs(down(a) - down(b)) > nearness); });
  }

  void line(const Curve& curve, const Colour& colour, double width, bool dashes) const {
    Curve placed;
    for (const double value : curve.x) placed.x.push_back(across(value));
    for (const double value : curve.y) placed.y.push_back(down(value));
    thin(placed, 1 / canvas.density());
    std::vector<Point> points;
    for (std::size_t i = 0; i < placed.x.size(); ++i) points.push_back({placed.x[i], placed.y[i]});
    canvas.path(dashes ? dashed(points) : points, colour, width);
  }

  // A dot that falls on another adds nothing but size to the file.
  void dots(const Curve& curve, const Colour& colour) const {
    const double radius = std::clamp(30 / std::sqrt(static_cast<double>(curve.x.size())), 1.0, 3.0);
    Image taken(static_cast<int>(box.width()) + 1, static_cast<int>(box.height()) + 1);
    for (std::size_t i = 0; i < curve.x.size(); ++i) {
      const Point place{across(curve.x[i]), down(curve.y[i])};
      if (!place.finite() || !box.overlaps(box_around(place, 0, 0))) continue;
      if (taken.at(static_cast<int>(place.x - box.left), static_cast<int>(place.y - box.top))++ > 0) continue;
      canvas.disc(place, radius, colour);
    }
  }

  // Each of `count` curves has its own slot in the width of a bar.
  void bars(Curve curve, const Colour& colour, int slot, int count) const {
    const double width = bar_width(curve, log_x) / count;
    const double base = std::isfinite(down(0)) ? down(0) : box.bottom;
    const double pixel = 1 / canvas.density();
    const double pixels = (across(moved(curve.x.back(), width, log_x)) - across(curve.x.back())) / pixel;
    if (pixels < 1) thin(curve, width / pixels, log_x);
    for (std::size_t i = 0; i < curve.x.size(); ++i) {
      const double start = moved(curve.x[i], (slot - count / 2.0) * width, log_x);
      const Point corner{across(start), down(curve.y[i])};
      if (!corner.finite()) continue;
      canvas.fill({corner.x, corner.y, std::max(across(moved(start, width, log_x)), corner.x + pixel), base}, colour);
    }
  }
};

void draw_curves(const Plot& plot, const std::vector<Curve>& curves) {
  const Canvas::Clip clip(plot.canvas, plot.box);
  const auto bar_count = static_cast<int>(std::ranges::count(curves, CurveStyle::bars, &Curve::style));
  int slot = 0;
  for (const CurveStyle style : {CurveStyle::bars, CurveStyle::line, CurveStyle::points}) {
    for (std::size_t i = 0; i < curves.size(); ++i) {
      if (curves[i].style != style || curves[i].x.empty()) continue;
      const Colour colour = curve_colour(i, curves.size());
      if (style == CurveStyle::bars) {
        plot.bars(curves[i], colour, slot++, bar_count);
      } else if (style == CurveStyle::points || curves[i].x.size() == 1) {
        plot.dots(curves[i], colour);
      } else {
        const bool few = curves.size() <= distinct_colours;
        const auto hidden = [&](const Curve& earlier) { return plot.hides(curves[i], earlier); };
        plot.line(curves[i], colour, few ? 1.5 : 0.8, few && std::ranges::any_of(std::span(curves).first(i), hidden));
        if (curves[i].marked) plot.dots(curves[i], colour);
      }
    }
  }
}

}  // namespace

void ChartBounds::include(const Chart& chart) {
  for (const Curve& curve : chart.curves) {
    const bool bars = curve.style == CurveStyle::bars;
    const double reach = bars ? bar_width(curve, chart.x.log) / 2 : 0;
    if (bars && !chart.y.log) y.include(0);
    for (std::size_t i = 0; i < curve.x.size(); ++i) {
      const Range covered{moved(curve.x[i], -reach, chart.x.log), moved(curve.x[i], reach, chart.x.log)};
      if (has_place(chart.x, covered.low)) x.include(covered);
      if (has_place(chart.y, curve.y[i])) y.include(curve.y[i]);
    }
  }
}

void draw_chart(Canvas& canvas, Box room, const Chart& chart, const ChartBounds& bounds, const std::string& caption) {
  const Scale x(chart.x, bounds.x, 0.02);
  const Scale y(chart.y, bounds.y, 0.05);
  room.bottom -= bottom_ruler_height;
  room.left += left_ruler_width(canvas, y, room.height());
  take_title(canvas, room, chart.title, caption);
  take_legend(canvas, room, legend_of(chart));
  draw_bottom_ruler(canvas, room, x, true);
  draw_left_ruler(canvas, room, y, true);
  draw_curves({canvas, room, x, y, chart.x.log}, chart.curves);
  draw_border(canvas, room);
  if (bounds.y.empty()) {
    canvas.text(chart.y.log ? "no value is above zero" : "no values", room.centre(),
                {.colour = faint_ink, .halo = true});
  }
}

}  // namespace lusine::draw
