// The least sum of squares within bounds, by Eigen's Levenberg-Marquardt (Moré 1978), and what it says of its unknowns.
#pragma once

#include <Eigen/Core>
#include <functional>
#include <optional>
#include <vector>

namespace lusine::fit {

struct Point {
  Eigen::VectorXd unknowns;
  Eigen::VectorXd residuals;
  Eigen::MatrixXd jacobian;  // Empty until it is wanted.

  double cost() const { return residuals.squaredNorm(); }
};

struct Problem {
  Eigen::VectorXd low;
  Eigen::VectorXd high;
  // None where the model fails, which only makes the solver try a shorter step.
  std::function<std::optional<Point>(const Eigen::VectorXd& unknowns, bool with_jacobian)> evaluate;
  double noise = 0;  // The share of a residual's terms that rounding may change.
};

struct Effort {
  int evaluations = 0;
  double boldness = 0;  // The first step is at most this many times the unknowns.
};

// From a point with its Jacobian, to another.
Point minimise(const Problem& problem, Point start, const Effort& effort);

struct Assessment {
  std::vector<bool> at_bound;  // And it would go further.
  // Sets of unknowns that can change together and leave the residuals as they are. One alone has no effect.
  std::vector<std::vector<int>> confounded;
  Eigen::MatrixXd covariance;  // For residuals of unit variance, unless some are confounded.
  Eigen::VectorXd step;        // Gauss and Newton's, from here,
  double gain = 0;             // and what it would take from the cost.
};

// `resolution` is the least share of the Jacobian that is not its own error.
Assessment assess(const Problem& problem, const Point& point, double resolution);

}  // namespace lusine::fit
