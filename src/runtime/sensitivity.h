// The derivatives of a finished run's results by the settings that it was compiled to vary. Every value here is in SI.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "runtime/simulation.h"
#include "syntax/source.h"

namespace lusine::runtime {

// The standard uncertainty of each of a setting's components, by its whole name.
using Uncertainties = std::map<std::string, std::vector<double>>;

class Sensitivity {
 public:
  // Some derivatives need further runs, which it makes with these options.
  Sensitivity(Simulation& simulation, const Options& options, Uncertainties given = {});

  // In the order in which they were asked for.
  const std::vector<const ir::Quantity*>& settings() const { return settings_; }
  // For each of the result's components, by each of the setting's. It is NaN where there is no derivative, and then a
  // warning says why.
  std::vector<double> of(const ir::Quantity& result, const ir::Quantity& setting) const;

  bool has_uncertainties() const { return !given_.empty(); }
  // That of each of the result's components, to first order, if the settings err independently.
  std::vector<double> uncertainty_of(const ir::Quantity& result) const;

  // They are central differences, since the setting reaches rigid bodies.
  bool by_differences(const ir::Quantity& setting) const;
  // The settings move the moment at which the run stopped, and the derivatives allow for that.
  bool end_moves() const { return end_moves_; }
  const std::vector<syntax::Diagnostic>& warnings() const { return warnings_; }

 private:
  class Finder;

  const ir::Program* program_;
  Uncertainties given_;
  std::vector<const ir::Quantity*> settings_;
  std::vector<std::vector<double>> slopes_;  // Of held values, by direction and then by variable.
  bool end_moves_ = false;
  std::vector<syntax::Diagnostic> warnings_;
};

}  // namespace lusine::runtime
