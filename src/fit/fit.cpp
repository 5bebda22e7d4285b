#include "fit/fit.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "fit/search.h"
#include "runtime/warnings.h"

namespace lusine::fit {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
constexpr int drawn_times = 2000;
// With true errors, χ² is seldom farther than so many of its standard deviations above its mean.
constexpr double most_deviations = 5;
// Among at least so many residuals, one that is this many times the next largest is no chance.
constexpr int least_for_outliers = 8;
constexpr double outlying_factor = 5;
// An error of the run that moves a setting by less than this share of itself does not matter.
constexpr double least_bias_share = 1e-4;

std::string listed(const Model& model, const std::vector<int>& unknowns) {
  std::vector<std::string> names;
  names.reserve(unknowns.size());
  for (const int i : unknowns) names.push_back("`" + model.unknowns()[i].name + "`");
  if (names.size() < 2) return fmt::format("{}", fmt::join(names, ""));
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

void add_values(Result& result, const ir::Program& program, const Model& model, const Minimum& best) {
  const Assessment& assessment = best.assessment;
  Eigen::VectorXd deviations = assessment.covariance.diagonal().cwiseSqrt();
  for (const std::vector<int>& set : assessment.confounded) deviations(set).setConstant(unknown);
  for (int i = 0; i < deviations.size(); ++i) {
    result.fitted.push_back({program.derivatives.directions[i].setting, model.unknowns()[i], best.point.unknowns[i],
                             deviations[i] * std::sqrt(best.variance), assessment.at_bound[i]});
    std::vector<double>& row = result.correlation.emplace_back();
    for (int j = 0; j < deviations.size(); ++j)
      row.push_back(i == j ? 1 : assessment.covariance(i, j) / deviations[i] / deviations[j]);
  }
}

void add_failures(Result& result, const Model& model, const Minimum& best) {
  for (const std::vector<int>& set : best.assessment.confounded) {
    result.failures.push_back(
        set.size() == 1 ? fmt::format("the data says nothing about {}: a small change in it changes no measured value",
                                      listed(model, set))
                        : fmt::format("the data cannot tell {} apart: a change in one can be undone by {}; vary fewer, "
                                      "or measure something more",
                                      listed(model, set), set.size() == 2 ? "the other" : "the others"));
  }
  if (best.converged) return;
  const Eigen::ArrayXd pulls =
      (best.assessment.step.array().abs() / best.assessment.covariance.diagonal().array().sqrt())
          .unaryExpr([](double pull) { return std::isfinite(pull) ? pull : 0; });
  std::vector<int> moving;
  for (int i = 0; i < pulls.size(); ++i) {
    if (pulls[i] >= pulls.maxCoeff() / 3) moving.push_back(i);
  }
  result.failures.push_back(fmt::format(
      "the fit has not converged in {}; begin nearer with --set, or bound it with a slider", listed(model, moving)));
}

// The unknowns that would move by much if the residuals were these others.
std::vector<int> moved_by(const std::optional<Point>& other, const Minimum& best) {
  std::vector<int> moved;
  if (!other) return moved;
  const Eigen::MatrixXd& covariance = best.assessment.covariance;
  const Eigen::VectorXd shifts =
      covariance * (best.point.jacobian.transpose() * (other->residuals - best.point.residuals));
  for (int i = 0; i < shifts.size(); ++i) {
    const double error = std::sqrt(covariance(i, i) * best.variance);
    if (std::abs(shifts[i]) > std::max(error, least_bias_share * std::abs(best.point.unknowns[i]))) moved.push_back(i);
  }
  return moved;
}

void judge_steps(Result& result, Model& model, const Minimum& best) {
  if (const std::vector<int> moved = moved_by(model.roughly(best.point.unknowns), best); !moved.empty()) {
    result.failures.push_back(
        fmt::format("the program's steps are too long to tell what lies between them, which upsets {}; shorten `dt`, "
                    "or give an integrator a `max_dt`",
                    listed(model, moved)));
  }
  if (const std::vector<int> moved = moved_by(model.with_half_steps(best.point.unknowns), best); !moved.empty())
    runtime::add_warning(
        result.warnings,
        fmt::format("with half the `dt`, {} would change by more than the error", listed(model, moved)),
        "shorten `dt` with --set");
}

void warn_of_outliers(Result& result, const Data& data) {
  for (std::size_t i = 0; i < data.columns.size(); ++i) {
    const Measured& column = data.columns[i];
    std::vector<std::pair<double, double>> sizes;
    for (std::size_t row = 0; row < data.times.size(); ++row) {
      const double size = std::abs(result.curves[i].residuals[row]) / (column.errors.empty() ? 1 : column.errors[row]);
      if (!std::isnan(size)) sizes.emplace_back(size, data.times[row]);
    }
    std::ranges::sort(sizes);
    if (sizes.size() < least_for_outliers || sizes.back().first <= outlying_factor * sizes.end()[-2].first) continue;
    runtime::add_warning(
        result.warnings,
        fmt::format("`{}` at {} is far from the fit, and pulls it", column.of.name,
                    units::format_value(sizes.back().second, data.time_unit)),
        "check that row. If it is at the start, the program may set that value only in `main`: set it in `measure`");
  }
}

void add_warnings(Result& result, runtime::Simulation& simulation, const Data& data, const Minimum& best) {
  const auto freedom = static_cast<double>(result.degrees_of_freedom);
  if (best.misses) {
    runtime::add_warning(
        result.warnings,
        "the curve misses the data by more than its scatter, so the values and their errors mean little",
        "look with --plot: the model may lack something, or the fit may need a better start from --set");
  } else if (result.errors_given && freedom > 0 &&
             result.chi_square > freedom + most_deviations * std::sqrt(2 * freedom)) {
    runtime::add_warning(result.warnings,
                         "χ² is far more than the degrees of freedom, so the settings' errors are too small",
                         "the data's errors may be larger than it says, or the model may lack something");
  }
  if (result.errors_given && freedom >= least_for_outliers &&
      result.chi_square < freedom / outlying_factor / outlying_factor)
    runtime::add_warning(result.warnings,
                         "χ² is far less than the degrees of freedom, so the settings' errors are too large",
                         "check the unit of the data's errors");
  warn_of_outliers(result, data);
  for (const Fitted& one : result.fitted) {
    if (one.at_bound)
      runtime::add_warning(
          result.warnings,
          fmt::format("`{}` is at the end of its slider, and the data would take it further", one.number.name),
          "widen the slider");
  }
  const std::vector<double> held = simulation.engine().variables();
  for (const ir::Decision& decision : simulation.program().derivatives.decisions) {
    const auto is_reached = [&](const Measured& column) {
      return std::ranges::count(decision.results, column.of.variable) > 0;
    };
    if (!decision.has_switched(held) || std::ranges::none_of(data.columns, is_reached)) continue;
    runtime::add_warning(
        result.warnings,
        "the settings decide when or where this switches. If that makes a jump, the fit and its errors leave it out",
        "make the change gradual, or find its moment with `lusine.integrator.crossing`", decision.place);
  }
}

void add_curves(Result& result, Model& model, const Data& data, const Point& point) {
  for (int i = 0; i < drawn_times; ++i)
    result.times.push_back(std::lerp(data.times.front(), data.times.back(), i / (drawn_times - 1.0)));
  const std::vector<double> drawn = model.curves(point.unknowns, result.times);
  const std::vector<double> at_data = model.curves(point.unknowns, data.times);
  const std::size_t width = data.columns.size();
  result.curves.resize(width);
  for (std::size_t i = 0; i < drawn.size(); ++i) result.curves[i % width].values.push_back(drawn[i]);
  for (std::size_t i = 0; i < at_data.size(); ++i)
    result.curves[i % width].residuals.push_back(data.columns[i % width].values[i / width] - at_data[i]);
}

}  // namespace

Result fit(runtime::Simulation& simulation, const Data& data, const Progress& progress) {
  const auto unknowns = std::ssize(simulation.program().derivatives.directions);
  const auto count = static_cast<std::int64_t>(data.count(data.times.size()));
  Result result{.degrees_of_freedom = count - unknowns, .errors_given = !data.columns[0].errors.empty()};
  if (result.degrees_of_freedom < (result.errors_given ? 0 : 1)) {
    throw Refusal(
        fmt::format("to fit {} number{} and find the errors takes at least {} measurements, but the data has {}",
                    unknowns, unknowns == 1 ? "" : "s", unknowns + (result.errors_given ? 0 : 1), count));
  }
  double least = unknown;
  Model model(simulation, data, [&](double cost) {
    least = std::fmin(least, cost);
    ++result.runs;
    if (progress) progress(result.runs, least);
  });
  const Minimum best = search(model, data);
  result.chi_square = best.point.cost();
  result.by_differences = model.by_differences();
  add_values(result, simulation.program(), model, best);
  add_failures(result, model, best);
  judge_steps(result, model, best);
  add_curves(result, model, data, best.point);
  add_warnings(result, simulation, data, best);
  return result;
}

}  // namespace lusine::fit
