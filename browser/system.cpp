// What rigid bodies ask of the system, in a worker that has one thread, one size of page, no files and no
// environment.
#include "base/errors.h"
#include "native/meshes.h"
#include "os/memory.h"
#include "threads/threads.h"

namespace lusine {

void os::ask_for_huge_pages(void* /*start*/, std::size_t /*bytes*/) {}

io::Mesh native::find_mesh(const ir::Program& program, const base::Files& files, const ir::Native& caller, int text) {
  try {
    return unpack_mesh(files.read(mesh_key(caller, text), SIZE_MAX));
  } catch (const Refusal&) {
    throw Refusal("`" + program.texts.at(text) + "` could not be read as a mesh when this page was made");
  }
}

int threads::usual_count() { return 1; }

void threads::with_at_most(int /*count*/, const std::function<void()>& work) { work(); }

void threads::for_ranges(std::size_t count, std::size_t /*grain*/,
                         const std::function<void(std::size_t, std::size_t)>& work) {
  if (count > 0) work(0, count);
}

}  // namespace lusine

extern "C" char* getenv(const char* /*name*/) { return nullptr; }
