// What a page's worker calls. The program's own module keeps its state in this one's memory, where the glue reads it as
// it does natively.
#include <emscripten.h>
#include <unistd.h>

#include <memory>
#include <string>

#include "base/errors.h"
#include "ir/archive.h"
#include "rigid_glue/module.h"
#include "state.h"

namespace lusine::browser {
namespace {

enum class Ending : int { done, failed, refused };

struct Run {
  Run(std::string_view packed, std::shared_ptr<const base::Files> meshes)
      : program(ir::unpack(packed)),
        state(program),
        module(rigid_glue::make_module({.program = &program, .files = std::move(meshes)})) {}

  ir::Program program;
  State state;
  std::unique_ptr<native::Module> module;
};

std::string text;  // What the runner hands over, and later the message of a call that ended badly.
const auto meshes = std::make_shared<base::MemoryFiles>();
std::unique_ptr<Run> run;

}  // namespace

extern "C" {

// Keeps the heap out of the program's state, which ends at `end`. False if there is not the memory.
EMSCRIPTEN_KEEPALIVE bool prepare(std::intptr_t end) {
  return reinterpret_cast<std::intptr_t>(sbrk(end - reinterpret_cast<std::intptr_t>(sbrk(0)))) != -1;
}

// For what the next of the two functions below reads.
EMSCRIPTEN_KEEPALIVE char* room(std::size_t bytes) {
  text.resize(bytes);
  return text.data();
}

// Its key, a zero byte, and the packed mesh.
EMSCRIPTEN_KEEPALIVE void add_mesh() { meshes->add(text.c_str(), text.substr(text.find('\0') + 1)); }

// The packed program.
EMSCRIPTEN_KEEPALIVE void load() { run = std::make_unique<Run>(text, meshes); }

EMSCRIPTEN_KEEPALIVE Ending call(int native) {
  try {
    run->module->call(run->program.natives[native], run->state);
    return Ending::done;
  } catch (const Refusal& refusal) {
    text = refusal.what();
    return Ending::refused;
  } catch (const std::bad_alloc&) {
    text = "there is not enough memory";
  } catch (const Failure& failure) {
    text = failure.what();
  }
  return Ending::failed;
}

EMSCRIPTEN_KEEPALIVE void publish() { run->module->publish(); }

EMSCRIPTEN_KEEPALIVE const char* message() { return text.c_str(); }

}  // extern "C"

}  // namespace lusine::browser
