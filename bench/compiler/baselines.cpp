// This folder's programs by hand, for one core: an array for each field, and loops that the compiler vectorises.
//
//   compiler_baselines PROGRAM SIZE STEPS single|double
//
// prints the seconds that the steps took, and the program's digest.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

template <typename Real>
double squares(const std::vector<Real>& values) {
  double total = 0;
  for (const Real value : values) total += static_cast<double>(value) * value;
  return total;
}

template <typename Real>
class Oscillator {
 public:
  explicit Oscillator(int /*size*/) {}

  void step() {
    velocity_ -= dt * (linear * x_ + cubic * x_ * x_ * x_);
    x_ += dt * velocity_;
  }

  double digest() const { return velocity_ * velocity_ / 2 + linear * x_ * x_ / 2 + cubic * x_ * x_ * x_ * x_ / 4; }

 private:
  static constexpr Real dt = 1e-4;
  static constexpr Real linear = 1.5;
  static constexpr Real cubic = 0.7;
  Real x_ = 1;
  Real velocity_ = 0;
};

// Each array has a wall at either end.
template <typename Real>
class Chain {
 public:
  explicit Chain(int size) : x_(size + 2), velocity_(size + 2), acceleration_(size + 2) {
    for (int i = 0; i < size; ++i) velocity_[i + 1] = Real(i % 11 - 5);
  }

  void step() {
    const std::size_t wall = x_.size() - 1;
    for (std::size_t i = 1; i < wall; ++i) {
      velocity_[i] += dt / 2 * acceleration_[i];
      x_[i] += dt * velocity_[i];
    }
    for (std::size_t i = 1; i < wall; ++i) {
      acceleration_[i] = stiffness * (x_[i - 1] + x_[i + 1] - 2 * x_[i]);
      velocity_[i] += dt / 2 * acceleration_[i];
    }
  }

  double digest() const { return squares(velocity_); }

 private:
  static constexpr Real dt = 0.01;
  static constexpr Real stiffness = 9;
  std::vector<Real> x_;
  std::vector<Real> velocity_;
  std::vector<Real> acceleration_;
};

template <typename Real>
class Pendulums {
 public:
  explicit Pendulums(int size) : angle_(size), rate_(size) {
    for (int i = 0; i < size; ++i) angle_[i] = Real(0.02) * Real(i % 100);
  }

  void step() {
    for (std::size_t i = 0; i < angle_.size(); ++i) {
      rate_[i] -= dt * stiffness * std::sin(angle_[i]);
      angle_[i] += dt * rate_[i];
    }
  }

  double digest() const { return squares(rate_); }

 private:
  static constexpr Real dt = 0.01;
  static constexpr Real stiffness = 9.8;
  std::vector<Real> angle_;
  std::vector<Real> rate_;
};

// A square or a cube with insulated sides.
template <typename Real, int Rank>
class Diffusion {
 public:
  explicit Diffusion(int side)
      : side_(side), depth_(Rank == 3 ? side : 1), heat_(std::size_t(side) * side * depth_), next_(heat_.size()) {
    for (int z = 0; z < depth_; ++z) {
      for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) heat_[line(y, z) + x] = Real((x / 12 + y / 10 + z / 6) % 3);
      }
    }
  }

  void step() {
    for (int z = 0; z < depth_; ++z) {
      for (int y = 0; y < side_; ++y) step_line(y, z, &next_[line(y, z)]);
    }
    heat_.swap(next_);
  }

  double digest() const { return squares(heat_); }

 private:
  std::size_t line(int y, int z) const {
    return (std::size_t(std::clamp(z, 0, depth_ - 1)) * side_ + std::clamp(y, 0, side_ - 1)) * side_;
  }

  void step_line(int y, int z, Real* __restrict result) const {
    const Real* middle = &heat_[line(y, z)];
    const std::array beside{&heat_[line(y - 1, z)], &heat_[line(y + 1, z)], &heat_[line(y, z - 1)],
                            &heat_[line(y, z + 1)]};
    const auto cell = [&](int x, Real along) {
      Real around = along + beside[0][x] + beside[1][x];
      if constexpr (Rank == 3) around += beside[2][x] + beside[3][x];
      return middle[x] + rate * (around - 2 * Rank * middle[x]);
    };
    const int last = side_ - 1;
    result[0] = cell(0, middle[0] + middle[1]);
    for (int x = 1; x < last; ++x) result[x] = cell(x, middle[x - 1] + middle[x + 1]);
    result[last] = cell(last, middle[last - 1] + middle[last]);
  }

  static constexpr Real rate = 0.12;
  int side_;
  int depth_;
  std::vector<Real> heat_;
  std::vector<Real> next_;
};

