#include "fit/search.h"

#include <algorithm>
#include <cmath>

namespace lusine::fit {
namespace {

constexpr int evaluations_for_unknown = 400;
// A bold first step is quickest, but can leap to where a setting no longer matters.
constexpr std::array boldnesses{1.0, 0.05, 100.0};

// A search has converged if another step would gain less than this share of a residual's variance, which is a tenth of
// a standard error.
constexpr double least_gain = 1e-2;

// A curve misses the data if neighbouring residuals are so correlated, and are this share of the data's own swing.
constexpr double missing_correlation = 0.5;
constexpr double missing_share = 0.1;

// A search by stages begins with this many measurements for each unknown, and gives each stage so many runs.
constexpr std::size_t first_measurements = 4;
constexpr int evaluations_in_stage = 12;
// Meanwhile, to change an unknown by its own size costs this share of the cost at the stage's start.
constexpr double leash_share = 1e-2;

constexpr int most_weighings = 20;
constexpr double settled_weight_share = 1e-3;
// No column's scatter is taken to be less than this share of its range.
constexpr double least_scatter_share = 1e-6;
// That of a column with few measurements is taken to be this share.
constexpr double scant_scatter_share = 0.02;

// By column.
std::vector<std::vector<double>> residuals_of(const Point& point, const Data& data) {
  std::vector<std::vector<double>> all(data.columns.size());
  const double* next = point.residuals.data();
  for (std::size_t row = 0; row < data.times.size(); ++row) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (!std::isnan(data.columns[i].values[row])) all[i].push_back(*next++);
    }
  }
  return all;
}

bool misses(const std::vector<double>& residuals, const Measured& column, double scale) {
  std::vector<double> values;
  double weights = 0;
  for (std::size_t row = 0; row < column.values.size(); ++row) {
    if (std::isnan(column.values[row])) continue;
    values.push_back(column.values[row]);
    weights += std::pow(column.errors.empty() ? scale : column.errors[row], -2);
  }
  const auto count = std::ssize(values);
  const Eigen::Map<const Eigen::ArrayXd> data(values.data(), count);
  const Eigen::Map<const Eigen::VectorXd> left(residuals.data(), count);
  const double swing = weights * (data - data.mean()).square().mean();
  const double together = left.head(count - 1).dot(left.tail(count - 1));
  // By chance, the correlation of n residuals is about 1 / √n.
  const double telling = std::max(missing_correlation, 3 / std::sqrt(static_cast<double>(count)));
  return left.squaredNorm() > missing_share * missing_share * swing &&
         (together > telling * left.squaredNorm() || (count > 10 && swing > 0 && left.squaredNorm() > 0.9 * swing));
}

class Search {
 public:
  Search(Model& model, const Data& data) : model_(model), data_(data), whole_(model.problem(data.times.size())) {}

  Minimum run() {
    Minimum best = descend(model_.start(), boldnesses[0]);
    const auto consider = [&](const std::optional<Point>& start, double boldness) {
      if (!start) return;
      Minimum other = descend(*start, boldness);
      if (other.point.cost() < best.point.cost()) best = std::move(other);
    };
    if (!best.is_sound()) consider(by_stages(), boldnesses[0]);
    for (const double boldness : std::span(boldnesses).subspan(1)) {
      if (!best.is_sound()) consider(model_.start(), boldness);
    }
    return data_.columns.size() > 1 && data_.columns[0].errors.empty() ? weigh(std::move(best)) : best;
  }

