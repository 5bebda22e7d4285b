// Where a program that has been differentiated keeps its derivatives. They are of held values by held values.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/code.h"

namespace lusine::ir {

// One number that derivatives are taken by.
struct Direction {
  std::string setting;
  VariableId variable = VariableId::none;  // One of the setting's components.
  double scale = 1;                        // As in its Format.
  // It reaches a native module, which has no derivatives, so a reader must take differences between runs.
  bool by_differences = false;
  // For each result that follows smoothly from it, the variable with the derivative, or none if `by_differences`.
  std::map<VariableId, VariableId> tangents;
};

// A comparison or a rounding, in the user's own code, of something that has a derivative. Its own is zero, which leaves
// out that a change would move the moment at which it switches.
struct Decision {
  static constexpr int most_switches = 1 << 30;

  syntax::Place place;
  std::uint64_t directions = 0;            // A bit for each that it depends on.
  std::vector<VariableId> results;         // Those that depend on it.
  bool ends = false;                       // So does the end of the run.
  VariableId switches = VariableId::none;  // An int: how often it has changed, from -1 before it is met.
  // If it ends the run and is one comparison in a step: the difference of its sides, which is a result too, and a flag
  // that makes it give the wrong answer.
  VariableId margin = VariableId::none;
  VariableId reversed = VariableId::none;

  // More often than `times`, given the program's variables. A rounding, which follows its operand in steps, and one in
  // a kernel are taken to have, and count nothing.
  bool has_switched(std::span<const double> variables, int times = 0) const {
    return switches == VariableId::none || variables[at(switches)] > times;
  }
};

struct Derivatives {
  std::vector<Direction> directions;
  std::vector<Decision> decisions;
};

}  // namespace lusine::ir
