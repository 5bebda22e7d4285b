#include "io/table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "base/errors.h"
#include "base/spelling.h"
#include "io/column_units.h"
#include "io/csv.h"
#include "io/header.h"
#include "io/numbers.h"
#include "io/place.h"
#include "io/text.h"
#include "units/counting.h"

namespace lusine::io {
namespace {

// A spreadsheet saves its flags in its user's language.
constexpr std::array<std::string_view, 8> true_words = {"true", "yes", "y", "1", "wahr", "vrai", "verdadero", "vero"};
constexpr std::array<std::string_view, 7> false_words = {"false", "no", "n", "0", "falsch", "faux", "falso"};
constexpr std::array<std::string_view, 7> missing_words = {"", "nan", "na", "n/a", "#n/a", "-", "—"};

template <typename Words>
bool among(const Words& words, std::string_view text) {
  return std::ranges::find(words, lower_case(text)) != words.end();
}

bool is_unit_word(std::string_view word, const units::Unit& expected) {
  const std::optional<units::Unit> unit = units::find_unit(word);
  return word == expected.name || (unit && (units::is_reserved(word) || unit->dimension == expected.dimension));
}

class TableReader {
 public:
  TableReader(std::string_view name, std::string_view text, const std::vector<WantedColumn>& wanted)
      : name_(name), text_(text), wanted_(wanted), units_(name, text, wanted) {
    table_.columns.resize(wanted.size());
  }

  Table read() && {
    read_header();
    refuse_rows_above_header();
    read_units_row();
    read_notes_above();
    bool above = true;
    const auto survey = [&](const CsvRecord& row) {
      above = false;
      learn_decimal_mark(row);
    };
    for_each_row(survey, [&](std::string_view comment) { units_.take_note(comment, header_.separator, above); });
    for_each_row([&](const CsvRecord& row) { read_row(row); }, [](std::string_view) {});
    return std::move(table_);
  }

 private:
  // For each cell of the header, its place among the wanted columns. None under an empty heading.
  using Slot = std::optional<std::size_t>;

  [[noreturn]] void refuse(std::size_t offset, std::string_view message) const {
    refuse_at(name_, text_.substr(0, offset), message);
  }

  std::vector<std::string> wanted_names() const {
    std::vector<std::string> names(wanted_.size());
    std::ranges::transform(wanted_, names.begin(), &WantedColumn::name);
    return names;
  }

  const WantedColumn* column_under(std::size_t cell) const {
    if (cell >= slots_.size()) return nullptr;
    const std::optional<std::size_t> column = slots_[cell];
    return column ? &wanted_[*column] : nullptr;
  }

  bool holds_numbers(std::size_t cell) const {
    return column_under(cell) != nullptr && is_number(column_under(cell)->cell);
  }

  void read_header() {
    const std::optional<Header> header = find_header(text_, wanted_);
    if (!header) refuse(0, fmt::format("the file is empty; it needs a header: {}", fmt::join(wanted_names(), ",")));
    header_ = *header;
    body_ = header_.record.end;
    refuse_broken_quote(header_.record);
    units_.start_header(line_at(header_.offset));
    for (const CsvCell& cell : header_.record.cells) {
      const Heading heading = cell.text.empty() ? Heading{} : read_heading(cell);
      slots_.push_back(heading.column);
      units_.add_heading(heading.column, heading.unit, cell.offset);
    }
    while (!slots_.back()) slots_.pop_back();
  }

  Heading read_heading(const CsvCell& cell) {
    Heading heading = match_heading(cell.text, wanted_);
    if (!heading.column) refuse_heading(cell, heading.name);
    const WantedColumn& column = wanted_[*heading.column];
    bool& present = table_.columns[*heading.column].present;
    if (present) refuse(cell.offset, fmt::format("the column `{}` is given twice", column.name));
    present = true;
    return heading;
  }

  [[noreturn]] void refuse_heading(const CsvCell& cell, const std::string& name) const {
    const std::vector<std::string> names = wanted_names();
    const std::string all = fmt::format("the columns are {}", fmt::join(names, ", "));
    if (scan_number(cell.text)) refuse(cell.offset, "a header must name the columns before the first row; " + all);
    const std::size_t gap = name.find_last_of("_ ");
    const Heading stem = match_heading(name.substr(0, gap), wanted_);
    if (gap != std::string::npos && stem.column && is_unit_word(name.substr(gap + 1), wanted_[*stem.column].unit)) {
      refuse(cell.offset, fmt::format("there is no column {}; did you mean `{} [{}]`?", excerpt(name),
                                      wanted_[*stem.column].name, name.substr(gap + 1)));
    }
    std::vector<std::string> known = names;
    for (const WantedColumn& column : wanted_) known.insert(known.end(), column.aliases.begin(), column.aliases.end());
    const std::optional<std::string> guess = base::nearest(lower_case(name), known);
    refuse(cell.offset, fmt::format("there is no column {}; {}", excerpt(name),
                                    guess ? fmt::format("did you mean `{}`?", *guess) : all));
  }

