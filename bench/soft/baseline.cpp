// The substeps of cloth.lus in plain C++, with the same constraints in the same order.
// Usage: soft_baseline SIZE STEPS true|false single|double. Prints the seconds and a digest.
#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <map>
#include <numbers>
#include <string>
#include <vector>

namespace {

constexpr double spacing = 0.01, density = 0.2, stiffness = 1000, bending = 1e-5, gravity = 9.80665;
constexpr int substeps = 20;
constexpr double substep = 1.0 / 120 / substeps;

template <typename Real>
struct Vector {
  Real x = 0, y = 0, z = 0;
  friend Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend Vector operator*(Real k, Vector a) { return {k * a.x, k * a.y, k * a.z}; }
  friend Real dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend Vector cross(Vector a, Vector b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
};

template <typename Real>
class Cloth {
 public:
  Cloth(int size, bool bends) : size_(size), particles_(static_cast<std::size_t>(size) * size) {
    residues_.resize(particles_.size());
    const std::vector<std::array<int, 3>> triangles = triangulate();
    std::vector<double> masses(particles_.size());
    for (const auto& triangle : triangles) {
      for (const int corner : triangle) masses[corner] += density * spacing * spacing / 6;
    }
    for (int i = 0; i < size * size; ++i) {
      const int row = i / size;
      particles_[i].position = {Real(i % size * spacing), 0, Real(row * spacing)};
      particles_[i].mobility = row == 0 ? 0 : 1 / masses[i];
    }
    join(triangles, bends);
    colour(links_);
    colour(hinges_);
  }

  void advance() {
    for (Particle& p : particles_) p.velocity.y -= p.mobility > 0 ? Real(substep * gravity) : 0;
    for (const Constraint<4>& hinge : hinges_) fold(hinge);
    for (const Constraint<2>& link : links_) stretch(link);
    for (std::size_t i = 0; i < particles_.size(); ++i) {
      Particle& p = particles_[i];
      const Point change = Real(substep) * p.velocity + residues_[i];
      const Point moved = p.position + change;
      residues_[i] = change - (moved - p.position);
      p.position = moved;
    }
  }

  double digest() const {
    double total = 0;
    for (int i = size_; i < 2 * size_; ++i) total += particles_[i].position.y;
    return total;
  }

 private:
  using Point = Vector<Real>;
  struct Particle {
    Point position, velocity;
    Real mobility = 0, crowd = 0;
  };
  template <std::size_t corners>
  struct Constraint {
    std::array<int, corners> ends;
    Real compliance, rest;
  };

  static Real inverse(Real x) { return x > 0 ? 1 / x : 0; }

  std::vector<std::array<int, 3>> triangulate() const {
    std::vector<std::array<int, 3>> triangles;
    for (int walk = 0; walk < 2; ++walk) {
      for (int y = 0; y + 1 < size_; ++y) {
        for (int x = 0; x + 1 < size_; ++x) {
          const std::array steps{1 - 2 * (x % 2), (1 - 2 * (y % 2)) * size_};
          const int first = x + x % 2 + (y + y % 2) * size_;
          triangles.push_back({first, first + steps[walk], first + steps[0] + steps[1]});
          if ((x + y + walk) % 2 == 1) std::swap(triangles.back()[0], triangles.back()[1]);
        }
      }
    }
    return triangles;
  }

  void join(const std::vector<std::array<int, 3>>& triangles, bool bends) {
    std::map<std::pair<int, int>, std::pair<std::size_t, int>> met;  // An edge's link, and its first tip.
    for (int k = 0; k < 3; ++k) {
      for (const auto& triangle : triangles) {
        const int a = triangle[(k + 1) % 3], b = triangle[(k + 2) % 3];
        const Point edge = particles_[b].position - particles_[a].position;
        const double beside = spacing * spacing / 2 / dot(edge, edge);
        const auto [entry, fresh] = met.try_emplace(std::minmax(a, b), links_.size(), triangle[k]);
        if (fresh) {
          links_.push_back({{a, b}, Real(1 / (stiffness * beside)), std::sqrt(dot(edge, edge))});
          continue;
        }
        links_[entry->second.first].compliance /= 2;
        if (bends) hinges_.push_back({{a, b, triangle[k], entry->second.second}, Real(2 * beside / bending), 0});
      }
    }
  }