template <typename Real>
class Gravity {
 public:
  explicit Gravity(int size) : gm_(size) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      position_[axis].resize(size);
      velocity_[axis].resize(size);
    }
    for (int i = 0; i < size; ++i) {
      const Real radius = std::sqrt(Real(i + 1));
      position_[0][i] = radius * std::cos(Real(i));
      position_[1][i] = radius * std::sin(Real(i));
      position_[2][i] = Real(i % 5);
      gm_[i] = Real(1 + i % 4) / 100;
    }
  }

  void step() {
    for (std::size_t i = 0; i < gm_.size(); ++i) kick(i);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      for (std::size_t i = 0; i < gm_.size(); ++i) position_[axis][i] += dt * velocity_[axis][i];
    }
  }

  double digest() const { return squares(velocity_[0]) + squares(velocity_[1]) + squares(velocity_[2]); }

 private:
  void kick(std::size_t i) {
    std::array<Real, 3> pull{};
    for (std::size_t j = 0; j < gm_.size(); ++j) {
      std::array<Real, 3> offset{};
      Real square = softening * softening;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        offset[axis] = position_[axis][j] - position_[axis][i];
        square += offset[axis] * offset[axis];
      }
      const Real inverse = 1 / std::sqrt(square);
      for (std::size_t axis = 0; axis < 3; ++axis) pull[axis] += gm_[j] * inverse * inverse * inverse * offset[axis];
    }
    for (std::size_t axis = 0; axis < 3; ++axis) velocity_[axis][i] += dt * pull[axis];
  }

  static constexpr Real dt = 1e-5;
  static constexpr Real softening = 0.4;
  std::array<std::vector<Real>, 3> position_;
  std::array<std::vector<Real>, 3> velocity_;
  std::vector<Real> gm_;
};

template <typename Program>
void time_steps(int size, int steps) {
  Program program(size);
  const auto begin = std::chrono::steady_clock::now();
  for (int i = 0; i < steps; ++i) program.step();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - begin;
  std::printf("%.9g %.17g\n", elapsed.count(), program.digest());
}

template <typename Real>
void run(const std::string& name, int size, int steps) {
  if (name == "oscillator") return time_steps<Oscillator<Real>>(size, steps);
  if (name == "chain") return time_steps<Chain<Real>>(size, steps);
  if (name == "pendulums") return time_steps<Pendulums<Real>>(size, steps);
  if (name == "plate") return time_steps<Diffusion<Real, 2>>(size, steps);
  if (name == "block") return time_steps<Diffusion<Real, 3>>(size, steps);
  if (name == "gravity") return time_steps<Gravity<Real>>(size, steps);
  throw std::invalid_argument("there is no program " + name);
}

}  // namespace

int main(int count, char** given) {
  const std::vector<std::string> arguments(given + 1, given + count);
  if (arguments.size() != 4) {
    std::fputs("usage: compiler_baselines PROGRAM SIZE STEPS single|double\n", stderr);
    return 2;
  }
  (arguments[3] == "single" ? run<float> : run<double>)(arguments[0], std::stoi(arguments[1]), std::stoi(arguments[2]));
}
