#include "draw/curve.h"

#include <algorithm>
#include <array>
#include <bit>
#include <complex>
#include <numbers>
#include <numeric>

#include "draw/geometry.h"

namespace lusine::draw {
namespace {

// Cooley and Tukey's, in place, for a size that is a power of two.
void fourier_transform(std::vector<std::complex<double>>& values) {
  const std::size_t size = values.size();
  for (std::size_t i = 1, reversed = 0; i < size; ++i) {
    std::size_t bit = size / 2;
    for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
    reversed ^= bit;
    if (i < reversed) std::swap(values[i], values[reversed]);
  }
  for (std::size_t half = 1; half < size; half *= 2) {
    for (std::size_t k = 0; k < half; ++k) {
      const auto twiddle = std::polar(1.0, -std::numbers::pi * static_cast<double>(k) / static_cast<double>(half));
      for (std::size_t i = k; i < size; i += 2 * half) {
        const std::complex<double> odd = twiddle * values[i + half];
        values[i + half] = values[i] - odd;
        values[i] += odd;
      }
    }
  }
}

double placed(double value, bool log) { return log ? std::log(value) : value; }

}  // namespace

void thin(Curve& curve, double width, bool log_x) {
  if (!(width > 0)) return;
  std::vector<double>& x = curve.x;
  std::vector<double>& y = curve.y;
  std::size_t kept = 0;
  for (std::size_t first = 0, end = 0; first < x.size(); first = end) {
    const double column = std::floor(placed(x[first], log_x) / width);
    const bool finite = std::isfinite(y[first]);
    std::size_t lowest = first;
    std::size_t highest = first;
    for (end = first + 1; end < x.size(); ++end) {
      if (std::floor(placed(x[end], log_x) / width) != column || std::isfinite(y[end]) != finite) break;
      if (y[end] < y[lowest]) lowest = end;
      if (y[end] > y[highest]) highest = end;
    }
    const std::array picks{first, std::min(lowest, highest), std::max(lowest, highest), end - 1};
    for (std::size_t i = 0; i < picks.size(); ++i) {
      if (i > 0 && picks[i] == picks[i - 1]) continue;
      x[kept] = x[picks[i]];
      y[kept++] = y[picks[i]];
    }
  }
  x.resize(kept);
  y.resize(kept);
}

void thin_to_fit(Curve& curve, bool log_x) {
  constexpr double columns = 4096;
  Range range;
  for (const double value : curve.x) range.include(placed(value, log_x));
  thin(curve, range.span() / columns, log_x);
}

void append(Curve& curve, double x, double y, bool log_x) {
  constexpr std::size_t most_points = 1 << 17;
  if (curve.x.size() >= most_points) {
    thin_to_fit(curve, log_x);
    const std::ptrdiff_t excess = std::ssize(curve.x) - static_cast<std::ptrdiff_t>(most_points / 2);
    if (excess > 0) {
      curve.x.erase(curve.x.begin(), curve.x.begin() + excess);
      curve.y.erase(curve.y.begin(), curve.y.begin() + excess);
    }
  }
  curve.x.push_back(x);
  curve.y.push_back(y);
}

Curve spectrum(std::span<const double> samples, double interval) {
  if (samples.size() < 2) return {};
  const auto count = static_cast<double>(samples.size());
  const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  // Padding to four times the length puts a frequency within 1% of the top of every peak.
  std::vector<std::complex<double>> values(4 * std::bit_ceil(samples.size()));
  for (std::size_t i = 0; i < samples.size(); ++i) {
    values[i] = (samples[i] - mean) * (1 - std::cos(2 * std::numbers::pi * (static_cast<double>(i) + 0.5) / count));
  }
  fourier_transform(values);
  Curve curve;
  for (std::size_t k = 0; k <= values.size() / 2; ++k) {
    curve.x.push_back(static_cast<double>(k) / (static_cast<double>(values.size()) * interval));
    curve.y.push_back(2 * std::abs(values[k]) / count);
  }
  return curve;
}

}  // namespace lusine::draw
