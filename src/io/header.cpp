#include "io/header.h"

#include <algorithm>
#include <tuple>

#include "io/text.h"

namespace lusine::io {
namespace {

constexpr int lines_searched = 100;  // Not counting blank lines and comments.
constexpr std::string_view usual_separators = ",;\t| ";

// "Position X" and "position_x" both give "positionx".
std::string letters_of(std::string_view name) {
  std::string letters;
  while (!name.empty()) {
    const std::size_t space = leading_space(name);
    if (space == 0 && is_word_byte(name[0])) letters += name[0];
    name.remove_prefix(std::max<std::size_t>(space, 1));
  }
  return lower_case(letters);
}

std::optional<std::size_t> find_exactly(std::string_view name, const std::vector<WantedColumn>& wanted) {
  const auto found = std::ranges::find(wanted, name, &WantedColumn::name);
  if (found == wanted.end()) return std::nullopt;
  return found - wanted.begin();
}

// Nothing if two columns fit, as `gm` and `GM` both do for "Gm".
std::optional<std::size_t> find_loosely(std::string_view name, const std::vector<WantedColumn>& wanted) {
  const auto has_alias = [&](const WantedColumn& column) { return std::ranges::count(column.aliases, name) > 0; };
  if (std::ranges::count_if(wanted, has_alias) == 1) return std::ranges::find_if(wanted, has_alias) - wanted.begin();
  const std::string letters = letters_of(name);
  std::optional<std::size_t> found;
  for (std::size_t column = 0; column < wanted.size() && !letters.empty(); ++column) {
    const std::vector<std::string>& aliases = wanted[column].aliases;
    if (letters_of(wanted[column].name) != letters && std::ranges::count(aliases, letters, letters_of) == 0) continue;
    if (found) return std::nullopt;
    found = column;
  }
  return found;
}

// The opening bracket that matches the one with which `text` ends.
std::size_t last_bracket(std::string_view text) {
  if (!text.ends_with(']') && !text.ends_with(')')) return std::string_view::npos;
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    if (text[at] == ']' || text[at] == ')') ++depth;
    if ((text[at] == '[' || text[at] == '(') && --depth == 0) return at;
  }
  return std::string_view::npos;
}

// "mass [kg]", "k (W/(m*K))", "mass / kg", "mass in kg" or "x [mm] at start".
Heading split_unit(std::string_view text) {
  const std::size_t bracket = last_bracket(text);
  const std::size_t slash = text.find('/');
  const std::size_t open = text.find('[');
  const std::size_t close = text.find(']', open);
  if (bracket == std::string_view::npos && close != std::string_view::npos && open < slash) {
    return {.name = std::string(trim(text.substr(0, open))).append(text.substr(close + 1)),
            .unit = std::string(trim(text.substr(open + 1, close - open - 1)))};
  }
  if (const std::size_t in = text.rfind(" in "); in < std::min(bracket, slash) && bracket == std::string_view::npos) {
    return {.name = std::string(trim(text.substr(0, in))), .unit = std::string(trim(text.substr(in + 4)))};
  }
  const std::size_t split = std::min(bracket, slash);
  if (split == std::string_view::npos) return {.name = std::string(text)};
  const std::string_view unit = text.substr(split + 1, text.size() - split - (split == bracket ? 2 : 1));
  return {.name = std::string(trim(text.substr(0, split))), .unit = std::string(trim(unit))};
}

// Excel's "sep=;", which must be the first line.
std::optional<char> stated_separator(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || lower_case(line.substr(0, 4)) != "sep=") return std::nullopt;
  return line[4];
}

// Greater is likelier to be the header.
using Score = std::tuple<int, int, bool>;

