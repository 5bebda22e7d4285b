// The normal modes of a chain of masses and linear springs. Everything is in SI.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace lusine::chain {

enum class Ends : std::uint8_t { fixed, free, fixed_free, periodic };

inline constexpr std::array<std::string_view, 4> ends_names = {"fixed", "free", "fixed-free", "periodic"};

std::size_t spring_count(std::size_t masses, Ends ends);

// Every value is above zero.
struct Chain {
  std::size_t count = 0;
  Ends ends = Ends::fixed;
  std::vector<double> masses;   // One for all, or one each.
  std::vector<double> springs;  // Stiffnesses, likewise, from the left. A ring's last spring closes it.

  double mass(std::size_t site) const { return masses[masses.size() == 1 ? 0 : site]; }
  double spring(std::size_t index) const { return springs[springs.size() == 1 ? 0 : index]; }
  bool uniform() const { return masses.size() == 1 && springs.size() == 1; }
};

// The most masses for which an eigenproblem is solved or a square matrix is made.
inline constexpr std::size_t matrix_limit = 1000;

using Matrix = std::vector<std::vector<double>>;

// In time and memory proportional to the length.
double highest_frequency(const Chain& chain);

// Whether the next two may be called: a uniform chain has its modes in closed form.
bool has_modes(const Chain& chain);

// Angular, in ascending order.
std::vector<double> frequencies(const Chain& chain);

// Modes [first, first + number), a row each. A shape's largest part is 1 in size, and its first that moves is positive.
Matrix mode_shapes(const Chain& chain, std::size_t first, std::size_t number);

// K in M x'' = -K x.
Matrix stiffness_matrix(const Chain& chain);

// How far each spring is stretched, from the left.
std::vector<double> stretches(const Chain& chain, const std::vector<double>& displacements);

}  // namespace lusine::chain