  // Whether each column of numbers, of which there is at least one, has a number in this record.
  bool looks_like_row(const CsvRecord& record) const {
    bool any = false;
    for (std::size_t cell = 0; cell < slots_.size(); ++cell) {
      if (!holds_numbers(cell)) continue;
      const auto number = cell < record.cells.size() ? scan_number(record.cells[cell].text) : std::nullopt;
      if (!number || !(number->rest.empty() || is_unit_word(number->rest, column_under(cell)->unit))) return false;
      any = true;
    }
    return any;
  }

  // Sorting a sheet along with its header leaves the header among the rows. They must not be skipped as titles.
  void refuse_rows_above_header() const {
    CsvRecord record;
    for (std::size_t offset = 0; offset < header_.offset; offset = record.end) {
      read_record(text_, offset, header_.separator, record);
      if (comment_mark(text_.substr(offset)) == 0 && looks_like_row(record)) {
        refuse(offset, "this row is above the header; move it below, or start it with # if it is a note");
      }
    }
  }

  std::string_view line_at(std::size_t offset) const { return text_.substr(offset, text_.find('\n', offset) - offset); }

  void read_notes_above() {
    for (std::size_t offset = 0; offset < header_.offset; offset += line_at(offset).size() + 1)
      units_.take_note(line_at(offset), header_.separator, true);
  }

  // Instruments and textbooks put the units on a line of their own.
  void read_units_row() {
    for (std::size_t offset = body_; offset < text_.size(); offset += line_at(offset).size() + 1) {
      const std::string_view line = line_at(offset);
      if (comment_mark(line) > 0 || line.find_first_not_of(" \t,;") == std::string_view::npos) continue;
      if (units_.take_row(line, header_.separator)) units_row_ = offset;
      return;
    }
  }

  void refuse_broken_quote(const CsvRecord& record) const {
    if (!record.broken_quote) return;
    refuse(record.cells.back().offset,
           "this quote is not closed at the end of its cell; write a quote in a cell as \"\"");
  }

  template <typename Visit, typename VisitComment>
  void for_each_row(const Visit& visit, const VisitComment& visit_comment) const {
    CsvRecord record;
    std::optional<std::size_t> gap;  // A table of one column has "" where a value is missing.
    for (std::size_t offset = body_; offset < text_.size();) {
      if (comment_mark(text_.substr(offset)) > 0) {
        visit_comment(line_at(offset));
        offset = pass_comment(offset);
        continue;
      }
      read_record(text_, offset, header_.separator, record);
      refuse_broken_quote(record);
      if (offset != units_row_ && !is_skipped(record)) {
        if (gap) refuse(*gap, fmt::format("this row has no value for `{}`", column_under(0)->name));
        visit(record);
      } else if (slots_.size() == 1 && record.cells[0].quoted && is_blank(record)) {
        gap = offset;
      }
      offset = record.end;
    }
  }

  std::size_t pass_comment(std::size_t offset) const {
    const std::size_t end = std::min(text_.find('\n', offset), text_.size());
    CsvRecord record;
    read_record(text_.substr(0, end), offset, header_.separator, record);
    const std::string& first = record.cells[0].text;
    // "#N/A" is a spreadsheet's error, and "#1" or "#ff0000" may be a text.
    const bool error = first == "#N/A" || first == "#NAME?" || first.starts_with("##") ||
                       (first.ends_with('!') && first.find(' ') == std::string::npos);
    const bool text = column_under(0) != nullptr && column_under(0)->cell == Cell::text;
    const bool bare = slots_.size() == 1 && first.find(' ') == std::string::npos;
    const bool doubtful = text ? bare || looks_like_row(record) : error && record.cells.size() >= slots_.size();
    if (doubtful) {
      refuse(offset, fmt::format("{} may start a comment or be a cell; delete the line, or put the cell in quotes",
                                 excerpt(first)));
    }
    return end + 1;
  }

