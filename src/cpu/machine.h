// The processor that code is made for, and the sizes at which the back end changes its methods.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "cpu/cpu.h"

namespace lusine::cpu {

struct Machine {
  std::string processor;  // As LLVM names it.
  std::string features;   // "+avx2,-avx512f"
  int vector_bytes = 16;
  bool fuses = false;      // It has a fused multiply-add.
  bool estimates = false;  // It has x86's 12-bit estimate of a reciprocal square root.
  bool gathers = false;    // Its gather instruction beats a load for each lane.

  std::int64_t first_cache = std::int64_t{32} << 10;  // Bytes for one core.
  std::int64_t second_cache = std::int64_t{512} << 10;
  std::int64_t last_cache = std::int64_t{8} << 20;  // Bytes shared between cores.
  // The least work, in vector instructions, that repays handing it to another thread.
  double least_shared_work = 25'000;

  std::filesystem::path code_cache;  // Empty for none.
};

Machine this_machine();

// For people to read.
std::string describe(const Machine& machine);

// The public `make_engine` uses `this_machine`.
std::unique_ptr<ir::Engine> make_engine(std::shared_ptr<const ir::Program> program, const Options& options,
                                        const Machine& machine);

}  // namespace lusine::cpu
