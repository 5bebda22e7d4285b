// The frames that streams and recordings are made of. docs/pages.md gives the format.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "runtime/simulation.h"

namespace lusine::web {

inline constexpr int frame_format = 1;

// A run is refused if its fault blames a setting.
enum class State : std::uint8_t { running, stopped, failed, refused };

struct Status {
  State state = State::running;
  std::string message;
};

// Does the work and then measures, and tells how that ended instead of throwing.
Status attempt(runtime::Simulation& simulation, const std::function<void()>& work);

// For one run from its start. Each frame holds only the rows that have changed since the one before.
class FrameWriter {
 public:
  // With `compact`, large lattices that are only looked at as images lose resolution.
  FrameWriter(const ir::Program& program, bool compact);

  std::string write(runtime::Simulation& simulation, const Status& status);

  // Whether any lattice loses resolution.
  bool coarse() const;

 private:
  struct Shown {
    ir::Extent extent{};
    ir::VariableId count = ir::VariableId::none;
    bool coarse = false;
    std::vector<double> sent;
  };
  struct Sampled {
    ir::Ring ring;
    std::int64_t sent = 0;
  };

  std::map<ir::ColumnId, Shown> columns_;
  std::vector<Sampled> rings_;
};

}  // namespace lusine::web
