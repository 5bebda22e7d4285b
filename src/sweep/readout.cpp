#include "sweep/readout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/advice.h"
#include "base/errors.h"
#include "base/spelling.h"
#include "runtime/widgets.h"

namespace lusine::sweep {
namespace {

// The terminal has room only for the results of the greatest rank.
enum class Rank : std::uint8_t { state, check, value };

struct Result {
  std::string written;  // The state's name or the label. These need not differ.
  ir::Property property;
  Rank rank = Rank::state;
  std::string description = "the state";
  std::string name = written;    // In a table of everything.
  std::string unique = written;  // Means nothing else. The first of several has this besides its name.
};

// The whole, and each component.
std::vector<std::string> spellings(const std::string& name, const Result& result) {
  const ir::Format& format = runtime::format_of(result.property);
  std::vector<std::string> all = {name};
  for (std::size_t component = 0; !format.shape.empty() && component < runtime::components(format); ++component)
    all.push_back(name + runtime::component_suffix(format, component));
  return all;
}

void tell_apart(std::vector<Result>& results) {
  std::map<std::string, std::vector<const Result*>> meanings;
  for (const Result& result : results) {
    for (const std::string& spelling : spellings(result.written, result)) meanings[spelling].push_back(&result);
  }
  const auto taken = [&](const std::string& spelling) { return meanings.contains(spelling); };
  for (Result& result : results) {
    bool shared = false;
    bool first = true;
    for (const std::string& spelling : spellings(result.written, result)) {
      shared = shared || meanings[spelling].size() > 1;
      first = first && meanings[spelling].front() == &result;
    }
    if (!shared) continue;
    for (int copy = first ? 1 : 2; std::ranges::any_of(spellings(result.unique, result), taken); ++copy)
      result.unique = fmt::format("{}_{}", result.written, copy);
    for (const std::string& spelling : spellings(result.unique, result)) meanings[spelling].push_back(&result);
    if (!first) result.name = result.unique;
  }
}

// One quantity that is shown again under the same name is still one result.
void add_labelled(std::vector<Result>& results, Result labelled) {
  const auto* quantity = std::get_if<ir::Quantity>(&labelled.property);
  for (Result& result : results) {
    const auto* known = std::get_if<ir::Quantity>(&result.property);
    if (quantity == nullptr || known == nullptr || result.written != labelled.written) continue;
    if (quantity->variables != known->variables && (result.rank != Rank::state || quantity->name != result.written))
      continue;
    result.rank = std::max(result.rank, labelled.rank);
    return;
  }
  results.push_back(std::move(labelled));
}

std::vector<Result> results_of(const ir::Program& program) {
  std::vector<Result> results;
  for (const ir::Quantity& quantity : program.interface.quantities) {
    if (!quantity.setting && !ir::hidden(quantity)) results.push_back({quantity.name, quantity});
  }
  for (const ir::Widget& widget : program.interface.widgets) {
    if (widget.kind != "value" && widget.kind != "check") continue;
    const ir::Property* property = runtime::find_property(widget, widget.kind == "value" ? "quantity" : "measured");
    if (property == nullptr || std::holds_alternative<ir::ColumnProperty>(*property)) continue;
    const std::string panel = runtime::text_property(program, widget, "panel");
    add_labelled(results,
                 {runtime::label_of(program, widget), *property, widget.kind == "value" ? Rank::value : Rank::check,
                  fmt::format("a {}{}", widget.kind, panel.empty() ? "" : fmt::format(" in the panel \"{}\"", panel))});
  }
  tell_apart(results);
  return results;
}

void require_one_meaning(const std::vector<Result>& results, const std::string& name) {
  std::vector<std::string> choices;
  for (const Result& result : results) {
    if (std::ranges::count(spellings(result.written, result), name) > 0)
      choices.push_back(
          fmt::format("`{}{}` for {}", result.unique, name.substr(result.written.size()), result.description));
  }
  if (choices.size() < 2) return;
  throw Refusal(fmt::format("--watch: `{}` could mean {} things; change a label, or write {}", name, choices.size(),
                            fmt::join(choices, ", or ")));
}

}  // namespace

Readout::Readout(const ir::Program& program, const std::vector<std::string>& watched) {
  const std::vector<Result> results = results_of(program);
  const auto greatest = std::ranges::max_element(results, {}, &Result::rank);
  Columns columns;
  const auto add_named = [&](const std::string* wanted) {
    for (const Result& result : results) {
      const ir::Format& format = runtime::format_of(result.property);
      const bool by_unique = wanted != nullptr && std::ranges::count(spellings(result.unique, result), *wanted) > 0;
      const std::string& name = by_unique ? result.unique : result.name;
      for (std::size_t component = 0; component < runtime::components(format); ++component) {
        Column column = column_of(name, format, component);
        if (wanted != nullptr && *wanted != name && *wanted != column.name) continue;
        if (std::ranges::count(columns, column.name, &Column::name) > 0) continue;
        if (format.kind == ir::Kind::text) column.choices = program.texts;
        column.shown = wanted != nullptr || result.rank == greatest->rank;
        columns.push_back(std::move(column));
        probes_.push_back({result.property, component});
      }
    }
  };
  for (const std::string& name : watched) add_named(&name);
  if (watched.empty()) add_named(nullptr);
  columns_ = std::make_shared<const Columns>(std::move(columns));
}

std::vector<double> Readout::read(runtime::Simulation& simulation) const {
  std::vector<double> values;
  values.reserve(probes_.size());
  for (const Probe& probe : probes_) values.push_back(simulation.read(probe.property).at(probe.component));
  return values;
}

void require_watched(const ir::Program& program, const std::vector<std::string>& watched) {
  const std::vector<Result> results = results_of(program);
  for (const std::string& name : watched) {
    require_one_meaning(results, name);
    if (!Readout(program, {name}).columns()->empty()) continue;
    std::vector<std::string> names;
    for (const Result& result : results) names.push_back(result.name);
    const auto field = std::ranges::find_if(names, [&](const std::string& one) { return one.ends_with('.' + name); });
    const std::optional<std::string> guess = field != names.end() ? *field : base::nearest(name, names);
    const std::string known = names.empty() ? "it has none" : fmt::format("it has `{}`", fmt::join(names, "`, `"));
    throw Refusal(
        fmt::format("--watch: the program has no state, value or check `{}`{}", name, base::advice(guess, known)));
  }
}

Column column_of(const std::string& name, const ir::Format& format, std::size_t component) {
  return {.name = name + runtime::component_suffix(format, component),
          .kind = format.kind,
          .unit = format.unit,
          .si = runtime::si_unit_name(format.unit),
          .choices = format.choices};
}

}  // namespace lusine::sweep
