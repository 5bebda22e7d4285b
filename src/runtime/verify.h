// Proofs: programs whose `trial` widgets list the settings at which their checks must hold.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "runtime/simulation.h"
#include "runtime/widgets.h"

namespace lusine::runtime {

struct Trial {
  std::string set;  // As the proof wrote it. Empty for the proof's own settings.
  std::vector<Check> checks;
  std::string failure;  // Why the run did not finish, if it did not.
  std::int64_t steps = 0;
  double seconds = 0;

  // A trial that checks nothing proves nothing.
  bool pass() const { return failure.empty() && !checks.empty() && all_pass(checks); }
};

struct Proof {
  std::string name;  // "bond_force"
  check::Source source;
  std::vector<Trial> trials;

  bool pass() const;
};

// Each name is a built-in proof's, or a path. No names means every built-in proof. Throws Refusal.
std::vector<check::Source> find_proofs(const std::vector<std::string>& names);

struct VerifyOptions {
  Options simulation;
  bool quick = false;
  std::function<void(const Proof& so_far)> after_trial;
};

// Runs the trials, or the proof as it stands if it lists none. Throws Refusal if the proof does not compile.
Proof verify(const check::Source& source, const VerifyOptions& options);

}  // namespace lusine::runtime
