// From values to places along an axis, with round numbers to mark it.
#pragma once

#include <string>
#include <vector>

#include "draw/geometry.h"
#include "units/unit.h"

namespace lusine::draw {

struct Axis {
  std::string name;
  units::Unit unit;  // To show values in. They are given in SI.
  bool log = false;
  bool whole = false;  // It counts, so has no ticks between whole numbers.
};

struct Tick {
  double share = 0;   // Of the way along the axis.
  std::string label;  // Empty for a minor tick.
};

struct Ruler {
  std::vector<Tick> ticks;
  // The name and the unit, with any offset and power of ten that the labels leave out: "energy − 2 (10⁻⁶ J)".
  std::string title;
};

class Scale {
 public:
  // Widens the range by `margin` of its span at each end, and an empty or flat one enough to be drawn.
  Scale(Axis axis, const Range& range, double margin = 0);

  // 0 at the low end and 1 at the high. Not finite for a value that has no place on the scale.
  double share(double value) const;
  Ruler ruler(int most_labels) const;

 private:
  double transformed(double value) const;
  Ruler linear_ruler(const Range& shown, int most_labels) const;
  Ruler log_ruler(int most_labels) const;
  double share_of_shown(double number) const;

  Axis axis_;
  Range range_;  // In the axis's unit, or the logarithm of that.
};

// "kg*m/s2" as "kg·m/s²".
std::string typeset_unit(std::string_view name);

}  // namespace lusine::draw
