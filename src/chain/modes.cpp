// The squared frequencies are the eigenvalues of A = M^(-1/2) K M^(-1/2), which is tridiagonal but for a ring's
// corners.
#include "chain/modes.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "base/errors.h"

namespace lusine::chain {
namespace {

using Solver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;

bool has_left_wall(Ends ends) { return ends == Ends::fixed || ends == Ends::fixed_free; }

// Calls `visit(stiffness, left, right)` with the masses that each spring joins. A wall is nothing.
template <typename Visit>
void for_each_spring(const Chain& chain, const Visit& visit) {
  using Site = std::optional<std::size_t>;
  for (std::size_t spring = 0; spring < spring_count(chain.count, chain.ends); ++spring) {
    if (has_left_wall(chain.ends)) {
      visit(chain.spring(spring), spring > 0 ? Site(spring - 1) : Site(), spring < chain.count ? Site(spring) : Site());
    } else {
      visit(chain.spring(spring), Site(spring), Site((spring + 1) % chain.count));
    }
  }
}

// A over `scale`, which is its largest entry, so that nothing depends on the chain's units.
struct Bands {
  Eigen::VectorXd diagonal;
  Eigen::VectorXd beside;
  double corner = 0;
  double scale = 1;
};

Bands bands_of(const Chain& chain) {
  const auto count = static_cast<Eigen::Index>(chain.count);
  Bands bands{Eigen::VectorXd::Zero(count), Eigen::VectorXd::Zero(count - 1)};
  for_each_spring(chain, [&](double stiffness, std::optional<std::size_t> left, std::optional<std::size_t> right) {
    if (left == right) return;
    if (left) bands.diagonal.data()[*left] += stiffness / chain.mass(*left);
    if (right) bands.diagonal.data()[*right] += stiffness / chain.mass(*right);
    if (!left || !right) return;
    double& entry = *left > *right + 1 ? bands.corner : bands.beside.data()[std::min(*left, *right)];
    entry -= stiffness / std::sqrt(chain.mass(*left)) / std::sqrt(chain.mass(*right));
  });
  if (const double largest = bands.diagonal.maxCoeff(); largest > 0) bands.scale = largest;
  bands.diagonal /= bands.scale;
  bands.beside /= bands.scale;
  bands.corner /= bands.scale;
  return bands;
}

// Whether bound I - A is positive definite, by its pivots. Eliminating a ring's corner fills only the last row.
bool bounds_eigenvalues(const Bands& bands, double bound) {
  const Eigen::Index last = bands.diagonal.size() - 1;
  double last_pivot = bound - bands.diagonal[last];
  double pivot = bound - bands.diagonal[0];
  double fill = -bands.corner;
  for (Eigen::Index row = 0; row < last; ++row) {
    if (pivot <= 0) return false;
    const double next = -bands.beside[row];
    if (row + 1 == last) fill += next;
    last_pivot -= fill * fill / pivot;
    // The fill may fade away, and denormal numbers are slow.
    fill = std::abs(fill) < 1e-100 ? 0 : -fill * next / pivot;
    pivot = bound - bands.diagonal[row + 1] - next * next / pivot;
  }
  return last_pivot > 0;
}

Solver solve(const Bands& bands, int options) {
  Solver solver;
  if (bands.corner == 0) {
    solver.computeFromTridiagonal(bands.diagonal, bands.beside, options);
  } else {
    Eigen::MatrixXd lower = bands.diagonal.asDiagonal();
    lower.diagonal(-1) = bands.beside;
    lower(lower.rows() - 1, 0) = bands.corner;
    solver.compute(lower, options);
  }
  if (solver.info() != Eigen::Success) throw Failure("the search for the chain's normal modes did not converge");
  return solver;
}

// The phase from one mass to the next in a uniform chain. Modes are counted from 0.
double wave_number(const Chain& chain, std::size_t mode) {
  const auto j = static_cast<double>(mode);
  const auto n = static_cast<double>(chain.count);
  switch (chain.ends) {
    case Ends::fixed: return std::numbers::pi * (j + 1) / (n + 1);
    case Ends::free: return std::numbers::pi * j / n;
    case Ends::fixed_free: return std::numbers::pi * (2 * j + 1) / (2 * n + 1);
    case Ends::periodic: break;
  }
  return 2 * std::numbers::pi * std::ceil(j / 2) / n;
}

double uniform_frequency(const Chain& chain, std::size_t mode) {
  return 2 * std::sqrt(chain.spring(0) / chain.mass(0)) * std::sin(wave_number(chain, mode) / 2);
}

double uniform_shape(const Chain& chain, std::size_t mode, std::size_t site) {
  const double q = wave_number(chain, mode);
  const auto i = static_cast<double>(site);
  if (has_left_wall(chain.ends)) return std::sin(q * (i + 1));
  if (chain.ends == Ends::free) return std::cos(q * (i + 0.5));
  return mode > 0 && mode % 2 == 0 ? std::sin(q * i) : std::cos(q * i);
}

void normalise(std::vector<double>& shape) {
  constexpr double noise = 1e-9;  // Below this share of the largest part, a sign may be rounding's.
  const double largest = std::abs(std::ranges::max(shape, {}, [](double part) { return std::abs(part); }));
  const double first = *std::ranges::find_if(shape, [&](double part) { return std::abs(part) > noise * largest; });
  for (double& part : shape) part /= std::copysign(largest, first);
}

}  // namespace

std::size_t spring_count(std::size_t masses, Ends ends) {
  return masses + (ends == Ends::fixed ? 1 : 0) - (ends == Ends::free ? 1 : 0);
}

double highest_frequency(const Chain& chain) {
  if (chain.uniform()) return uniform_frequency(chain, chain.count - 1);
  const Bands bands = bands_of(chain);
  // The largest eigenvalue is at least the largest entry, and by Gershgorin's theorem on K / M at most twice that.
  constexpr int halvings = 40;
  double low = bands.diagonal.maxCoeff();
  double high = 2 * low;
  for (int turn = 0; turn < halvings; ++turn) {
    const double middle = (low + high) / 2;
    (bounds_eigenvalues(bands, middle) ? high : low) = middle;
  }
  return std::sqrt(high * bands.scale);
}

bool has_modes(const Chain& chain) { return chain.uniform() || chain.count <= matrix_limit; }

std::vector<double> frequencies(const Chain& chain) {
  std::vector<double> found;
  if (chain.uniform()) {
    for (std::size_t mode = 0; mode < chain.count; ++mode) found.push_back(uniform_frequency(chain, mode));
    return found;
  }
  const Bands bands = bands_of(chain);
  const Solver solver = solve(bands, Eigen::EigenvaluesOnly);
  for (const double value : solver.eigenvalues()) found.push_back(std::sqrt(std::max(value, 0.0) * bands.scale));
  // With no wall the chain can slide. The square root would make much of that eigenvalue's rounding.
  if (!has_left_wall(chain.ends)) found[0] = 0;
  return found;
}

Matrix mode_shapes(const Chain& chain, std::size_t first, std::size_t number) {
  const Solver solver = chain.uniform() ? Solver() : solve(bands_of(chain), Eigen::ComputeEigenvectors);
  Matrix shapes;
  for (std::size_t mode = first; mode < first + number; ++mode) {
    std::vector<double>& shape = shapes.emplace_back(chain.count);
    for (std::size_t site = 0; site < chain.count; ++site) {
      shape[site] = chain.uniform()
                        ? uniform_shape(chain, mode, site)
                        : solver.eigenvectors().data()[mode * chain.count + site] / std::sqrt(chain.mass(site));
    }
    normalise(shape);
  }
  return shapes;
}

Matrix stiffness_matrix(const Chain& chain) {
  Matrix matrix(chain.count, std::vector<double>(chain.count));
  for_each_spring(chain, [&](double stiffness, std::optional<std::size_t> left, std::optional<std::size_t> right) {
    if (left) matrix[*left][*left] += stiffness;
    if (right) matrix[*right][*right] += stiffness;
    if (!left || !right) return;
    matrix[*left][*right] -= stiffness;
    matrix[*right][*left] -= stiffness;
  });
  return matrix;
}

std::vector<double> stretches(const Chain& chain, const std::vector<double>& displacements) {
  std::vector<double> found;
  for_each_spring(chain, [&](double, std::optional<std::size_t> left, std::optional<std::size_t> right) {
    found.push_back((right ? displacements[*right] : 0) - (left ? displacements[*left] : 0));
  });
  return found;
}

}  // namespace lusine::chain
