// Threads. Work is cut into pieces that write to different places, so results do not depend on who does which.
#pragma once

#include <cstddef>
#include <functional>

namespace lusine::rigid {

// Calls work(begin, end) over pieces of [0, count), each of about `grain` or more.
void for_ranges(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& work);

inline void for_each_index(std::size_t count, std::size_t grain, const auto& work) {
  for_ranges(count, grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) work(index);
  });
}

// Runs `work` with at most this many threads, or with zero all that the process may use.
void with_threads(int threads, const std::function<void()>& work);

}  // namespace lusine::rigid
