#pragma once

namespace lusine::base {

// The most that a user may ask for.
inline constexpr int most_threads = 1024;

}  // namespace lusine::base
