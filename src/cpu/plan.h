// Every decision that comes before machine code: each kernel's width, and how each launch of it is run.
//
// Nothing here depends on the number of threads, which is why results do not.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "cpu/analysis.h"
#include "cpu/calls.h"
#include "cpu/machine.h"
#include "cpu/sites.h"

namespace lusine::cpu {

struct Schedule {
  int lanes = 1;  // Rows at a time: one register's worth, or more to keep several in flight.
  // A flat kernel's units are rows. Otherwise they are lines along the first axis, counted y + ny * z.
  bool flat = true;
  std::int32_t units = 0;
  std::int32_t length = 0;  // Of a line; a flat kernel has one.
  ir::Offset reach{};       // The farthest that it looks along each axis.
  bool split = false;       // Vectors far from a line's ends have a copy of the body without masks or clamps.
  bool pairs = false;       // It loops over other rows, for long enough that throughput matters more than latency.
  int trusted_turns = 0;    // Of such a loop, between tests of its reciprocal square roots.
  bool hot = false;         // Its speed matters more than the time to compile it.
  bool divided = false;     // It may be run on a part of its units, or on several threads.
  double unit_work = 0;     // An estimate, in vector instructions.
  std::size_t size = 0;     // Instructions in the body.
};

// Not movable, because `values` points into `kernel`.
struct Routine {
  explicit Routine(Kernel from) : kernel(std::move(from)), values(kernel), checks(choose_checks(kernel, values)) {}
  Routine(const Routine&) = delete;
  Routine& operator=(const Routine&) = delete;

  Kernel kernel;
  Values values;
  std::vector<Check> checks;
  Schedule schedule;
  bool called = false;  // Some launch is not inlined.
};

enum class Manner : std::uint8_t { inlined, called, shared, tiled };

struct Launch {
  std::size_t routine = 0;
  Bindings bindings;
  Stage stage = Stage::step;
  Manner manner = Manner::called;
};

// Where things are, in bytes from the start of the state, which is a Head.
struct Layout {
  std::size_t variables = 0;  // A Slot each.
  std::size_t pointers = 0;   // A Slot for each column, with its address now.
  std::size_t pointers_end = 0;
  std::vector<std::size_t> columns;  // Before any swap.
  std::size_t reserve = 0;           // Where the reserved columns begin, which is on a page's boundary.
  std::size_t size = 0;
};

struct Plan {
  Plan(const ir::Program& program, Machine machine, bool profiled = false);

  const ir::Block& block(Stage stage) const;
  const Routine& routine(const Launch& launch) const { return *routines[launch.routine]; }

  const ir::Program& program;
  Machine machine;
  std::optional<Sites> sites;  // If it is profiled.
  Values values;
  Layout layout;
  std::vector<bool> swapped;  // By column.
  std::vector<std::unique_ptr<Routine>> routines;
  std::vector<Launch> launches;
  std::unordered_map<const ir::Instruction*, std::size_t> launch_of;
  std::vector<ir::Extent> tiled_extents;
  std::array<bool, 3> hot_stages{};
};

}  // namespace lusine::cpu
