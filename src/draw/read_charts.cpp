#include "draw/read_charts.h"

#include <map>
#include <numeric>

#include "draw/widget.h"
#include "runtime/widgets.h"
#include "style/choices.h"
#include "units/counting.h"

namespace lusine::draw {
namespace {

// One widget's share of a chart.
struct Plotted {
  Axis x;
  Axis y;
  std::vector<Curve> curves;
};

bool is_time(const units::Unit& unit) { return unit.dimension == units::base_dimension(units::time); }

// One component of a property, sample by sample. A constant is not sampled.
std::vector<double> sampled(const Widget& widget, const runtime::Samples& samples, const std::string& name,
                            std::size_t component) {
  std::vector<double> numbers(samples.count, std::nan(""));
  if (const auto found = samples.values.find(name); found != samples.values.end()) {
    const std::size_t components = runtime::components(widget.format(name));
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = found->second[i * components + component];
  } else if (const auto* constant = std::get_if<ir::Constant>(&widget.source().properties.at(name))) {
    std::ranges::fill(numbers, constant->values[component]);
  }
  return numbers;
}

std::vector<double> places_of(const Widget& widget, const runtime::Samples& samples) {
  if (widget.has("against")) return sampled(widget, samples, "against", 0);
  std::vector<double> steps;
  for (std::int64_t i = 0; i < samples.count; ++i) {
    steps.push_back(static_cast<double>((samples.first + i) * widget.source().ring->every));
  }
  return steps;
}

void extend_series(std::vector<Curve>& curves, const Widget& widget, const runtime::Samples& samples) {
  // A resumed run's samples begin later than 0.
  if (samples.first == 0 || curves.empty()) curves.assign(runtime::components(widget.format("quantity")), {});
  const bool timed = widget.has("against") && is_time(widget.format("against").unit);
  const bool log_x = widget.flag("log_x");
  const std::vector<double> places = places_of(widget, samples);
  for (std::size_t component = 0; component < curves.size(); ++component) {
    Curve& curve = curves[component];
    const std::vector<double> heights = sampled(widget, samples, "quantity", component);
    for (std::size_t i = 0; i < places.size(); ++i) {
      // A clock that is set back starts a new stroke.
      if (timed && !curve.x.empty() && places[i] < curve.x.back()) append(curve, places[i], std::nan(""), log_x);
      append(curve, places[i], heights[i], log_x);
    }
  }
}

Axis across_axis(const Widget& widget, const std::string& counted) {
  return widget.has("against") ? widget.axis("against") : Axis{.name = counted, .whole = true};
}

// The median, since a clock may be set back now and then.
double usual_gap(const std::vector<double>& places) {
  std::vector<double> gaps;
  for (std::size_t i = 1; i < places.size(); ++i) {
    if (std::isfinite(places[i] - places[i - 1])) gaps.push_back(places[i] - places[i - 1]);
  }
  if (gaps.empty()) return 1;
  const auto middle = gaps.begin() + std::ssize(gaps) / 2;
  std::ranges::nth_element(gaps, middle);
  return std::abs(*middle);
}

// On linear axes, high frequencies of no visible amplitude would take up most of the chart.
void drop_flat_tails(Chart& chart) {
  if (chart.x.log || chart.y.log) return;
  Range amplitudes;
  for (const Curve& curve : chart.curves) {
    for (const double amplitude : curve.y) amplitudes.include(amplitude);
  }
  Range shown;
  for (const Curve& curve : chart.curves) {
    std::size_t end = curve.y.size();
    while (end > 32 && !(curve.y[end - 1] > style::visible_amplitude * amplitudes.high)) --end;
    if (end > 0) shown.include(1.5 * curve.x[end - 1]);
  }
  for (Curve& curve : chart.curves) {
    curve.x.erase(std::ranges::upper_bound(curve.x, shown.high), curve.x.end());
    curve.y.resize(curve.x.size());
  }
}

Axis frequency_axis(const Widget& widget) {
  if (!widget.has("against")) return {.name = "cycles a step"};
  const units::Unit& period = widget.format("against").unit;
  units::Unit unit{.dimension = units::Dimension{} / period.dimension, .factor = 1 / period.factor};
  if (!period.name.empty()) unit.name = period.name == "s" ? "Hz" : "1/" + period.name;
  return {.name = "frequency", .unit = unit};
}

Plotted read_spectrum(const Widget& widget) {
  Plotted plotted{frequency_axis(widget), widget.axis("quantity")};
  plotted.y.whole = false;
  plotted.y.unit = runtime::difference_unit(plotted.y.unit);
  const runtime::Samples samples = widget.simulation().samples(widget.source());
  const double interval = usual_gap(places_of(widget, samples));
  for (std::size_t i = 0; i < runtime::components(widget.format("quantity")); ++i) {
    plotted.curves.push_back(spectrum(sampled(widget, samples, "quantity", i), interval));
  }
  return plotted;
}

Plotted read_profile(const Widget& widget) {
  Plotted plotted{across_axis(widget, "index"), widget.axis("quantity")};
  const std::string chosen = widget.text("style");
  const auto style = chosen == "points" ? CurveStyle::points : chosen == "bars" ? CurveStyle::bars : CurveStyle::line;
  // A vector that is not a column is read as one.
  const auto rows_of = [&](const std::string& name) {
    Values values = widget.values(name);
    if (widget.column(name) == nullptr) values.components = 1;
    return values;
  };
  const Values heights = rows_of("quantity");
  std::vector<double> places = rows_of("against").component(0);
  if (!widget.has("against")) {
    places.resize(heights.rows());
    std::iota(places.begin(), places.end(), 0.0);
  }
  places.resize(std::min(places.size(), heights.rows()));
  for (std::size_t i = 0; i < heights.components; ++i) {
    Curve& curve = plotted.curves.emplace_back(Curve{.x = places, .y = heights.component(i), .style = style});
    curve.y.resize(places.size());
    if (style == CurveStyle::line) thin_to_fit(curve, widget.flag("log_x"));
  }
  return plotted;
}

void name_curves(std::vector<Curve>& curves, const std::string& label) {
  for (std::size_t i = 0; i < curves.size(); ++i) {
    curves[i].label = label;
    if (curves.size() > 1) curves[i].label += " " + (curves.size() <= 3 ? std::string(1, "xyz"[i]) : std::to_string(i));
  }
}

// "energy" for "an energy".
std::string noun_for(const units::Unit& unit) {
  const std::string phrase = unit.dimension.pure() ? "" : units::describe(unit.dimension);
  return phrase.substr(phrase.find(' ') + 1);
}

// What a widget is drawn against: its `x_title`, or else the last word of the name, so that `a.time` is like `b.time`.
std::string across_name(const Widget& widget) {
  if (!widget.text("x_title").empty() || !widget.has("against")) return widget.text("x_title");
  const std::string name = widget.written("against");
  const bool path = name.find_first_of(" (*/+-") == std::string::npos;
  return path ? name.substr(name.rfind('.') + 1) : name;
}

// Widgets share a chart only if one pair of axes can be true of them all.
struct ChartKey {
  std::string kind;
  std::string panel;
  std::string chart;
  units::Unit x;
  units::Unit y;
  bool counted = false;
  std::string across;

