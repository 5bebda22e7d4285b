// What rigid bodies ask of the system, in a worker that has one thread, one size of page and no environment.
#include "os/memory.h"
#include "threads/threads.h"

namespace lusine {

void os::ask_for_huge_pages(void* /*start*/, std::size_t /*bytes*/) {}

int threads::usual_count() { return 1; }

void threads::with_at_most(int /*count*/, const std::function<void()>& work) { work(); }

void threads::for_ranges(std::size_t count, std::size_t /*grain*/,
                         const std::function<void(std::size_t, std::size_t)>& work) {
  if (count > 0) work(0, count);
}

}  // namespace lusine

extern "C" char* getenv(const char* /*name*/) { return nullptr; }
