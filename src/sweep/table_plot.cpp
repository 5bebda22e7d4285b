#include "sweep/table_plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/errors.h"
#include "runtime/widgets.h"

namespace lusine::sweep {
namespace {

// More would not be legible on one page.
constexpr std::size_t most_charts = 12;
// Whole numbers that were asked for in equal ratios have been rounded.
constexpr double ratio_tolerance = 0.1;

bool is_number(ir::Kind kind) {
  return kind == ir::Kind::real || kind == ir::Kind::integer || kind == ir::Kind::unsigned_integer;
}

double number_in(const Cell& cell) {
  if (const auto* whole = std::get_if<std::int64_t>(&cell)) return static_cast<double>(*whole);
  const auto* number = std::get_if<double>(&cell);
  return number != nullptr ? *number : std::nan("");
}

std::set<double> values_of(const Swept& setting) {
  std::set<double> values;
  for (const std::string& text : setting.texts) values.insert(ir::parse_setting(setting.format, text).front());
  return values;
}

const Swept& setting_across(const Job& job) {
  const Swept* across = nullptr;
  for (const Swept& setting : job.swept) {
    if (!is_number(setting.format.kind) || !setting.format.shape.empty()) continue;
    if (across == nullptr || values_of(setting).size() > values_of(*across).size()) across = &setting;
  }
  if (across == nullptr) throw Refusal("--plot needs a swept setting that is a single number, to draw against");
  return *across;
}

// Whether they span at least a factor of four in equal ratios.
bool is_geometric(const std::set<double>& values) {
  const double first = *values.begin();
  const double span = *values.rbegin() / first;
  if (values.size() < 3 || first <= 0 || span < 4) return false;
  const double ratio = std::pow(span, 1 / static_cast<double>(values.size() - 1));
  double expected = first;
  for (const double value : values) {
    if (std::abs(value / expected - 1) > ratio_tolerance) return false;
    expected *= ratio;
  }
  return true;
}

// Whether they are all positive and span two decades.
bool spans_decades(const std::vector<draw::Curve>& curves) {
  draw::Range range;
  for (const draw::Curve& curve : curves) {
    for (const double value : curve.y) range.include(value);
  }
  return !range.empty() && range.low > 0 && range.high >= 100 * range.low;
}

std::string short_name(const Swept& setting) { return setting.name.substr(setting.name.find('.') + 1); }

// The columns of a file of cases change together.
bool changes_with(const Swept& setting, const Swept& other) {
  return setting.stride == other.stride && setting.texts.size() == other.texts.size();
}

std::string curve_label(const Job& job, const Swept& across, std::size_t run) {
  std::string label;
  for (const Swept& setting : job.swept) {
    if (changes_with(setting, across)) continue;
    std::string text = setting.text(run);
    if (setting.format.kind == ir::Kind::real && setting.format.shape.empty())
      text = units::format_value(ir::parse_setting(setting.format, text).front(), setting.format.unit);
    label += fmt::format("{}{} = {}", label.empty() ? "" : ", ", short_name(setting), text);
  }
  return label;
}

// The rows of one curve, from left to right.
struct Family {
  std::string label;
  std::multimap<double, std::vector<Cell>> rows;
};

std::vector<Family> families_of(const Table& table, const Swept& across) {
  std::vector<Family> families;
  std::map<std::size_t, std::size_t> places;  // By the run that has the first value across.
  for (const Row& row : table.rows()) {
    const auto [place, fresh] = places.try_emplace(row.run - across.position(row.run) * across.stride, families.size());
    if (fresh) families.push_back({curve_label(table.job(), across, row.run)});
    const double x = ir::parse_setting(across.format, across.text(row.run)).front();
    families[place->second].rows.emplace(x, table.cells(row));
  }
  return families;
}

}  // namespace

void require_plottable(const Job& job) { setting_across(job); }

std::vector<draw::Chart> charts_of(const Table& table) {
  const Job& job = table.job();
  const Swept& across = setting_across(job);
  const draw::Axis x{.name = short_name(across),
                     .unit = across.format.unit,
                     .log = across.format.unit.offset == 0 && is_geometric(values_of(across)),
                     .whole = across.format.kind != ir::Kind::real};
  // A line through cases that differ in more than one setting would claim too much.
  const bool joined =
      std::ranges::count_if(job.swept, [&](const Swept& one) { return changes_with(one, across); }) == 1;
  const std::vector<Family> families = families_of(table, across);
  std::size_t first_result = 0;
  for (const Swept& setting : job.swept) first_result += runtime::components(setting.format);

  std::vector<draw::Chart> charts;
  for (std::size_t at = first_result; at < table.columns().size() && charts.size() < most_charts; ++at) {
    const Column& column = table.columns()[at];
    if (!column.shown || !is_number(column.kind)) continue;
    draw::Chart chart{.x = x, .y = {.name = column.name, .unit = column.unit, .whole = column.kind != ir::Kind::real}};
    for (const Family& family : families) {
      draw::Curve curve{
          .label = family.label, .style = joined ? draw::CurveStyle::line : draw::CurveStyle::points, .marked = true};
      for (const auto& [value, cells] : family.rows) {
        curve.x.push_back(value);
        curve.y.push_back(number_in(cells[at]));
      }
      chart.curves.push_back(std::move(curve));
    }
    chart.y.log = x.log && column.unit.offset == 0 && spans_decades(chart.curves);
    charts.push_back(std::move(chart));
  }
  if (charts.empty()) throw Failure("there is nothing to plot: no run gave a number; choose one with --watch");
  return charts;
}

}  // namespace lusine::sweep
