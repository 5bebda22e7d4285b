// `lusine run`: steps a program to its end, and reports.
#include <fmt/format.h>

#include <memory>

#include "cli/options.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "runtime/compile.h"
#include "runtime/csv_output.h"
#include "runtime/json.h"

namespace lusine::cli {
namespace {

struct RunOptions : SharedOptions {
  std::optional<std::string> out;
};

int run(const RunOptions& options) {
  runtime::Options how = options.simulation();
  how.compiler.record = options.out.has_value();
  runtime::Simulation simulation(runtime::load_source(options.file), how);
  const std::optional<std::int64_t> limit = options.step_limit(simulation.program());

  std::optional<runtime::OutputFolder> folder;
  std::optional<runtime::CsvOutput> tables;
  if (options.out) tables.emplace(simulation, folder.emplace(*options.out));

  const runtime::Run finished = run_with_progress(simulation, limit);

  // The report comes first, so that it is not lost if the files cannot be written.
  const auto json = [&] { return runtime::run_json(simulation, finished, how.compiler.overrides); };
  fmt::print("{}", options.json ? json() : report(simulation, finished));
  std::fflush(stdout);
  if (options.out) {
    tables->finish();
    folder->commit(json());
    if (!options.json) fmt::print("Wrote {} to {}\n", counted(folder->size(), "file"), *options.out);
  }
  if (finished.interrupted) return interrupted_status().value_or(failed);
  return runtime::all_pass(runtime::read_checks(simulation)) ? done : check_failed;
}

}  // namespace

Command run_command() {
  const auto options = std::make_shared<RunOptions>();
  Command command{.name = "run", .summary = "Run a program, and print its values and checks"};
  command.add(options->program_options());
  command.add(options->length_options());
  command.add(options->device_options());
  command.add({options->json_option(), {"--out", "DIR", "Write series and collections there", &options->out}});
  command.run = [options] { return run(*options); };
  return command;
}

}  // namespace lusine::cli