  // Blank rows, and the header again where two files were joined. A row of empty texts is written in quotes.
  bool is_skipped(const CsvRecord& record) const {
    if (is_blank(record)) {
      const auto text = [&](const Slot& slot) { return slot && wanted_[*slot].cell == Cell::text; };
      return !record.cells[0].quoted || !std::ranges::all_of(slots_, text);
    }
    const auto same = [](const CsvCell& a, const CsvCell& b) { return a.text == b.text && a.quoted == b.quoted; };
    const auto same_text = [](const CsvCell& a, const CsvCell& b) { return a.text == b.text; };
    if (slots_.size() == 1 || !std::ranges::equal(record.cells, header_.record.cells, same_text)) return false;
    for (std::size_t cell = 0; cell < slots_.size(); ++cell) {
      const WantedColumn* column = column_under(cell);
      if (column == nullptr || column->cell == Cell::text) continue;
      if (std::ranges::count(column->choices, record.cells[cell].text) == 0) return true;
    }
    if (!std::ranges::equal(record.cells, header_.record.cells, same)) return false;
    refuse(record.cells[0].offset,
           "this may be the header again, or a row; delete it, or put quotes round its texts and none in the header");
  }

  // One file has one decimal mark, so the numbers that show it settle those that do not.
  void learn_decimal_mark(const CsvRecord& row) {
    for (std::size_t index = 0; index < row.cells.size(); ++index) {
      const CsvCell& cell = row.cells[index];
      const auto number = holds_numbers(index) ? scan_number(cell.text) : std::nullopt;
      if (!number || number->decimal_mark == 0) continue;
      if (decimal_mark_ == 0) {
        decimal_mark_ = number->decimal_mark;
        mark_example_ = cell.text;
      } else if (decimal_mark_ != number->decimal_mark) {
        refuse(cell.offset, fmt::format("{} and the earlier {} have different decimal marks; use one throughout",
                                        excerpt(cell.text), excerpt(mark_example_)));
      }
      grouped_ = grouped_ || number->grouped;
    }
  }

  char decimal_mark_of(const WrittenNumber& number, const CsvCell& cell) const {
    const char mark = number.doubtful_mark;
    if (mark == 0 || mark == decimal_mark_ || grouped_) return decimal_mark_;
    // Semicolons are the sign of a country where a point separates thousands.
    if (mark == '.' && decimal_mark_ == 0 && header_.separator != ';') return mark;
    std::string whole = number.digits;
    std::erase(whole, mark);
    refuse(cell.offset, fmt::format("{} is ambiguous: its {} may mark decimals or thousands; write {}0 or {}",
                                    excerpt(cell.text), mark == '.' ? "point" : "comma", number.digits, whole));
  }

  void check_length(const CsvRecord& row) const {
    std::size_t count = row.cells.size();
    while (count > slots_.size() && row.cells[count - 1].text.empty()) --count;
    if (count == slots_.size()) return;
    const bool longer = count > slots_.size();
    const char* hint = longer && header_.separator == ',' ? "; a number or a text with a comma in it needs quotes" : "";
    refuse(longer ? row.cells[slots_.size()].offset : row.cells[0].offset,
           fmt::format("this row has {} cell{}, but the header has {}{}", count, count == 1 ? "" : "s", slots_.size(),
                       hint));
  }

  void read_row(const CsvRecord& row) {
    check_length(row);
    for (std::size_t index = 0; index < slots_.size(); ++index) {
      const CsvCell& cell = row.cells[index];
      const Slot& slot = slots_[index];
      if (!slot) {
        check_unnamed(cell, index);
      } else if (wanted_[*slot].cell == Cell::text) {
        refuse_total(row, cell);
        table_.columns[*slot].texts.emplace_back(without_formula_guard(cell.text));
      } else {
        table_.columns[*slot].numbers.push_back(read_value(cell, wanted_[*slot], index));
      }
    }
    ++table_.rows;
  }

  // pandas and R number the rows, from 0 and from 1, in a first column that has no heading.
  void check_unnamed(const CsvCell& cell, std::size_t index) const {
    const bool numbering = cell.text == std::to_string(table_.rows) || cell.text == std::to_string(table_.rows + 1);
    if (cell.text.empty() || (index == 0 && numbering)) return;
    refuse(cell.offset, fmt::format("{} is in a column that has no heading", excerpt(cell.text)));
  }

  void refuse_total(const CsvRecord& row, const CsvCell& cell) const {
    if (cell.quoted || table_.rows == 0 || !names_total(cell.text)) return;
    if (text_.find_first_not_of(" \t\n,;", row.end) != std::string_view::npos) return;
    refuse(cell.offset, fmt::format("the last row looks like a sum of the others; delete it, or put {} in quotes",
                                    excerpt(cell.text)));
  }

