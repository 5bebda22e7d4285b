#include "fit/data.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/header.h"
#include "io/place.h"
#include "io/table.h"
#include "runtime/widgets.h"

namespace lusine::fit {
namespace {

constexpr std::array error_words{"error", "err", "sigma", "uncertainty", "sd", "std", "σ"};

// What the data may be of, and the column that is wanted for each. The time's comes first.
struct Choices {
  std::vector<Number> numbers;
  std::vector<io::WantedColumn> wanted;

  void add(const Number& number, const std::string& name) {
    const auto known = std::ranges::find(numbers, number.variable, &Number::variable);
    if (known != numbers.end()) return wanted[known - numbers.begin()].aliases.push_back(name);
    numbers.push_back(number);
    numbers.back().name = name;
    wanted.push_back({.name = name, .unit = number.format.unit, .may_be_empty = true});
  }
};

Choices choices_of(const ir::Program& program) {
  const ir::Clock& clock = program.interface.clock;
  if (!clock.ends && !clock.step) {
    throw Refusal(
        "a fit compares at the data's times, but the program has no clock: give it state named `time`, or a setting "
        "`dt`");
  }
  Choices choices;
  const ir::Quantity& time = clock.ends ? *clock.ends : *clock.step;
  choices.add(numbers_of(time)[0], "time");
  choices.wanted[0].may_be_empty = false;
  choices.wanted[0].unit = clock.ends ? time.format.unit : units::si_unit(time.format.unit.dimension);
  choices.wanted[0].aliases = {"t"};
  for (const ir::Quantity& quantity : program.interface.quantities) {
    if (quantity.setting || ir::hidden(quantity) || quantity.format.kind != ir::Kind::real) continue;
    for (const Number& number : numbers_of(quantity)) {
      choices.add(number, number.name);
      // A name may leave out its struct's.
      const std::string bare = number.name.substr(number.name.find('.') + 1);
      if (std::ranges::count(error_words, bare) == 0) choices.add(number, bare);
    }
  }
  for (const ir::Widget& widget : program.interface.widgets) {
    const ir::Property* shown = runtime::find_property(widget, "quantity");
    const auto* quantity = shown != nullptr ? std::get_if<ir::Quantity>(shown) : nullptr;
    if (quantity == nullptr || quantity->setting || quantity->format.kind != ir::Kind::real) continue;
    if (widget.kind != "series" && widget.kind != "value") continue;
    ir::Quantity labelled = *quantity;
    labelled.name = runtime::label_of(program, widget);
    for (const Number& number : numbers_of(labelled)) choices.add(number, number.name);
  }
  return choices;
}

// Wants a column of errors for each that the header names. Gives the places of those, whose numbers take its names.
std::vector<std::size_t> want_errors(Choices& choices, std::string_view text) {
  std::vector<io::WantedColumn>& wanted = choices.wanted;
  const std::optional<io::Header> header = io::find_header(text, wanted);
  std::vector<std::size_t> named;
  std::vector<io::WantedColumn> errors;
  for (const io::CsvCell& cell : header ? header->record.cells : std::vector<io::CsvCell>{}) {
    const io::Heading heading = io::match_heading(cell.text, wanted);
    if (heading.column.value_or(0) == 0 || std::ranges::count(named, *heading.column) > 0) continue;
    named.push_back(*heading.column);
    const io::WantedColumn& own = wanted[*heading.column];
    io::WantedColumn& error = errors.emplace_back(own.name + " error", io::Cell::real, own.unit);
    error.may_be_empty = true;
    choices.numbers[*heading.column].name = heading.name;
    for (const std::string word : error_words)
      error.aliases.insert(error.aliases.end(), {heading.name + " " + word, word + " " + heading.name});
    error.aliases.push_back("Δ" + heading.name);
  }
  if (errors.size() == 1) errors[0].aliases.insert(errors[0].aliases.end(), error_words.begin(), error_words.end());
  wanted.insert(wanted.end(), errors.begin(), errors.end());
  return named;
}

void check_errors(const std::string& name, const Data& data) {
  const auto has_errors = [](const Measured& column) { return !column.errors.empty(); };
  const auto with = std::ranges::find_if(data.columns, has_errors);
  if (with == data.columns.end()) return;
  for (const Measured& column : data.columns) {
    if (!has_errors(column)) {
      throw Refusal(fmt::format(
          "{}: error: `{}` has errors and `{}` has none, so they cannot be weighed; add a column `{} error`", name,
          with->of.name, column.of.name, column.of.name));
    }
    for (std::size_t row = 0; row < data.times.size(); ++row) {
      if (std::isnan(column.values[row]) || column.errors[row] > 0) continue;
      throw Refusal(fmt::format("{}: error: the error of `{}` at {} must be more than zero", name, column.of.name,
                                units::format_value(data.times[row], data.time_unit)));
    }
  }
}

}  // namespace

std::vector<Number> numbers_of(const ir::Quantity& quantity) {
  std::vector<Number> numbers;
  for (std::size_t i = 0; i < quantity.variables.size(); ++i) {
    numbers.push_back(
        {quantity.name + runtime::component_suffix(quantity.format, i), quantity.variables[i], quantity.format});
    numbers.back().format.shape.clear();
  }
  return numbers;
}

std::size_t Data::count(std::size_t rows) const {
  std::size_t all = 0;
  for (const Measured& column : columns)
    all += std::ranges::count_if(std::span(column.values).first(rows), [](double value) { return !std::isnan(value); });
  return all;
}

Data read_data(const ir::Program& program, const std::string& name, std::string_view bytes) {
  Choices choices = choices_of(program);
  auto& [numbers, wanted] = choices;
  const std::vector<std::size_t> named = want_errors(choices, io::decode_file(name, bytes));
  // An error with no unit has that of its measurement, which is known only once the table has been read.
  io::Table table = io::read_table(name, bytes, wanted);
  for (std::size_t i = 0; i < named.size(); ++i) {
    units::Unit& unit = numbers[named[i]].format.unit;
    if (!table.columns[named[i]].unit.name.empty()) unit = table.columns[named[i]].unit;
    units::Unit& of_errors = wanted[numbers.size() + i].unit = unit;
    of_errors.offset = 0;
    of_errors.may_be_change = true;
  }
  table = io::read_table(name, bytes, wanted);
  if (!table.columns[0].present) throw Refusal(fmt::format("{}: error: the data needs a column `time`", name));
  std::vector<std::size_t> order(table.rows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t row) { return table.columns[0].numbers[row]; });
  const auto sorted = [&](std::size_t column) {
    std::vector<double> values;
    for (const std::size_t row : table.columns[column].present ? order : std::vector<std::size_t>{})
      values.push_back(table.columns[column].numbers[row]);
    return values;
  };
  Data data{sorted(0), wanted[0].unit};
  for (std::size_t i = 0; i < named.size(); ++i)
    data.columns.push_back({numbers[named[i]], sorted(named[i]), sorted(numbers.size() + i)});
  std::erase_if(data.columns, [](const Measured& column) {
    return std::ranges::all_of(column.values, [](double value) { return std::isnan(value); });
  });
  if (data.columns.empty())
    throw Refusal(fmt::format("{}: error: the data has no measurements beside its times", name));
  check_errors(name, data);
  return data;
}

}  // namespace lusine::fit
