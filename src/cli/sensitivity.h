// What `run` does for --sensitivity, and for a setting that is given with an uncertainty.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/sensitivity.h"

namespace lusine::cli {

// The names in lists such as "length, damping". Throws Refusal, naming the option, if one is empty.
std::vector<std::string> split_names(const std::string& option, const std::vector<std::string>& lists);

class Varying {
 public:
  // Takes the uncertainties out of the overrides, and lists all that is to be varied. Throws Refusal.
  Varying(const std::vector<std::string>& sensitivities, check::Options& options);

  // Throws Refusal for one that does not fit its setting.
  runtime::Uncertainties uncertainties(const ir::Program& program) const;
  // Whether derivatives were asked for, and not only uncertainties.
  bool wants_derivatives() const { return wants_derivatives_; }

 private:
  std::vector<check::Override> errors_;
  bool wants_derivatives_;
};

// A table for each setting, of the results that depend on it.
std::string describe(const ir::Program& program, const runtime::Sensitivity& sensitivity);

// What a reader should know of how the derivatives were found.
std::string remarks_on(const runtime::Sensitivity& sensitivity);

}  // namespace lusine::cli
