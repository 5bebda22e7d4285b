#include "sweep/study.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/errors.h"
#include "runtime/run.h"
#include "sweep/ending.h"
#include "sweep/grid.h"
#include "sweep/readout.h"
#include "sweep/values.h"

namespace lusine::sweep {
namespace {

// Every whole number up to this is exact in a double.
constexpr double most_steps = 9e15;

struct Refined {
  Swept setting;
  int halvings = 1;            // From one run to the next.
  std::vector<double> firsts;  // Each component in the first run.

  bool counts() const { return setting.format.kind != ir::Kind::real; }
  bool is_time() const { return setting.format.unit.dimension == units::base_dimension(units::time); }

  std::vector<double> at(std::size_t level) const {
    const int power = halvings * static_cast<int>(level);
    std::vector<double> values = firsts;
    for (double& value : values) value = std::ldexp(value, counts() ? power : -power);
    return values;
  }
};

std::vector<double> first_values(const ir::Program& program, const Swept& setting) {
  for (const ir::Collection& lattice : program.interface.collections) {
    if (lattice.name + ".extent" != setting.name) continue;
    throw Refusal(
        "more cells at the same spacing make the domain larger, not finer; refine a setting from which both "
        "follow, as in `extent = settings.cells, spacing = 1 m / settings.cells`");
  }
  if (!is_number(setting.format.kind)) throw Refusal("only a number can be refined");
  std::vector<double> values;
  const auto quantity = std::ranges::find(program.interface.quantities, setting.name, &ir::Quantity::name);
  for (const ir::VariableId variable : quantity->variables)
    values.push_back(program.variables[ir::at(variable)].initial * setting.format.scale);
  if (std::ranges::count(values, 0.0) > 0) throw Refusal("it is zero; give it a value to start from with --set");
  return values;
}

void write_levels(Refined& refined, std::size_t levels) {
  Swept& setting = refined.setting;
  for (std::size_t level = 0; level < levels; ++level) {
    setting.texts.push_back(exact_text(setting.format, refined.at(level)));
    ir::parse_setting(setting.format, setting.texts.back());
  }
}

std::vector<Refined> refine(const ir::Program& program, const std::vector<std::string>& names, std::size_t levels) {
  std::vector<Refined> all;
  for (const std::string& name : names) {
    try {
      const Swept setting = find_swept(program.interface, name);
      auto known = std::ranges::find_if(all, [&](const Refined& one) { return one.setting.name == setting.name; });
      const Refined fresh{setting, known == all.end() ? 1 : known->halvings + 1, first_values(program, setting)};
      write_levels(known == all.end() ? all.emplace_back(fresh) : * known = fresh, levels);
    } catch (const Refusal& refusal) {
      throw Refusal(fmt::format("--refine {}: {}", name, refusal.what()));
    }
  }
  if (all.front().halvings > 1)
    throw Refusal(
        fmt::format("the order is measured against the first --refine, so `{}` can be named only once", names[0]));
  return all;
}

Column watched_column(const ir::Program& program, const std::string& name) {
  require_watched(program, {name});
  const Columns columns = *Readout(program, {name}).columns();
  if (columns.size() > 1)
    throw Refusal(fmt::format("--watch needs one number; name a component, such as `{}`", columns[0].name));
  if (columns[0].kind != ir::Kind::real)
    throw Refusal(fmt::format("--watch needs a `float`, and `{}` is not one", name));
  return columns[0];
}

// Halving the step and keeping their number would end each run at another time.
void scale_steps(Study& study, const ir::Program& program, const Refined& step, std::size_t levels) {
  const std::optional<std::int64_t> first = study.job.limit_for(0, program);
  study.job.limits.clear();
  for (std::size_t level = 0; level < levels; ++level) {
    study.step_lengths.push_back(step.at(level)[0]);
    if (!first) continue;
    const double steps = static_cast<double>(*first) * (step.firsts[0] / study.step_lengths.back());
    if (steps > most_steps) throw Refusal(fmt::format("the finest run would take {:g} steps or more", steps));
    study.job.limits.push_back(static_cast<std::int64_t>(steps));
  }
}

void plan_ends(Study& study, const ir::Program& program) {
  Job& job = study.job;
  const std::optional<ir::Quantity>& clock = program.interface.clock.ends;
  if (clock && !Readout(program, {clock->name}).columns()->empty()) {
    study.clock = column_of(clock->name, clock->format, 0);
    job.watched.push_back(clock->name);
  }
  study.stops_itself = program.calls_stop;
  study.condition = job.compiler.until;
  if (study.condition.empty() && study.stops_itself) study.condition = stop_condition(job.source.text).value_or("");
  if (const std::optional<std::string> gap = gap_of(study.condition)) locate_ends(job, *gap);
}

}  // namespace

Study plan_study(Job job, const std::vector<std::string>& refined, const std::string& watched, std::size_t levels) {
  const ir::Program program = check_program(job);
  const std::vector<Refined> settings = refine(program, refined, levels);
  const Refined& first = settings.front();
  const bool single = program.precision == ir::Precision::single;
  Study study{.job = std::move(job),
              .program = program.interface.name,
              .setting = column_of(first.setting.name, first.setting.format, 0),
              .watched = watched_column(program, watched),
              .epsilon = single ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon()};
  for (std::size_t level = 0; level < levels; ++level) study.sizes.push_back(first.at(level)[0]);
  study.job.watched = {study.watched.name};
  const auto step = std::ranges::find_if(settings, &Refined::is_time);
  if (step != settings.end()) scale_steps(study, program, *step, levels);
  plan_ends(study, program);
  for (const Refined& one : settings) study.job.swept.push_back(one.setting);
  return study;
}

}  // namespace lusine::sweep
