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
  explicit Run(std::string_view packed)
      : program(ir::unpack(packed)), state(program), module(rigid_glue::make_module({&program})) {}

  ir::Program program;
  State state;
  std::unique_ptr<native::Module> module;
};

std::string text;  // The packed program, and later the message of a call that ended badly.
std::unique_ptr<Run> run;

}  // namespace

extern "C" {

// Keeps the heap out of the program's state, which ends at `end`. Gives room for the packed program, or null.
EMSCRIPTEN_KEEPALIVE char* prepare(std::intptr_t end, std::size_t packed_bytes) {
  if (reinterpret_cast<std::intptr_t>(sbrk(end - reinterpret_cast<std::intptr_t>(sbrk(0)))) == -1) return nullptr;
  text.resize(packed_bytes);
  return text.data();
}

EMSCRIPTEN_KEEPALIVE void load() { run = std::make_unique<Run>(text); }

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
