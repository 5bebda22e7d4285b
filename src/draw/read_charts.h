// A running program's series, spectra and profiles, as charts.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "draw/chart.h"
#include "runtime/simulation.h"

namespace lusine::draw {

// Follows each series from the start of the run, however few samples its widget keeps. Make it before the first step.
class ChartReader {
 public:
  explicit ChartReader(runtime::Simulation& simulation);

  // Throws Refusal if a widget cannot be drawn.
  std::vector<Chart> charts() const;
  // Only those that show the present moment.
  std::vector<Chart> profiles() const;

 private:
  std::vector<Chart> read(const std::vector<std::string>& kinds) const;

  runtime::Simulation& simulation_;
  // A curve for each component of each series. The simulation's listener shares them.
  std::shared_ptr<std::map<const ir::Widget*, std::vector<Curve>>> series_;
};

}  // namespace lusine::draw
