#include "cpu/machine.h"

#include <fmt/format.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>
#include <unistd.h>

#include <set>

#include "cpu/code_cache.h"

namespace lusine::cpu {
namespace {

void find_caches([[maybe_unused]] Machine& machine) {
#ifdef _SC_LEVEL1_DCACHE_SIZE
  const auto find = [](int name, std::int64_t& size) {
    if (const std::int64_t found = sysconf(name); found > 0) size = found;
  };
  find(_SC_LEVEL1_DCACHE_SIZE, machine.first_cache);
  find(_SC_LEVEL2_CACHE_SIZE, machine.second_cache);
  // The last level is left at a modest guess: what is reported may be split between dies or shared with other guests.
#endif
}

}  // namespace

Machine this_machine() {
  std::set<std::string> features;
  for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
    features.insert((feature.second ? "+" : "-") + feature.first().str());
  }
  Machine machine;
  machine.processor = llvm::sys::getHostCPUName().str();
  for (const std::string& feature : features) machine.features += (machine.features.empty() ? "" : ",") + feature;
#ifdef __x86_64__
  if (features.contains("+avx")) machine.vector_bytes = 32;
  if (features.contains("+avx512f")) machine.vector_bytes = 64;
  machine.fuses = features.contains("+fma");
  machine.estimates = machine.fuses;
  machine.gathers = features.contains("+avx512f");
#else
  machine.fuses = true;
#endif
  find_caches(machine);
  machine.code_cache = default_code_cache();
  return machine;
}

std::string describe(const Machine& machine) {
  return fmt::format("{}, {}-bit vectors", machine.processor, 8 * machine.vector_bytes);
}

}  // namespace lusine::cpu