  double read_value(const CsvCell& cell, const WantedColumn& column, std::size_t index) {
    if (column.may_be_empty && among(missing_words, trim(cell.text))) return std::numeric_limits<double>::quiet_NaN();
    if (trim(cell.text).empty()) refuse(cell.offset, fmt::format("this row has no value for `{}`", column.name));
    if (column.cell == Cell::choice) return read_choice(cell, column);
    if (column.cell == Cell::boolean) {
      if (among(true_words, cell.text)) return 1;
      if (among(false_words, cell.text)) return 0;
      refuse_value(cell, column, "true or false");
    }
    const double value = read_number(cell, column, index);
    if (column.cell == Cell::integer) check_whole<std::int32_t>(value, cell, column);
    if (column.cell == Cell::unsigned_integer) check_whole<std::uint32_t>(value, cell, column);
    return value;
  }

  double read_choice(const CsvCell& cell, const WantedColumn& column) const {
    auto found = std::ranges::find(column.choices, cell.text);
    if (found == column.choices.end()) found = std::ranges::find(column.choices, lower_case(cell.text), lower_case);
    if (found == column.choices.end())
      refuse_value(cell, column, fmt::format("one of {}", fmt::join(column.choices, ", ")));
    return static_cast<double>(found - column.choices.begin());
  }

  double read_number(const CsvCell& cell, const WantedColumn& column, std::size_t index) {
    const std::optional<WrittenNumber> number = scan_number(cell.text);
    const bool unit_follows = number && !number->rest.empty();
    if (!number || (unit_follows && !starts_unit(number->rest))) refuse_value(cell, column, "a number");
    const double written = value_of(*number, decimal_mark_of(*number, cell)).value_or(HUGE_VAL);
    const units::Unit& unit =
        unit_follows ? units_.of_value(index, number->rest, cell.offset) : units_.of_bare_number(index);
    if (units::Unit& noted = table_.columns[*slots_[index]].unit; !unit_follows && noted.name != unit.name)
      noted = unit;
    const double value = unit.to_si(written);
    if (!std::isfinite(value)) refuse_value(cell, column, "a number within the range of double precision");
    return value;
  }

  // "1/2", "1 1/2" and "3-4" are not numbers with units.
  static bool starts_unit(std::string_view text) {
    if (text.starts_with('/') || text.starts_with("1/")) {
      const std::string_view below = text.substr(text.find('/') + 1);
      return !below.empty() && !is_digit(below[0]);
    }
    return text == "%" || (is_word_byte(text[0]) && !is_digit(text[0]));
  }

  template <typename Integer>
  void check_whole(double value, const CsvCell& cell, const WantedColumn& column) const {
    using Limits = std::numeric_limits<Integer>;
    if (value == std::floor(value) && value >= Limits::min() && value <= Limits::max()) return;
    refuse_value(cell, column, fmt::format("a whole number from {} to {}", Limits::min(), Limits::max()));
  }

  [[noreturn]] void refuse_value(const CsvCell& cell, const WantedColumn& column, std::string_view needed) const {
    refuse(cell.offset, fmt::format("the column `{}` needs {}, not {}", column.name, needed, excerpt(cell.text)));
  }

  std::string_view name_;
  std::string_view text_;
  const std::vector<WantedColumn>& wanted_;
  ColumnUnits units_;
  Header header_;
  std::vector<Slot> slots_;
  std::size_t body_ = 0;  // The offset of the first row.
  std::size_t units_row_ = std::string_view::npos;
  char decimal_mark_ = 0;
  std::string mark_example_;
  bool grouped_ = false;  // Some number certainly has a mark between thousands.
  Table table_;
};

}  // namespace

Table read_table(std::string_view name, std::string_view bytes, const std::vector<WantedColumn>& wanted,
                 const std::function<bool()>& is_own) {
  if (bytes.size() > table_size_limit) {
    refuse_at(name, "", fmt::format("the file is larger than the limit of {} MB", table_size_limit / megabyte));
  }
  const std::string text = decode_file(name, bytes);
  try {
    return TableReader(name, text, wanted).read();
  } catch (const Refusal&) {
    const auto turns = [](const WantedColumn& column) { return column.unit.angles != 0; };
    if (!is_own || std::ranges::none_of(wanted, turns) || !is_own()) throw;
  }
  std::vector<WantedColumn> in_radians = wanted;
  for (WantedColumn& column : in_radians) {
    if (column.unit.angles != 0) column.unit = units::parse_unit(units::counted_si_name(column.unit));
  }
  return TableReader(name, text, in_radians).read();
}

}  // namespace lusine::io
