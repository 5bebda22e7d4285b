// What a reader sees of a program: its settings, state, collections and widgets, with their names and units.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ir/code.h"
#include "units/unit.h"

namespace lusine::ir {

// An enumeration is held as the position of its choice, and a text as its position in Program::texts. Both are ints.
enum class Kind : std::uint8_t { boolean, integer, unsigned_integer, real, enumeration, text };

// How to show a scalar, a vector or a matrix. Components are listed by rows.
struct Format {
  Kind kind = Kind::real;
  std::vector<int> shape;  // {} for a scalar, {n} for a vector, {rows, columns} for a matrix.
  units::Unit unit;        // As the program wrote it, or else the SI unit.
  double scale = 1;        // The SI value is the held value times this.
  std::vector<std::string> choices;
};

// A setting, or state outside collections.
struct Quantity {
  std::string name;  // "settings.dt", "body.r"
  Format format;
  std::vector<VariableId> variables;
  bool setting = false;
  bool structural = false;  // The code was built for this setting's value: changing it means compiling again.
  bool once = false;        // A solver was made from this setting: changing it means starting again.
  bool readonly = false;    // A solver keeps it, and takes no changes.
};

struct Field {
  std::string name;  // "position", "material.density"
  Format format;
  std::vector<ColumnId> columns;
  bool readonly = false;
};

struct Collection {
  std::string name;  // Empty if it exists only for a widget.
  int rank = 0;      // 0 for a table, else the lattice's number of axes.
  Extent extent{};
  VariableId count = VariableId::none;  // The number of live rows, in a table that has a capacity.
  std::array<double, 3> spacing{};      // In SI.
  units::Unit spacing_unit;
  std::vector<Field> fields;
};

// A widget's property is one of these three.
struct Constant {
  Format format;
  std::vector<double> values;  // In SI, whatever the format's scale.
};
// A Quantity or a Column is up to date after `measure`. Its name is the expression as written, or the state's name.
struct ColumnProperty {
  std::size_t collection = 0;  // Gives the extent, the live count and the spacing.
  Field field;
};
using Property = std::variant<Constant, Quantity, ColumnProperty>;

// The samples of a widget with a `steps` property: one after `start`, and one after each `every` steps.
// Sample k is in row k % capacity of each column.
struct Ring {
  std::int32_t capacity = 0;
  std::int32_t every = 1;
  std::map<std::string, Field> fields;  // By property, for each that is a Quantity.
  VariableId next_row = VariableId::none;
  VariableId waited = VariableId::none;  // The steps since the last sample, unless `every` is 1.
};

// An instance of a struct in library/core/widgets.lus. A property that is `none` is left out.
struct Widget {
  std::string kind;  // "series"
  std::map<std::string, Property> properties;
  std::optional<Ring> ring;
  syntax::Place place;
};

// The program's time, which the checker decides once for every reader. It may have none, and only steps.
struct Clock {
  std::optional<Quantity> time;  // The time now. Without it, that is the number of steps times `step`.
  std::optional<Quantity> step;  // The setting that says how long a step lasts, by which a program plays in real time.
  std::optional<Quantity> ends;  // What the ends of runs are compared by: `time`, or else the state named `t`.
  std::vector<Quantity> rivals;  // State with as good a claim to be `time`, if the program did not say which.
};

struct Interface {
  std::string name;
  std::vector<Quantity> quantities;  // In order of declaration.
  std::vector<Collection> collections;
  std::vector<Widget> widgets;
  Clock clock;
};

// The library's own settings, such as the pointer, which reports leave out.
bool hidden(const Quantity& quantity);

// A setting's name may leave out its struct's. These throw Refusal, with a suggestion, if there is no such one.
const Quantity& find_setting(const Interface& interface, std::string_view name);
const Quantity& find_quantity(const Interface& interface, std::string_view name);

// The SI values of a setting typed as "30 N/m", "0.5", "(1 m, 2 m)", "1, 2", "true" or a choice's name. Not for texts.
// Throws Refusal, with the cause, if the text does not fit the format.
std::vector<double> parse_setting(const Format& format, std::string_view text);

}  // namespace lusine::ir
