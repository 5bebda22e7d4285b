#include "rigid/memory.h"

#include <sys/mman.h>

#include <memory>

namespace lusine::rigid {

void ask_for_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  // It is only advice, so a refusal changes nothing.
  if (std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes - bytes % huge_page, MADV_HUGEPAGE);
#endif
}

}  // namespace lusine::rigid
