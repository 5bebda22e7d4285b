// The program that a page is about, and how it is built for one.
#pragma once

#include <memory>
#include <string>

#include "check/check.h"
#include "ir/program.h"
#include "runtime/simulation.h"

namespace lusine::web {

struct Subject {
  check::Source source;
  runtime::Options options;  // The back end is not used: what the browser does not run, the CPU does.
  bool watched = true;       // `lusine.on_page`. A proof's trial is built without it, as `verify` ran it.
  double speed = 1;          // At which the page begins to play.
};

struct Build {
  std::shared_ptr<const ir::Program> program;
  std::string plan;    // For WebGPU, as JSON. Empty if only the native process can run the program,
  std::string native;  // and then a sentence that says why.
};

// In single precision, which WebGPU needs, unless the program or the options ask for more. Throws as driver::compile
// does.
Build build(const Subject& subject);

// As `run` builds it, in its precision and to end where that does. It has no plan. Throws as `build` does.
Build build_as_run(Subject subject);

// Runs the build on the CPU.
std::unique_ptr<runtime::Simulation> simulate(const Subject& subject, const Build& built);

}  // namespace lusine::web
