// Asking for memory some time before it is read, where the processor would not foresee it or not soon enough.
#pragma once

#include <cstddef>

namespace lusine::rigid {

constexpr std::size_t cache_line = 64;

[[gnu::always_inline]] inline void prefetch(const void* start, std::size_t from, std::size_t to) {
  for (std::size_t at = from; at < to; at += cache_line) __builtin_prefetch(static_cast<const char*>(start) + at);
}

[[gnu::always_inline]] inline void prefetch(const auto& row) { prefetch(&row, 0, sizeof(row)); }

}  // namespace lusine::rigid
