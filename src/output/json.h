// What commands answer in JSON: each is one object. docs/commands.md gives the keys.
#pragma once

#include <span>
#include <string>

#include "fit/fit.h"
#include "runtime/run.h"
#include "runtime/sensitivity.h"
#include "runtime/simulation.h"
#include "runtime/verify.h"
#include "syntax/source.h"

namespace lusine::output {

std::string run_json(runtime::Simulation& simulation, const runtime::Run& run,
                     std::span<const check::Override> overrides = {},
                     const runtime::Sensitivity* sensitivity = nullptr);

std::string fit_json(runtime::Simulation& simulation, const fit::Result& result,
                     std::span<const check::Override> overrides, double seconds);

std::string proofs_json(std::span<const runtime::Proof> proofs);

// With no errors among them, it says that the program is sound.
std::string diagnostics_json(const syntax::Sources& sources, std::span<const syntax::Diagnostic> diagnostics);

}  // namespace lusine::output
