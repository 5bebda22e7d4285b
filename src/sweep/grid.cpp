#include "sweep/grid.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/advice.h"
#include "base/errors.h"
#include "driver/compile.h"
#include "io/table.h"
#include "io/text.h"
#include "runtime/widgets.h"
#include "sweep/readout.h"
#include "sweep/values.h"

namespace lusine::sweep {
namespace {

// Settings that vary together.
using Axis = std::vector<Swept>;

// Far more than `most_runs` rows of a few numbers need.
constexpr std::size_t cases_size_limit = 100 * io::megabyte;

struct Known {
  Swept setting;
  std::string brief;  // Less its struct's name.
};

std::vector<Known> known_settings(const ir::Interface& interface) {
  std::vector<Known> known;
  for (const ir::Quantity& quantity : interface.quantities) {
    if (!quantity.setting || ir::hidden(quantity)) continue;
    known.push_back(
        {{quantity.name, quantity.format, quantity.structural}, quantity.name.substr(quantity.name.find('.') + 1)});
  }
  for (const ir::Collection& collection : interface.collections) {
    const std::string name = collection.name + (collection.rank == 0 ? ".file" : ".extent");
    if (!collection.name.empty()) known.push_back({{name, {.kind = ir::Kind::text}, true}, name});
  }
  return known;
}

// A program may be whole only with what is swept, such as the name of its input.
ir::Program first_look(const Job& job, const std::vector<check::Override>& lists) {
  try {
    return check_program(job);
  } catch (const Refusal&) {
    std::vector<check::Override> firsts;
    for (const check::Override& list : lists) {
      if (list.text.find(" to ") == std::string::npos) firsts.push_back({list.name, split_list(list.text).front()});
    }
    return check_program(job, firsts);
  }
}

// Every collection has a name for its file or its extent, but only the checker knows whether that may be set.
void require_settable(const Job& job, const ir::Interface& interface, const Swept& setting) {
  if (std::ranges::count(interface.quantities, setting.name, &ir::Quantity::name) > 0) return;
  try {
    check_program(job, {{setting.name, setting.texts.front()}});
  } catch (const Refusal& refusal) {
    if (std::string_view(refusal.what()).find("has no setting") != std::string_view::npos) throw;
  }
}

// Gives `work` the list's setting, and names the list in what either refuses.
void with_list(const ir::Interface& interface, const check::Override& list, const std::function<void(Swept)>& work) {
  try {
    work(find_swept(interface, list.name));
  } catch (const Refusal& refusal) {
    throw Refusal(fmt::format("--over {}: {}", io::excerpt(list.name + '=' + list.text), refusal.what()));
  }
}

io::Cell cell_for(ir::Kind kind) {
  if (kind == ir::Kind::real) return io::Cell::real;
  if (kind == ir::Kind::text) return io::Cell::text;
  if (kind == ir::Kind::boolean) return io::Cell::boolean;
  if (kind == ir::Kind::enumeration) return io::Cell::choice;
  return kind == ir::Kind::integer ? io::Cell::integer : io::Cell::unsigned_integer;
}

// A name under which a file of cases may give a setting.
struct Heading {
  Swept setting;
  std::size_t first = 0;  // Of its components, among the table's columns.
};

std::vector<Heading> list_headings(const ir::Interface& interface, std::vector<io::WantedColumn>& wanted) {
  std::vector<Heading> headings;
  const auto add = [&](const Swept& setting, const std::string& name) {
    headings.push_back({setting, wanted.size()});
    const ir::Format& format = setting.format;
    for (std::size_t part = 0; part < runtime::components(format); ++part)
      wanted.push_back(
          {name + runtime::component_suffix(format, part), cell_for(format.kind), format.unit, format.choices});
  };
  const std::vector<Known> known = known_settings(interface);
  for (const auto& [setting, brief] : known) {
    if (brief != setting.name && std::ranges::count(known, brief, &Known::brief) == 1) add(setting, brief);
    add(setting, setting.name);
  }
  return headings;
}

Axis read_cases(const ir::Interface& interface, const std::string& path) {
  std::vector<io::WantedColumn> wanted;
  std::vector<Heading> headings = list_headings(interface, wanted);
  if (wanted.empty()) throw Refusal("the program has no settings, which are declared in a `host struct`");
  io::Table table = io::read_table(path, io::read_file(path, cases_size_limit), wanted);
  if (table.rows == 0) throw Refusal(fmt::format("{}: error: there are no cases below the header", path));
  if (table.rows > most_runs)
    throw Refusal(fmt::format("{}: error: it has {} cases, and the limit is {} runs", path, table.rows, most_runs));

  Axis axis;
  for (auto& [setting, first] : headings) {
    const auto parts = std::span(table.columns).subspan(first, runtime::components(setting.format));
    if (std::ranges::none_of(parts, &io::TableColumn::present)) continue;
    if (!std::ranges::all_of(parts, &io::TableColumn::present))
      throw Refusal(fmt::format("{}: error: `{}` needs a column for each of its components", path, setting.name));
    setting.texts = std::move(parts[0].texts);
    for (std::size_t row = 0; row < parts[0].numbers.size(); ++row) {
      std::vector<double> values;
      for (const io::TableColumn& part : parts) values.push_back(part.numbers[row]);
      setting.texts.push_back(exact_text(setting.format, values));
    }
    axis.push_back(std::move(setting));
  }
  return axis;
}

void refuse_repeats(const Job& job, const ir::Interface& interface) {
  for (const Swept& setting : job.swept) {
    if (std::ranges::count(job.swept, setting.name, &Swept::name) > 1)
      throw Refusal(fmt::format("`{}` is swept twice; give all its values in one list", setting.name));
    for (const check::Override& fixed : job.compiler.overrides) {
      if (!fixed.name.starts_with("lusine.") && find_swept(interface, fixed.name).name == setting.name)
        throw Refusal(fmt::format("`{}` is both swept and given by --set; leave out one", setting.name));
    }
  }
}

}  // namespace

Swept find_swept(const ir::Interface& interface, std::string_view name) {
  std::vector<Swept> matches;
  std::vector<std::string> names;
  for (const auto& [setting, brief] : known_settings(interface)) {
    if (setting.name == name) return setting;
    if (brief == name) matches.push_back(setting);
    names.push_back(brief);
  }
  if (matches.size() == 1) return matches[0];
  if (matches.size() > 1)
    throw Refusal(fmt::format("that could be `{}` or `{}`; write the whole name", matches[0].name, matches[1].name));
  throw Refusal(fmt::format("the program has no setting `{}`{}", name,
                            base::advice(name, names, "settings are in a `host struct`")));
}

void plan_grid(Job& job, const std::vector<std::string>& lists, const std::optional<std::string>& cases_file) {
  std::vector<check::Override> named(lists.size());
  std::ranges::transform(lists, named.begin(), driver::parse_override);
  const ir::Program program = first_look(job, named);
  require_watched(program, job.watched);

  std::vector<Axis> axes;
  if (cases_file) axes.push_back(read_cases(program.interface, *cases_file));
  // Counting comes first, so that too many are refused at once.
  std::size_t runs = cases_file ? axes[0][0].texts.size() : 1;
  for (const check::Override& list : named) {
    with_list(program.interface, list, [&](const Swept& setting) {
      runs *= count_values(setting.format, list.text);
      if (runs > most_runs) throw Refusal(fmt::format("that makes {} runs, and the limit is {}", runs, most_runs));
    });
  }
  for (const check::Override& list : named) {
    with_list(program.interface, list, [&](Swept setting) {
      setting.texts = expand(setting.format, list.text);
      axes.emplace_back().push_back(std::move(setting));
    });
  }
  for (Axis& axis : axes) {
    runs /= axis.front().texts.size();
    for (Swept& setting : axis) {
      require_settable(job, program.interface, setting);
      setting.stride = runs;
      job.swept.push_back(std::move(setting));
    }
  }
  refuse_repeats(job, program.interface);
}

}  // namespace lusine::sweep