 private:
  Minimum descend(const Point& start, double boldness) const {
    const auto unknowns = static_cast<int>(start.unknowns.size());
    Minimum found{minimise(whole_, start, {evaluations_for_unknown * (unknowns + 1), boldness})};
    const Point& point = found.point;
    found.assessment = assess(whole_, point, model_.resolution());
    const double scatter = point.cost() / std::max<double>(1, static_cast<double>(point.residuals.size() - unknowns));
    found.variance = data_.columns[0].errors.empty() ? scatter : 1;
    // Data without noise leaves only the errors of the run itself.
    const double effect = (point.jacobian * point.unknowns.asDiagonal()).squaredNorm();
    found.converged = found.assessment.gain <= least_gain * std::max(found.variance, scatter) ||
                      found.assessment.gain <= std::pow(model_.resolution(), 2) * effect;
    const std::vector<std::vector<double>> residuals = residuals_of(point, data_);
    for (std::size_t i = 0; i < residuals.size(); ++i)
      found.misses |= misses(residuals[i], data_.columns[i], model_.scales()[i]);
    return found;
  }

  // A swing that begins at the wrong frequency is soon out of step, and a search over all of it ends at a false
  // minimum. So this fits the beginning first, and then twice as much each time.
  std::optional<Point> by_stages() const {
    Eigen::VectorXd unknowns = model_.start().unknowns;
    const auto least = first_measurements * static_cast<std::size_t>(unknowns.size());
    for (std::size_t rows = 2; rows < data_.times.size(); rows *= 2) {
      if (data_.count(rows) < least) continue;
      Problem stage = model_.problem(rows);
      const std::optional<Point> first = stage.evaluate(unknowns, false);
      if (!first) return std::nullopt;
      // A few rows say little about some unknowns, which would wander off.
      const Eigen::VectorXd leashes = std::sqrt(leash_share * first->cost()) * unknowns.unaryExpr([](double value) {
        return value != 0 ? 1 / std::abs(value) : 0;
      });
      stage.evaluate = [&, plain = stage.evaluate](const Eigen::VectorXd& trial, bool with_jacobian) {
        std::optional<Point> point = plain(trial, with_jacobian);
        if (!point) return point;
        const Eigen::Index count = trial.size();
        point->residuals.conservativeResize(point->residuals.size() + count);
        point->residuals.tail(count) = leashes.cwiseProduct(trial - unknowns);
        if (point->jacobian.size() == 0) return point;
        point->jacobian.conservativeResize(point->residuals.size(), Eigen::NoChange);
        point->jacobian.bottomRows(count) = leashes.asDiagonal();
        return point;
      };
      if (const auto start = stage.evaluate(unknowns, true))
        unknowns = minimise(stage, *start, {evaluations_in_stage, boldnesses[0]}).unknowns;
    }
    return whole_.evaluate(unknowns, true);
  }

  // With no errors given, the likeliest settings are those for which each column is weighed by its own scatter.
  Minimum weigh(Minimum best) {
    const std::vector<double> ranges = model_.scales();
    const auto count = static_cast<double>(best.point.residuals.size());
    const double used = 1 - static_cast<double>(best.point.unknowns.size()) / count;
    for (int round = 0; round < most_weighings; ++round) {
      const std::vector<double> before = model_.scales();
      std::vector<double> scales;
      bool settled = true;
      for (const std::vector<double>& column : residuals_of(best.point, data_)) {
        const std::size_t i = scales.size();
        const double mean = Eigen::Map<const Eigen::ArrayXd>(column.data(), std::ssize(column)).square().mean();
        // The settings can meet a few measurements exactly, which says nothing of their scatter.
        const bool is_scant = std::ssize(column) <= 2 * best.point.unknowns.size();
        const double scatter = is_scant ? ranges[i] * scant_scatter_share : before[i] * std::sqrt(mean / used);
        scales.push_back(std::max(scatter, least_scatter_share * ranges[i]));
        settled = settled && std::abs(scales[i] / before[i] - 1) < settled_weight_share;
      }
      if (settled) break;
      model_.set_scales(scales);
      const std::optional<Point> start = whole_.evaluate(best.point.unknowns, true);
      if (!start) throw Failure("a run that had succeeded has failed");
      best = descend(*start, boldnesses[0]);
    }
    return best;
  }

  Model& model_;
  const Data& data_;
  Problem whole_;
};

}  // namespace

Minimum search(Model& model, const Data& data) { return Search(model, data).run(); }

}  // namespace lusine::fit