  template <std::size_t corners>
  void colour(std::vector<Constraint<corners>>& constraints) {
    std::vector<unsigned> met(particles_.size());
    std::array<std::vector<Constraint<corners>>, 32> colours;
    for (const Constraint<corners>& constraint : constraints) {
      unsigned taken = 0;
      for (const int end : constraint.ends) taken |= met[end];
      colours.at(std::countr_one(taken)).push_back(constraint);
      for (const int end : constraint.ends) {
        met[end] |= 1U << std::countr_one(taken);
        particles_[end].crowd += 1;
      }
    }
    constraints.clear();
    for (const auto& alike : colours) constraints.insert(constraints.end(), alike.begin(), alike.end());
  }

  template <std::size_t corners>
  void project(const Constraint<corners>& constraint, Real error, const std::array<Point, corners>& gradient) {
    Real own = 0, crowded = 0, rate = 0;
    for (std::size_t k = 0; k < corners; ++k) {
      const Particle& p = particles_[constraint.ends[k]];
      own += p.mobility * dot(gradient[k], gradient[k]);
      crowded += p.crowd * p.mobility * dot(gradient[k], gradient[k]);
      rate += dot(gradient[k], p.velocity);
    }
    const Real give = constraint.compliance * Real(1 / (substep * substep));
    const Real theta = crowded > 2 * give ? 1 - 2 * give / crowded : 0;
    const Real impulse = (error * Real(1 / substep) + theta * rate) * inverse(give + theta * own);
    for (std::size_t k = 0; k < corners; ++k) {
      Particle& p = particles_[constraint.ends[k]];
      p.velocity = p.velocity - p.mobility * impulse * gradient[k];
    }
  }

  void stretch(const Constraint<2>& link) {
    const Point edge = particles_[link.ends[1]].position - particles_[link.ends[0]].position;
    const Real size = std::sqrt(dot(edge, edge));
    const Point along = inverse(size) * edge;
    project(link, size - link.rest, {Point() - along, along});
  }

  void fold(const Constraint<4>& hinge) {
    const auto to = [&](int k) { return particles_[hinge.ends[k]].position - particles_[hinge.ends[0]].position; };
    const Point edge = to(1), left = to(2), right = to(3);
    const Real size = std::sqrt(dot(edge, edge));
    const Point left_normal = cross(edge, left), right_normal = cross(right, edge);
    const Point on_left = -size * inverse(dot(left_normal, left_normal)) * left_normal;
    const Point on_right = -size * inverse(dot(right_normal, right_normal)) * right_normal;
    const Point on_head = -inverse(dot(edge, edge)) * (dot(left, edge) * on_left + dot(right, edge) * on_right);
    const Real error = std::atan2(-size * dot(left_normal, right), dot(left_normal, right_normal)) - hinge.rest;
    constexpr Real turn = 2 * std::numbers::pi;
    project(hinge, error - turn * std::nearbyint(error * (1 / turn)),
            {Point() - on_head - on_left - on_right, on_head, on_left, on_right});
  }

  int size_;
  std::vector<Particle> particles_;
  std::vector<Point> residues_;
  std::vector<Constraint<2>> links_;
  std::vector<Constraint<4>> hinges_;
};

template <typename Real>
void time_cloth(int size, int steps, bool bends) {
  Cloth<Real> cloth(size, bends);
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < steps * substeps; ++i) cloth.advance();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::printf("%.9g %.17g\n", taken.count(), cloth.digest());
}

}  // namespace

int main(int count, char** words) {
  const std::vector<std::string> arguments(words, words + count);
  if (count != 5) return 2;
  const auto run = arguments[4] == "single" ? time_cloth<float> : time_cloth<double>;
  run(std::stoi(arguments[1]), std::stoi(arguments[2]), arguments[3] == "true");
}
