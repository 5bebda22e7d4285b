// What compiled code and the engine share: the head of the state, and how each calls the other.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>

#include "simd/kernel.h"

namespace lusine::cpu {

// Holds one value of any type, or a pointer, in its first bytes.
using Slot = std::uint64_t;

template <typename T>
T from_slot(const Slot& slot) {
  T value;
  std::memcpy(static_cast<void*>(&value), &slot, sizeof(T));
  return value;
}

template <typename T>
Slot to_slot(T value) {
  Slot slot = 0;
  std::memcpy(&slot, static_cast<const void*>(&value), sizeof(T));
  return slot;
}

using simd::most_lanes;

struct Alarm {
  static constexpr std::int32_t silent = -1;
  // Some value that a kernel wrote is not finite, and a search of its columns will say which.
  static constexpr std::int32_t not_finite = -2;
  // The engine was interrupted. `row` counts the loops before the one that saw it, or is -1 between steps.
  static constexpr std::int32_t interrupted = -3;

  std::int32_t fault = silent;  // In a kernel, an index into Launch::faults; else a FaultId.
  std::int32_t launch = -1;     // -1 in uniform code.
  std::int32_t row = 0;
  std::array<double, 3> values{};
};

// Runs the units from `begin` to `end` (see Schedule::flat). The arguments are the kernel's columns, its inputs
// and, if it has a loop, Head::interrupt. Leaves each reduction in `partials`, reals as doubles. Like every call here,
// it returns 1 if the stage must end.
using KernelCode = std::int32_t (*)(const Slot* arguments, std::int32_t begin, std::int32_t end, Slot* partials,
                                    Alarm* alarm);

struct Head {
  Alarm alarm;
  void* engine = nullptr;
  const std::atomic<std::int32_t>* interrupt = nullptr;
  std::int32_t (*call_native)(Head*, std::int32_t native) = nullptr;
  // Runs a kernel on all threads.
  std::int32_t (*share)(Head*, std::int32_t launch, KernelCode, const Slot* arguments, std::int32_t begin,
                        std::int32_t end, Slot* partials) = nullptr;
  // Queues a kernel to be run in tiles, no later than the next `flush`. `steps` is the number finished so far.
  std::int32_t (*defer)(Head*, std::int32_t launch, KernelCode, const Slot* arguments, std::int64_t steps) = nullptr;
  std::int32_t (*flush)(Head*) = nullptr;
};

// Runs a stage up to `most` times, and returns how many of them finished.
using StageCode = std::int64_t (*)(Head*, std::int64_t most);

enum class Stage : std::uint8_t { start, step, measure };
constexpr std::array<const char*, 3> stage_names{"lusine_start", "lusine_step", "lusine_measure"};

}  // namespace lusine::cpu
