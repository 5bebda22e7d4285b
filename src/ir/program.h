// A whole program: its state, its three stages, and what a reader sees of it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ir/code.h"
#include "ir/derivatives.h"
#include "ir/interface.h"

namespace lusine::ir {

enum class Precision : std::uint8_t { single, double_ };

struct Variable {
  std::string name;
  Type type = Type::real;
  double initial = 0;
};

struct Column {
  std::string name;
  Type type = Type::real;
  Extent extent{};
  // Readers see it, or it lasts from one stage to the next. The rest is scratch, which each stage writes before it
  // reads, and which passes may drop or share.
  bool kept = true;
  std::vector<double> initial;  // Every row, or empty for zeros.
};

// A reason to stop the run. The first that is raised is the one reported.
struct Fault {
  syntax::Place place;
  std::string message;  // Has a {} for each value.
  std::vector<Format> values;
  bool refusal = false;  // It blames a setting or an input, not the run.
};

// A call to a module written in C++, which may read and write everything listed.
struct Native {
  std::string name;                  // "rigid.step"
  std::vector<Quantity> quantities;  // Named by argument. A table with a capacity adds "ARGUMENT.count".
  std::vector<Collection> collections;
  syntax::Place place;
};

// One scalar of what lasts from step to step: a variable or a column. Checkpoints go by these names, which come from
// the program's declarations and so outlive any numbering.
struct StatePart {
  std::string name;  // "stars.position.x", "count(stars)"
  Format format;
  VariableId variable = VariableId::none;
  ColumnId column = ColumnId::none;
  std::optional<std::int32_t> capacity;  // If it counts or numbers rows, the most that it may hold.
};

// A file of the user's that was read when compiling.
struct Input {
  std::string path;
  std::uint32_t checksum = 0;
};

// One use of `print`.
struct Printout {
  std::vector<std::string> texts;  // Before each value, and after the last.
  std::vector<Field> values;
};

// A table of the lines that `print` has made and no reader has taken. It has no columns unless there are printouts.
struct Log {
  std::vector<Printout> printouts;
  VariableId wanted = VariableId::none;  // A boolean. Nothing is printed until a reader sets it.
  VariableId paused = VariableId::none;  // A boolean: Program::stop was set only so that the lines can be taken.
  ColumnId count = ColumnId::none;       // Of one row: the lines made, those for which there was no room included.
  ColumnId printout = ColumnId::none;    // Counted from 1.
  // The lines of one kernel arrive in any order. They have the same `batch`, and belong in the order of their `row`.
  ColumnId batch = ColumnId::none;
  ColumnId row = ColumnId::none;
};

struct Program {
  Precision precision = Precision::double_;
  std::vector<Variable> variables;
  std::vector<Column> columns;  // One that passes have done away with has no rows.
  std::vector<Fault> faults;
  std::vector<Native> natives;
  std::vector<std::string> texts;  // The first is empty.
  std::int32_t value_count = 0;    // Every ValueId is below this, and is defined once in the whole program.

  Block start;    // Initialisers, then the program's `start`.
  Block step;     // The program's `main`, the count of steps, the samples of series, and the test of --until.
  Block measure;  // The program's `measure`, then the widgets' expressions.
  bool takes_steps = false;
  bool calls_stop = false;
  VariableId steps = VariableId::none;      // An int: `lusine.step`, wrapped.
  VariableId step_laps = VariableId::none;  // An int: how often that has wrapped, if the program reads it.
  VariableId stop = VariableId::none;       // A boolean. While it is set, no step is taken.

  std::vector<StatePart> state;  // With what is private, and without settings and rings.
  std::vector<Input> inputs;
  Log log;
  Derivatives derivatives;
  Interface interface;
  std::shared_ptr<const syntax::Sources> sources;
  std::vector<syntax::Diagnostic> warnings;
};

constexpr std::size_t size_of(Type type, Precision precision) {
  return type == Type::real && precision == Precision::double_ ? 8 : 4;
}

}  // namespace lusine::ir
