// `lusine run`: steps a program to its end, and reports.
#include <fmt/format.h>

#include <memory>

#include "cli/options.h"
#include "cli/pictures.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "runtime/compile.h"
#include "runtime/csv_output.h"
#include "runtime/json.h"

namespace lusine::cli {
namespace {

struct RunOptions : SharedOptions {
  std::optional<std::string> out;
  PictureFlags pictures;
};

int run(const RunOptions& options) {
  const draw::PictureOptions wanted = options.pictures.parse(options.out.has_value());
  draw::Pictures pictures(wanted);
  runtime::Options how = options.simulation();
  how.compiler.record = wanted.any();
  runtime::Simulation simulation(runtime::load_source(options.file), how);
  const std::optional<std::int64_t> limit = options.step_limit(simulation.program());

  std::optional<runtime::OutputFolder> folder;
  std::optional<runtime::CsvOutput> tables;
  if (options.out) tables.emplace(simulation, folder.emplace(*options.out));
  pictures.watch(simulation);
  std::vector<runtime::OutputFile*> stills;
  if (options.out) {
    for (const std::string& name : pictures.still_names()) stills.push_back(&folder->add(name, ".png"));
  }

  const runtime::Run finished = run_with_progress(simulation, limit, &pictures);

  // The report comes first, so that it is not lost if the files cannot be written.
  const auto json = [&] { return runtime::run_json(simulation, finished, how.compiler.overrides); };
  fmt::print("{}", options.json ? json() : report(simulation, finished));
  std::fflush(stdout);
  if (options.out) {
    tables->finish();
    for (std::size_t i = 0; const std::string& png : pictures.stills()) stills[i++]->write(png);
    folder->commit(json());
    if (!options.json) fmt::print("Wrote {} to {}\n", counted(folder->size(), "file"), *options.out);
  }
  write_pictures(pictures, wanted, options.json);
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
  command.add(
      {options->json_option(), {"--out", "DIR", "Write series, collections and their pictures there", &options->out}});
  command.add(options->pictures.options());
  command.run = [options] { return run(*options); };
  return command;
}

}  // namespace lusine::cli
