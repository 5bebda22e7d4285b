// What is made from what in some code, in whatever order it runs.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <variant>
#include <vector>

#include "ir/program.h"

namespace lusine::derive {

// A place in the code that is no value: a condition that others run under, or the native modules.
enum class JunctionId : std::int32_t { natives };

// Anything that holds a number. A local is named by its value.
using Holder = std::variant<ir::ValueId, ir::VariableId, ir::ColumnId, JunctionId>;

// A bit for each direction in which a derivative is taken.
using Directions = std::uint64_t;
constexpr int most_directions = 64;
using Marks = std::unordered_map<Holder, Directions>;

inline Directions marks_of(const Marks& marks, const Holder& holder) {
  const auto found = marks.find(holder);
  return found == marks.end() ? 0 : found->second;
}

class Dependence {
 public:
  // Smooth links carry a derivative. The others are conditions, positions and whole numbers.
  enum class Links : std::uint8_t { smooth, all };

  Dependence(const ir::Program& program, std::span<const ir::Block* const> blocks);

  // Each mark, on all that is made from what has it.
  Marks descendants(Marks seeds, Links links = Links::smooth) const { return spread(uses_, std::move(seeds), links); }
  // Each mark, on all that what has it is made from.
  Marks ancestors(Marks seeds, Links links = Links::smooth) const { return spread(sources_, std::move(seeds), links); }

 private:
  struct Link {
    Holder end;
    bool smooth = false;
  };
  using Graph = std::unordered_map<Holder, std::vector<Link>>;

  static Marks spread(const Graph& graph, Marks marks, Links links);
  void link(const Holder& from, const Holder& to, bool smooth);
  void add(const ir::Block& block, const Holder& control);
  void add_native(const ir::Native& native, const Holder& control);

  const ir::Program& program_;
  Graph uses_;
  Graph sources_;
  std::int32_t junctions_ = 1;
};

// The marks that are in both.
Marks common(Marks some, const Marks& others);

}  // namespace lusine::derive