  bool holds(const ChartKey& other) const {
    const auto fit = [](const units::Unit& a, const units::Unit& b) {
      return a.dimension == b.dimension && units::count_alike(a, b);
    };
    // Theory and measurement are seldom in one table, so profiles that name their chart are taken at their word.
    const bool alike = across == other.across || (kind == "profile" && !chart.empty());
    return kind == other.kind && panel == other.panel && chart == other.chart && counted == other.counted && alike &&
           fit(x, other.x) && fit(y, other.y);
  }
};

}  // namespace

ChartReader::ChartReader(runtime::Simulation& simulation)
    : simulation_(simulation), series_(std::make_shared<decltype(series_)::element_type>()) {
  if (widgets_of(simulation, {"series"}).empty()) return;
  simulation.listen([&simulation, series = series_](std::size_t index, const runtime::Samples& samples) {
    const ir::Widget& widget = simulation.interface().widgets[index];
    if (widget.kind == "series" && samples.count > 0) extend_series((*series)[&widget], {simulation, widget}, samples);
  });
}

std::vector<Chart> ChartReader::charts() const { return read({"series", "spectrum", "profile"}); }

std::vector<Chart> ChartReader::profiles() const { return read({"profile"}); }

std::vector<Chart> ChartReader::read(const std::vector<std::string>& kinds) const {
  std::vector<Chart> charts;
  std::vector<ChartKey> keys;
  std::map<std::size_t, std::string> y_titles;
  for (const Widget& widget : widgets_of(simulation_, kinds)) {
    const std::string& kind = widget.source().kind;
    Plotted plotted = kind == "profile" ? read_profile(widget)
                      : kind == "spectrum"
                          ? read_spectrum(widget)
                          : Plotted{across_axis(widget, "step"), widget.axis("quantity"), (*series_)[&widget.source()]};
    const std::string label = widget.text("label").empty() ? plotted.y.name : widget.text("label");
    name_curves(plotted.curves, label);
    const ChartKey key{kind,           widget.text("panel"),   widget.text("chart"), plotted.x.unit,
                       plotted.y.unit, !widget.has("against"), across_name(widget)};
    const std::size_t index =
        std::ranges::find_if(keys, [&](const ChartKey& one) { return one.holds(key); }) - keys.begin();
    if (index == keys.size()) {
      keys.push_back(key);
      charts.push_back({key.panel, plotted.x, plotted.y});
    }
    Chart& chart = charts[index];
    chart.y.name = !key.chart.empty() ? key.chart : chart.curves.empty() ? label : noun_for(chart.y.unit);
    if (kind == "spectrum" && key.chart.empty()) chart.y.name = "amplitude";
    if (!widget.text("x_title").empty()) chart.x.name = widget.text("x_title");
    if (!widget.text("y_title").empty()) y_titles[index] = widget.text("y_title");
    chart.x.log = chart.x.log || widget.flag("log_x");
    chart.y.log = chart.y.log || widget.flag("log");
    chart.y.whole = chart.y.whole && plotted.y.whole;
    std::ranges::move(plotted.curves, std::back_inserter(chart.curves));
  }
  for (const auto& [index, title] : y_titles) charts[index].y.name = title;
  for (std::size_t index = 0; index < charts.size(); ++index) {
    if (keys[index].kind == "spectrum") drop_flat_tails(charts[index]);
  }
  return charts;
}

}  // namespace lusine::draw
