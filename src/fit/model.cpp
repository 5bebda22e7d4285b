#include "fit/model.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/widgets.h"

namespace lusine::fit {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// A trial may take this many times the steps of the first run.
constexpr std::int64_t most_slowing = 100;

// What runs are good to, and the share of a setting over which a difference is taken.
struct Accuracy {
  double noise;
  double resolution;
  double difference;
};
constexpr Accuracy in_double{1e-14, 1e-9, 1e-4};
constexpr Accuracy in_single{1e-6, 3e-5, 3e-3};
constexpr double resolution_of_differences = 1e-4;
constexpr double noise_of_differences = 1e-8;

const Accuracy& accuracy_of(const ir::Program& program) {
  return program.precision == ir::Precision::single ? in_single : in_double;
}

std::vector<Number> measured_numbers(const Data& data) {
  std::vector<Number> numbers;
  for (const Measured& column : data.columns) numbers.push_back(column.of);
  return numbers;
}

std::pair<double, double> bounds_of(const ir::Interface& interface, ir::VariableId variable) {
  for (const ir::Widget& widget : interface.widgets) {
    const auto* setting =
        widget.kind == "slider" ? std::get_if<ir::Quantity>(runtime::find_property(widget, "setting")) : nullptr;
    if (setting == nullptr || std::ranges::count(setting->variables, variable) == 0) continue;
    return std::minmax({runtime::constant_property(widget, "low").value_or(-infinity),
                        runtime::constant_property(widget, "high").value_or(infinity)});
  }
  return {-infinity, infinity};
}

// So that columns of different kinds count alike at first.
double spread_of(const Measured& column) {
  double low = infinity;
  double high = -infinity;
  for (const double value : column.values) {
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  return high > low ? high - low : high != 0 ? std::abs(high) : 1;
}

}  // namespace

Model::Model(runtime::Simulation& simulation, const Data& data, Observer observer)
    : simulation_(simulation),
      data_(data),
      observer_(std::move(observer)),
      tracer_(simulation, measured_numbers(data)) {
  const std::vector<ir::Direction>& directions = simulation.program().derivatives.directions;
  const auto count = std::ssize(directions);
  Eigen::VectorXd first(count);
  low_.resize(count);
  high_.resize(count);
  for (Eigen::Index i = 0; i < count; ++i) {
    const ir::Quantity& setting = simulation.setting(directions[i].setting);
    const auto component = std::ranges::find(setting.variables, directions[i].variable) - setting.variables.begin();
    unknowns_.push_back(numbers_of(setting)[component]);
    std::tie(low_[i], high_[i]) = bounds_of(simulation.interface(), directions[i].variable);
    first[i] = std::clamp(simulation.read(setting)[component], low_[i], high_[i]);
  }
  for (const Measured& column : data.columns) scales_.push_back(data.columns.size() > 1 ? spread_of(column) : 1);
  start_ = run(first, data.times.size());
  tracer_.limit_steps(most_slowing * (1 + simulation.steps()));
  if (!start_.jacobian.allFinite() || !add_differences(start_, data.times.size()))
    throw Failure("the derivatives are not finite at the start; begin from other values with --set");
}

bool Model::by_differences() const {
  return std::ranges::any_of(simulation_.program().derivatives.directions, &ir::Direction::by_differences);
}

double Model::resolution() const {
  return std::max(accuracy_of(simulation_.program()).resolution, by_differences() ? resolution_of_differences : 0);
}

void Model::set(const Eigen::VectorXd& unknowns) {
  const std::vector<ir::Direction>& directions = simulation_.program().derivatives.directions;
  for (std::size_t i = 0; i < directions.size();) {
    const ir::Quantity& setting = simulation_.setting(directions[i].setting);
    simulation_.set(setting, std::span(unknowns.data() + i, setting.variables.size()));
    i += setting.variables.size();
  }
}

Point Model::run(const Eigen::VectorXd& unknowns, std::size_t rows) {
  set(unknowns);
  const std::vector<double> traced = tracer_.trace(std::span(data_.times).first(rows));
  const auto count = static_cast<Eigen::Index>(data_.count(rows));
  Point point{unknowns, Eigen::VectorXd(count), Eigen::MatrixXd(count, unknowns.size())};
  const double* next = traced.data();
  for (std::size_t row = 0, place = 0; row < rows; ++row) {
    for (std::size_t i = 0; i < data_.columns.size(); ++i, next += tracer_.width()) {
      const Measured& column = data_.columns[i];
      if (std::isnan(column.values[row])) continue;
      const double error = column.errors.empty() ? scales_[i] : column.errors[row];
      const auto at = static_cast<Eigen::Index>(place++);
      point.residuals[at] = (*next - column.values[row]) / error;
      point.jacobian.row(at) = Eigen::Map<const Eigen::RowVectorXd>(next + 1, unknowns.size()) / error;
    }
  }
  return point;
}

std::optional<Point> Model::attempt(const Eigen::VectorXd& unknowns, std::size_t rows) {
  std::optional<Point> point;
  try {
    point = run(unknowns, rows);
  } catch (const runtime::Interrupted&) {
    throw;
  } catch (const std::runtime_error&) {
    point.reset();
  }
  if (point && !(std::isfinite(point->cost()) && point->jacobian.allFinite())) point.reset();
  if (observer_)
    observer_(point && rows == data_.times.size() ? point->cost() : std::numeric_limits<double>::quiet_NaN());
  return point;
}

// Central, or one-sided where the run fails on the other.
bool Model::add_differences(Point& point, std::size_t rows) {
  const ir::Program& program = simulation_.program();
  for (Eigen::Index i = 0; i < point.unknowns.size(); ++i) {
    if (!program.derivatives.directions[i].by_differences) continue;
    const double size = point.unknowns[i] != 0 ? std::abs(point.unknowns[i]) : unknowns_[i].format.scale;
    const Eigen::VectorXd change =
        accuracy_of(program).difference * size * Eigen::VectorXd::Unit(point.unknowns.size(), i);
    const Point above = attempt(point.unknowns + change, rows).value_or(point);
    const Point below = attempt(point.unknowns - change, rows).value_or(point);
    if (above.unknowns == below.unknowns) return false;
    point.jacobian.col(i) = (above.residuals - below.residuals) / (above.unknowns[i] - below.unknowns[i]);
  }
  return true;
}

Problem Model::problem(std::size_t rows) {
  const auto evaluate = [this, rows](const Eigen::VectorXd& unknowns, bool with_jacobian) {
    std::optional<Point> point = attempt(unknowns, rows);
    if (!point || !by_differences()) return point;
    if (!with_jacobian) point->jacobian = {};
    return !with_jacobian || add_differences(*point, rows) ? point : std::nullopt;
  };
  return {low_, high_, evaluate,
          std::max(accuracy_of(simulation_.program()).noise, by_differences() ? noise_of_differences : 0)};
}

std::optional<Point> Model::roughly(const Eigen::VectorXd& unknowns) {
  tracer_.set_rough(true);
  std::optional<Point> point = attempt(unknowns, data_.times.size());
  tracer_.set_rough(false);
  return point;
}

std::optional<Point> Model::with_half_steps(const Eigen::VectorXd& unknowns) {
  const std::optional<ir::Quantity>& clock = simulation_.interface().clock.step;
  if (!clock || std::ranges::count(unknowns_, clock->variables[0], &Number::variable) > 0) return std::nullopt;
  const ir::Quantity& step = simulation_.setting(clock->name);
  const std::vector<double> whole = simulation_.read(step);
  if (simulation_.set(step, std::vector{whole[0] / 2}) != runtime::Change::made) return std::nullopt;
  std::optional<Point> point = attempt(unknowns, data_.times.size());
  simulation_.set(step, whole);
  return point;
}

std::vector<double> Model::curves(const Eigen::VectorXd& unknowns, std::span<const double> times) {
  set(unknowns);
  const std::vector<double> traced = tracer_.trace(times);
  std::vector<double> values;
  for (std::size_t i = 0; i < traced.size(); i += tracer_.width()) values.push_back(traced[i]);
  return values;
}

}  // namespace lusine::fit
