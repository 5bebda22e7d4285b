#include "chain/results.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace lusine::chain {
namespace {

double read_number(runtime::Simulation& simulation, std::string_view name) {
  return simulation.read(simulation.quantity(name)).front();
}

std::vector<double> read_column(runtime::Simulation& simulation, std::string_view name) {
  const auto& collection = *std::ranges::find(simulation.interface().collections, name, &ir::Collection::name);
  return simulation.read(collection.fields.front(), 0, simulation.rows(collection));
}

std::string json_of(double value) { return std::isfinite(value) ? fmt::format("{}", value) : "null"; }

std::string json_of(const std::vector<double>& values) {
  std::string list;
  for (const double value : values) list.append(list.empty() ? "" : ", ").append(json_of(value));
  return values.empty() ? "null" : "[" + list + "]";
}

// A key with its comma, or nothing for an empty matrix.
std::string json_of(std::string_view key, const Matrix& matrix) {
  std::vector<std::string> rows;
  for (const std::vector<double>& row : matrix) rows.push_back(json_of(row));
  return rows.empty() ? "" : fmt::format("  \"{}\": [\n    {}\n  ],\n", key, fmt::join(rows, ",\n    "));
}

}  // namespace

Results read_results(runtime::Simulation& simulation, const runtime::Run& run) {
  return {.time = read_number(simulation, "run.time"),
          .positions = read_column(simulation, "displacement"),
          .velocities = read_column(simulation, "velocity"),
          .first_energy = read_number(simulation, "run.first_energy"),
          .energy = read_number(simulation, "run.energy"),
          .evaluations = read_number(simulation, "run.evaluations"),
          .compile_seconds = simulation.compile_seconds(),
          .run = run};
}

runtime::Run tabulate(runtime::Simulation& simulation, std::int64_t steps, io::AtomicFile& file,
                      const std::function<bool()>& go_on) {
  file.write("time [s]");
  const std::size_t count = read_column(simulation, "displacement").size();
  for (std::size_t site = 1; site <= count; ++site) file.write(fmt::format(",x{} [m]", site));
  file.write("\n");
  while (true) {
    // Fifteen digits hide the rounding of a multiple of the interval.
    file.write(fmt::format("{:.15g},{}\n", read_number(simulation, "run.time"),
                           fmt::join(read_column(simulation, "displacement"), ",")));
    const bool finished = simulation.stopped() || simulation.steps() >= steps;
    if (finished || !go_on()) return {.seconds = simulation.step_seconds(), .interrupted = !finished};
    simulation.step(1);
  }
}

std::string results_json(const Experiment& experiment, const Results& results) {
  return fmt::format(
      "{{\n"
      "  \"count\": {},\n  \"ends\": \"{}\",\n  \"method\": \"{}\",\n  \"time\": {},\n"
      "  \"positions\": {},\n  \"velocities\": {},\n  \"frequencies\": {},\n{}{}"
      "  \"energy\": {{\"start\": {}, \"end\": {}}},\n  \"evaluations\": {:.0f},\n  \"interrupted\": {},\n"
      "  \"seconds\": {{\"compile\": {}, \"run\": {}}}\n"
      "}}\n",
      experiment.chain.count, ends_names[static_cast<std::size_t>(experiment.chain.ends)], experiment.method,
      results.time, json_of(results.positions), json_of(results.velocities), json_of(results.frequencies),
      json_of("shapes", results.shapes), json_of("stiffness_matrix", results.stiffness), json_of(results.first_energy),
      json_of(results.energy), results.evaluations, results.run.interrupted, results.compile_seconds,
      results.run.seconds);
}

}  // namespace lusine::chain
