// A program and data as a problem of least squares: the unknowns are the settings that it was compiled to vary.
#pragma once

#include "fit/least_squares.h"
#include "fit/trace.h"

namespace lusine::fit {

class Model {
 public:
  // Told the cost of each run, or NaN if it failed.
  using Observer = std::function<void(double cost)>;

  // Runs once. Throws Refusal or Failure if that does not cover the data.
  Model(runtime::Simulation& simulation, const Data& data, Observer observer);

  const std::vector<Number>& unknowns() const { return unknowns_; }
  const Point& start() const { return start_; }
  bool by_differences() const;

  // Of the first rows of the data. Its residuals go by row, and then by column.
  Problem problem(std::size_t rows);
  // The least share of the Jacobian that is not its own error.
  double resolution() const;

  // Of each column. A residual is in units of its error or, if there are none, of this.
  const std::vector<double>& scales() const { return scales_; }
  void set_scales(std::vector<double> scales) { scales_ = std::move(scales); }

  // The residuals with a rougher interpolation, and with half the setting `dt` if there is one that is not varied.
  std::optional<Point> roughly(const Eigen::VectorXd& unknowns);
  std::optional<Point> with_half_steps(const Eigen::VectorXd& unknowns);

  // Leaves the simulation with these settings. Gives the columns' values for each time.
  std::vector<double> curves(const Eigen::VectorXd& unknowns, std::span<const double> times);

 private:
  void set(const Eigen::VectorXd& unknowns);
  Point run(const Eigen::VectorXd& unknowns, std::size_t rows);
  std::optional<Point> attempt(const Eigen::VectorXd& unknowns, std::size_t rows);
  bool add_differences(Point& point, std::size_t rows);

  runtime::Simulation& simulation_;
  const Data& data_;
  Observer observer_;
  Tracer tracer_;
  std::vector<Number> unknowns_;
  Eigen::VectorXd low_;
  Eigen::VectorXd high_;
  std::vector<double> scales_;
  Point start_;
};

}  // namespace lusine::fit
