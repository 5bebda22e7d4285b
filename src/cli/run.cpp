// `lusine run`: steps a program to its end, and reports.
#include <fmt/format.h>

#include <memory>

#include "cli/options.h"
#include "cli/pictures.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "cli/run_files.h"
#include "cli/sensitivity.h"
#include "os/streams.h"
#include "output/json.h"
#include "runtime/printing.h"
#include "runtime/warnings.h"

namespace lusine::cli {
namespace {

struct RunOptions : SharedOptions {
  FileFlags files;
  PictureFlags pictures;
  std::vector<std::string> sensitivities;
  bool profile = false;
};

int run(const RunOptions& options) {
  const draw::PictureOptions wanted = options.pictures.parse(options.ledger, options.files.out.has_value());
  if (wanted.any() || options.files.checkpoint) os::outlive_listeners();
  draw::Pictures pictures(wanted);
  runtime::Options how = options.simulation();
  how.compiler.record = wanted.any();
  const Varying varying(options.sensitivities, how.compiler);
  if (!how.compiler.varied.empty() && options.files.resume)
    throw Refusal("derivatives and uncertainties need the run from its start, so they cannot go with --resume");
  RunFiles files(options.files, *options.ledger);
  how.profile = options.profile;
  how.print = runtime::print_to(options.json ? stderr : stdout);
  runtime::Simulation simulation(options.source(), how);
  const std::optional<std::int64_t> limit = options.step_limit(simulation.program());
  const runtime::Uncertainties uncertainties = varying.uncertainties(simulation.program());

  std::optional<runtime::Sensitivity> sensitivity;
  const auto json = [&](const runtime::Run& run) {
    return output::run_json(simulation, run, how.compiler.overrides, sensitivity ? &*sensitivity : nullptr);
  };
  files.attach(simulation, how.compiler.overrides);
  std::vector<Writer> writers = claim_pictures(pictures, wanted, *options.ledger);
  pictures.watch(simulation, files.time());
  std::vector<output::OutputFile*> stills;
  if (output::OutputFolder* folder = files.folder()) {
    for (const std::string& name : pictures.still_names()) stills.push_back(&folder->add(name, ".png"));
  }
  files.begin([&] { return json({}); });

  const runtime::Run finished = run_with_progress(simulation, limit, &pictures, [&] { files.save_if_due(); });

  if (!how.compiler.varied.empty() && !finished.interrupted) sensitivity.emplace(simulation, how, uncertainties);
  std::string text =
      options.json ? json(finished) : report(simulation, finished, sensitivity ? &*sensitivity : nullptr);
  std::vector<syntax::Diagnostic> warnings = runtime::read_warnings(simulation);
  if (sensitivity) {
    if (!options.json && varying.wants_derivatives()) text += describe(simulation.program(), *sensitivity);
    if (!options.json) text += remarks_on(*sensitivity);
    warnings.insert(warnings.end(), sensitivity->warnings().begin(), sensitivity->warnings().end());
  }
  if (options.files.out || wanted.any()) {
    if (std::optional<syntax::Diagnostic> doubt = runtime::doubt_clock(simulation))
      warnings.push_back(std::move(*doubt));
  }
  const Writer checkpoint = [&] {
    files.save();
    return options.files.checkpoint
               ? fmt::format("Saved step {} in {}\n", simulation.steps(), *options.files.checkpoint)
               : "";
  };
  const Writer folder = [&] {
    if (!options.files.out) return std::string();
    for (std::size_t i = 0; const std::string& png : pictures.stills()) stills[i++]->write(png);
    return files.finish(json(finished)) + '\n';
  };
  const auto tell = [&] {
    fmt::print("{}", text);
    std::fflush(stdout);
    for (const syntax::Diagnostic& warning : warnings) {
      fmt::print(stderr, "\n{}\n", syntax::render(*simulation.program().sources, warning));
    }
  };
  writers.insert(writers.begin(), {checkpoint, folder});
  write_then_report(writers, tell, options.json);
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
  command.add({options->json_option()});
  command.add(options->files.options());
  command.add(options->pictures.options("the charts, or the scene if there are none,", "the scene"));
  command.add(
      {{"--sensitivity", "NAME[,NAME...]",
        "Also give the derivative of every result by these settings. For uncertainties, --set 'length=1+-0.01 m'",
        &options->sensitivities}});
  command.add({{"--profile", "", "Also report the time spent on each line of source", &options->profile}});
  command.run = [options] { return run(*options); };
  return command;
}

}  // namespace lusine::cli
