#include "fit/least_squares.h"

#include <Eigen/SVD>
#include <unsupported/Eigen/LevenbergMarquardt>

namespace lusine::fit {
namespace {

// Each residual of a model that has failed. Its square fits a double.
constexpr double failed_residual = 1e150;
// An unknown takes part in a change that has no effect if it has this share of it.
constexpr double least_part = 1e-2;

// The unknowns that no bound holds back.
std::vector<int> free_at(const Problem& problem, const Point& point) {
  const Eigen::VectorXd slope = point.jacobian.transpose() * point.residuals;
  std::vector<int> free;
  for (int i = 0; i < slope.size(); ++i) {
    const double value = point.unknowns[i];
    if (!(value <= problem.low[i] && slope[i] > 0) && !(value >= problem.high[i] && slope[i] < 0)) free.push_back(i);
  }
  return free;
}

// The problem in its free unknowns. Beyond a bound it is as on it, and so one that gets there stays.
class Functor : public Eigen::DenseFunctor<double> {
 public:
  Functor(const Problem& problem, const Point& start, std::vector<int> free)
      : DenseFunctor(static_cast<int>(free.size()), static_cast<int>(start.residuals.size())),
        problem_(problem),
        free_(std::move(free)),
        best_(start) {}

  int operator()(const Eigen::VectorXd& unknowns, Eigen::VectorXd& residuals) {
    const Eigen::VectorXd all = bounded(unknowns);
    std::optional<Point> point = all == best_.unknowns ? best_ : problem_.evaluate(all, false);
    if (point && point->cost() < best_.cost() && point->jacobian.size() == 0) point = problem_.evaluate(all, true);
    residuals = point ? point->residuals : Eigen::VectorXd::Constant(values(), failed_residual);
    if (point && point->cost() < best_.cost()) best_ = std::move(*point);
    return 0;
  }

  int df(const Eigen::VectorXd& unknowns, Eigen::MatrixXd& jacobian) const {
    const Eigen::VectorXd all = bounded(unknowns);
    const std::optional<Point> point = all == best_.unknowns ? best_ : problem_.evaluate(all, true);
    if (!point) return -1;
    jacobian = point->jacobian(Eigen::placeholders::all, free_);
    for (int i = 0; i < inputs(); ++i) {
      if (all[free_[i]] != unknowns[i]) jacobian.col(i).setZero();
    }
    return 0;
  }

  const Point& best() const { return best_; }

 private:
  Eigen::VectorXd bounded(const Eigen::VectorXd& unknowns) const {
    Eigen::VectorXd all = best_.unknowns;
    all(free_) = unknowns;
    return all.cwiseMax(problem_.low).cwiseMin(problem_.high);
  }

  const Problem& problem_;
  std::vector<int> free_;
  Point best_;
};

// Of columns that have been scaled to a length of one, so that units do not matter.
struct Decomposition {
  explicit Decomposition(const Eigen::MatrixXd& jacobian)
      : scales(jacobian.colwise().stableNorm().unaryExpr([](double length) { return length > 0 ? 1 / length : 1; })),
        svd(jacobian * scales.asDiagonal()) {}

  Eigen::VectorXd scales;
  Eigen::JacobiSVD<Eigen::MatrixXd, Eigen::ComputeThinU | Eigen::ComputeThinV> svd;
};

}  // namespace

Point minimise(const Problem& problem, Point start, const Effort& effort) {
  // Each round holds those that the last has left pressing on a bound.
  for (int left = effort.evaluations; left > 0;) {
    const std::vector<int> free = free_at(problem, start);
    if (free.empty()) break;
    Functor functor(problem, start, free);
    Eigen::LevenbergMarquardt solver(functor);
    solver.setFtol(problem.noise);
    solver.setXtol(problem.noise);
    solver.setFactor(effort.boldness);
    solver.setMaxfev(left);
    Eigen::VectorXd unknowns = start.unknowns(free);
    solver.minimize(unknowns);
    left -= static_cast<int>(solver.nfev());
    const bool has_gained = functor.best().cost() < start.cost();
    start = functor.best();
    if (!has_gained || (start.unknowns(free) == unknowns && free_at(problem, start) == free)) break;
  }
  return start;
}

Assessment assess(const Problem& problem, const Point& point, double resolution) {
  const Eigen::Index count = point.unknowns.size();
  const std::vector<int> free = free_at(problem, point);
  Assessment found{.at_bound = std::vector(count, true), .step = Eigen::VectorXd::Zero(count)};
  for (const int i : free) found.at_bound[i] = false;
  if (!free.empty()) {
    Decomposition part(point.jacobian(Eigen::placeholders::all, free));
    part.svd.setThreshold(resolution);
    found.step(free) = part.scales.asDiagonal() * part.svd.solve(-point.residuals);
    found.gain = (point.jacobian * found.step).squaredNorm();
  }

  const Decomposition whole(point.jacobian);
  const Eigen::VectorXd& sizes = whole.svd.singularValues();
  const Eigen::Index lost = (sizes.array() <= resolution * sizes[0]).count();
  const Eigen::MatrixXd null = whole.svd.matrixV().rightCols(lost);
  const Eigen::MatrixXd projection = null * null.transpose();
  std::vector<bool> listed(count);
  for (int i = 0; i < count; ++i) {
    if (listed[i] || projection(i, i) < least_part * least_part) continue;
    std::vector<int>& set = found.confounded.emplace_back();
    for (int j = i; j < count; ++j) {
      if (std::abs(projection(i, j)) < least_part * least_part) continue;
      set.push_back(j);
      listed[j] = true;
    }
  }
  const Eigen::Index kept = count - lost;
  const Eigen::MatrixXd root =
      whole.scales.asDiagonal() * whole.svd.matrixV().leftCols(kept) * sizes.head(kept).cwiseInverse().asDiagonal();
  found.covariance = root * root.transpose();
  return found;
}

}  // namespace lusine::fit
