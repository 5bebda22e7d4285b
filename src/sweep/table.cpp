#include "sweep/table.h"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/csv.h"
#include "runtime/widgets.h"
#include "sweep/readout.h"

namespace lusine::sweep {
namespace {

constexpr std::array<std::string_view, 4> own_headings = {"run.steps", "run.status", "run.reason", "run.warnings"};

Cell cell_of(const Column& column, double value) {
  switch (column.kind) {
    case ir::Kind::real: return value;
    case ir::Kind::boolean: return value != 0;
    case ir::Kind::enumeration:
    case ir::Kind::text:
      if (value >= 0 && value < static_cast<double>(column.choices.size()))
        return column.choices[static_cast<std::size_t>(value)];
      break;
    case ir::Kind::integer:
    case ir::Kind::unsigned_integer: break;
  }
  return static_cast<std::int64_t>(value);
}

void append_csv(std::string& line, const Cell& cell) {
  if (const auto* number = std::get_if<double>(&cell)) {
    // A NaN's sign means nothing.
    fmt::format_to(std::back_inserter(line), FMT_COMPILE("{}"), std::isnan(*number) ? std::abs(*number) : *number);
  } else if (const auto* whole = std::get_if<std::int64_t>(&cell)) {
    line += std::to_string(*whole);
  } else if (const auto* flag = std::get_if<bool>(&cell)) {
    line += *flag ? "true" : "false";
  } else if (const auto* text = std::get_if<std::string>(&cell)) {
    line += io::csv_text(*text);
  }
  line += ',';
}

}  // namespace

Status status_of(const Row& row) {
  if (!row.failure.empty()) return Status::failed;
  return row.failed_checks.empty() ? Status::ok : Status::check_failed;
}

std::string_view name(Status status) {
  if (status == Status::ok) return "ok";
  return status == Status::failed ? "failed" : "check failed";
}

std::string reason_of(const Row& row) { return fmt::format("{}{}", row.failure, fmt::join(row.failed_checks, "; ")); }

std::string warnings_text(const Row& row) {
  std::string text;
  for (const Warning& warning : row.warnings) text += (text.empty() ? "" : "; ") + warning.text();
  return text;
}

Table::Table(const Job& job, std::vector<Row> rows) : job_(job), rows_(std::move(rows)) {
  std::ranges::sort(rows_, {}, &Row::run);
  for (const Swept& setting : job.swept) {
    for (std::size_t part = 0; part < runtime::components(setting.format); ++part)
      columns_.push_back(column_of(setting.name, setting.format, part));
  }
  for (const Row& row : rows_) {
    if (!row.columns || places_.contains(row.columns.get())) continue;
    std::vector<std::size_t>& places = places_[row.columns.get()];
    for (const Column& column : *row.columns) places.push_back(place(column));
  }
}

std::size_t Table::place(const Column& column) {
  const auto [found, fresh] = results_.try_emplace({column.name, column.si}, columns_.size());
  if (!fresh) return found->second;
  Column own = column;
  const auto taken = [&](const std::string& name) {
    return std::ranges::count(columns_, name, &Column::name) + std::ranges::count(own_headings, name) > 0;
  };
  for (int copy = 2; taken(own.name); ++copy) own.name = fmt::format("{}_{}", column.name, copy);
  columns_.push_back(std::move(own));
  return found->second;
}

std::vector<Cell> Table::cells(const Row& row) const {
  std::vector<Cell> found;
  found.reserve(columns_.size());
  for (const Swept& setting : job_.swept) {
    if (setting.format.kind == ir::Kind::text) {
      found.emplace_back(setting.text(row.run));
      continue;
    }
    for (const double value : ir::parse_setting(setting.format, setting.text(row.run)))
      found.push_back(cell_of(columns_[found.size()], value));
  }
  found.resize(columns_.size());
  if (!row.columns) return found;
  const std::vector<std::size_t>& places = places_.at(row.columns.get());
  for (std::size_t at = 0; at < places.size(); ++at) found[places[at]] = cell_of((*row.columns)[at], row.values[at]);
  return found;
}

std::int64_t Table::count(Status status) const { return std::ranges::count(rows_, status, status_of); }

void Table::write_csv(io::AtomicFile& file) const {
  std::vector<std::string> headings;
  for (const Column& column : columns_) {
    // Under a bare heading, an angle in radians would be read back in the degrees that the program wrote.
    const std::string unit = column.si.empty() && column.unit.factor != 1 ? "1" : column.si;
    headings.push_back(unit.empty() ? column.name : fmt::format("{} [{}]", column.name, unit));
  }
  headings.insert(headings.end(), own_headings.begin(), own_headings.end());
  file.write(io::csv_line(headings));
  for (const Row& row : rows_) {
    std::string line;
    for (const Cell& cell : cells(row)) append_csv(line, cell);
    const Status status = status_of(row);
    file.write(fmt::format("{}{},{},{},{}\n", line, row.steps, name(status),
                           status == Status::ok ? "" : io::csv_text(reason_of(row)),
                           row.warnings.empty() ? "" : io::csv_text(warnings_text(row))));
  }
}

}  // namespace lusine::sweep