std::optional<Score> score(const Header& header, bool comment, const std::vector<WantedColumn>& wanted) {
  int known = 0;
  int unknown = 0;
  for (const CsvCell& cell : header.record.cells) {
    if (!cell.text.empty()) ++(match_heading(cell.text, wanted).column ? known : unknown);
  }
  // Prose may well mention a column or two.
  const bool prose = comment ? unknown > 0 : header.separator == ' ' && unknown >= known;
  if (prose || (comment && known == 0)) return std::nullopt;
  const auto cells = static_cast<int>(header.record.cells.size());
  // Above a header of one column, "Mass in kg" is a title.
  const bool sentence = cells == 1 && header.record.cells[0].text.find(" in ") != std::string::npos;
  return Score{known, known == 0 ? std::min(cells, 2) : -unknown, !comment && !sentence};
}

// Whether the file starts as Lusine's own do: with nothing but columns' exact names, above a row of as many cells. Its
// texts may then name any column without being taken for the header.
bool starts_with_header(std::string_view text, const CsvRecord& first, const std::vector<WantedColumn>& wanted) {
  const auto exact = [&](const CsvCell& cell) { return find_exactly(split_unit(cell.text).name, wanted).has_value(); };
  if (!std::ranges::all_of(first.cells, exact)) return false;
  CsvRecord second;
  read_record(text, std::min(first.end, text.size()), ',', second);
  return second.cells.size() == first.cells.size() && !second.broken_quote &&
         (first.cells.size() > 1 || second.cells[0].quoted);
}

}  // namespace

Heading match_heading(std::string_view text, const std::vector<WantedColumn>& wanted) {
  text = trim(without_formula_guard(text));
  if (const auto column = find_exactly(text, wanted)) return {.column = column, .name = std::string(text)};
  Heading heading = split_unit(narrow(text));
  heading.column = find_exactly(heading.name, wanted);
  // A field's own name may have "in" in it: "Time in air".
  if (!heading.unit.empty() && text.find_first_of("[(/") == std::string_view::npos) {
    if (const auto column = find_loosely(text, wanted)) return {.column = column, .name = std::string(text)};
    // So may a title: "Mass in the first run".
    if (heading.unit.find(' ') != std::string::npos) return {.name = std::string(text)};
  }
  if (!heading.column) heading.column = find_loosely(heading.name, wanted);
  return heading;
}

std::optional<Header> find_header(std::string_view text, const std::vector<WantedColumn>& wanted) {
  const auto line_at = [&](std::size_t offset) { return text.substr(offset, text.find('\n', offset) - offset); };
  const std::optional<char> stated = stated_separator(line_at(0));
  const std::string separators = stated ? std::string(1, *stated) : std::string(usual_separators);

  Header own;
  read_record(text, 0, own.separator, own.record);
  if (starts_with_header(text, own.record, wanted)) return own;

  std::optional<Header> best;
  Score best_score;
  int lines = 0;
  for (std::size_t offset = stated ? line_at(0).size() + 1 : 0; offset < text.size() && lines < lines_searched;
       offset += line_at(offset).size() + 1) {
    // NumPy and gnuplot put their headers in comments.
    const std::size_t mark = comment_mark(line_at(offset));
    if (mark == 0 && !trim(line_at(offset)).empty()) ++lines;
    for (const char separator : separators) {
      Header header{.separator = separator, .offset = offset};
      read_record(text, offset + mark, separator, header.record);
      const std::optional<Score> found = is_blank(header.record) ? std::nullopt : score(header, mark > 0, wanted);
      if (!found || (best && *found <= best_score)) continue;
      best = std::move(header);
      best_score = *found;
    }
  }
  return best;
}

std::size_t comment_mark(std::string_view line) {
  const std::size_t indent = std::min(line.find_first_not_of(' '), line.size());
  if (line.substr(indent).starts_with('#')) return indent + 1;
  return line.substr(indent).starts_with("//") ? indent + 2 : 0;
}

bool is_blank(const CsvRecord& record) {
  return std::ranges::all_of(record.cells, [](const CsvCell& cell) { return cell.text.empty(); });
}

}  // namespace lusine::io
