// Curves of any length, and their spectra.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace lusine::draw {

enum class CurveStyle : std::uint8_t { line, points, bars };

// In SI. A line is broken wherever a value is not finite.
struct Curve {
  std::string label;
  std::vector<double> x;
  std::vector<double> y;
  CurveStyle style = CurveStyle::line;
  bool marked = false;  // A line has a dot at each point too.
};

// Of each run of points that share a column `width` wide, keeps the first, lowest, highest and last. A line through
// them covers the same pixels (M4: Jugel, Jerzak, Hackenbroich and Markl 2014).
// With `log_x`, the columns are of the logarithm.
void thin(Curve& curve, double width, bool log_x = false);

// Likewise, with columns several times narrower than the pixels of any plot.
void thin_to_fit(Curve& curve, bool log_x = false);

// Thins a line that has grown long, so that it needs bounded memory. If it has crossed itself too often for that to
// help, as an orbit does, its oldest points go.
void append(Curve& curve, double x, double y, bool log_x = false);

// The amplitude of each frequency in samples taken `interval` apart, less their mean, through a Hann window.
Curve spectrum(std::span<const double> samples, double interval);

}  // namespace lusine::draw
