// Reading a table from CSV, as people and spreadsheets save it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "io/files.h"
#include "units/unit.h"

namespace lusine::io {

inline constexpr std::size_t table_size_limit = 250 * megabyte;

enum class Cell : std::uint8_t { boolean, integer, unsigned_integer, real, choice, text };

struct WantedColumn {
  std::string name;  // "mass", "position.x"
  Cell cell = Cell::real;
  units::Unit unit;  // For a column whose heading gives none.
  std::vector<std::string> choices;
  std::vector<std::string> aliases;  // Other names for it, which messages do not list.
  bool may_be_empty = false;         // A number that is left out is NaN.
};

struct TableColumn {
  bool present = false;
  std::vector<double> numbers;     // In SI. A choice is its position.
  std::vector<std::string> texts;  // For Cell::text instead.
  units::Unit unit;                // Of its bare numbers, if they have one with a name.
};

struct Table {
  std::size_t rows = 0;
  std::vector<TableColumn> columns;  // In the order wanted.
};

// `name` is the file's, for messages. Throws Refusal, starting "NAME:LINE:COLUMN: error: ".
// `is_own` tells whether Lusine wrote the file, and is asked only after a refusal: release 0.1.0 wrote rad/s as `1/s`.
Table read_table(std::string_view name, std::string_view bytes, const std::vector<WantedColumn>& wanted,
                 const std::function<bool()>& is_own = {});

}  // namespace lusine::io
