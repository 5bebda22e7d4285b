// Modules written in C++, which programs reach through ir::Native.
#pragma once

#include <memory>

#include "base/files.h"
#include "ir/program.h"
#include "ir/state.h"

namespace lusine::io {
class Checkpoint;
class CheckpointWriter;
}  // namespace lusine::io

namespace lusine::native {

// What a module is made with.
struct Host {
  const ir::Program* program = nullptr;  // It outlives the module.
  int threads = 1;
  std::shared_ptr<const base::Files> files;
};

// Each simulation has its own instance, made at the first call and dropped by a restart.
class Module {
 public:
  virtual ~Module() = default;

  // Serves every Native whose name is the module's, a dot and a word. A Refusal or a Failure that it throws is reported
  // at the call's place.
  virtual void call(const ir::Native& native, ir::State& state) = 0;

  // A stage has ended, so anyone may now read what the module has put off writing. It does not throw.
  virtual void publish() {}

  // All that it keeps between calls, under names that start with the module's and a slash. `restore` is given a new
  // instance. Unless they are overridden, both throw Refusal.
  virtual void save(io::CheckpointWriter& checkpoint) const;
  virtual void restore(const io::Checkpoint& checkpoint);
};

}  // namespace lusine::native
