// The commands are in src/cli. An installed Lusine keeps them in its shared library, beside the API.
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

extern "C" int lusine_main(int argument_count, char** arguments);

namespace {

// A fifth of a large program's start would go on touching the heap's pages one by one. This is for a process of our own
// to choose, so the library does not. Padding turns off glibc's moving thresholds, which are set where they would end.
void use_huge_pages_for_heap() {
#if defined(M_TOP_PAD) && defined(MADV_HUGEPAGE)
  constexpr int padding = 32 << 20;
  // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread so far.
  mallopt(M_TOP_PAD, padding);
  mallopt(M_MMAP_THRESHOLD, padding);
  mallopt(M_TRIM_THRESHOLD, 2 * padding);
  // NOLINTEND(concurrency-mt-unsafe)
  auto* const before = static_cast<char*>(sbrk(0));
  void* volatile more = std::malloc(padding / 2);
  std::free(more);
  madvise(before, static_cast<char*>(sbrk(0)) - before, MADV_HUGEPAGE);
#endif
}

}  // namespace

int main(int argument_count, char** arguments) {
  use_huge_pages_for_heap();
  return lusine_main(argument_count, arguments);
}
