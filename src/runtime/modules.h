// Modules written in C++, which programs reach through ir::Native.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "ir/engine.h"
#include "ir/program.h"

namespace lusine::runtime {

// Each simulation has its own instance, made at the first call and dropped by a restart.
class Module {
 public:
  virtual ~Module() = default;

  // Serves every Native whose name is the module's, a dot and a word. A Refusal or a Failure that it throws is reported
  // at the call's place.
  virtual void call(const ir::Native& native, ir::Engine& engine) = 0;
};

// The program outlives the module. `threads` is at least 1.
using MakeModule = std::function<std::unique_ptr<Module>(const ir::Program& program, int threads)>;
using Modules = std::map<std::string, MakeModule, std::less<>>;

Modules built_in_modules();

}  // namespace lusine::runtime
