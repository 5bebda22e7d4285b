// `lusine chain`: masses and springs in a row, with no program to write.
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <numbers>

#include "base/errors.h"
#include "chain/results.h"
#include "cli/chain_options.h"
#include "cli/options.h"
#include "cli/pictures.h"
#include "cli/progress.h"
#include "cli/terminal.h"
#include "cli/view.h"
#include "os/streams.h"

namespace lusine::cli {
namespace {

// A longer list is printed with its middle left out.
constexpr std::size_t most_printed = 20;

// A greater change in the energy shows in the motion.
constexpr double notable_change = 0.01;

struct ChainOptions : SharedOptions, ServerOptions {
  ChainFlags flags;
  PictureFlags pictures;
  std::optional<std::string> csv;
  bool shapes = false;
  bool matrix = false;
  bool view = false;
};

// The program is not the user's, so a fault in it is told without its place.
std::string cause_of(const std::exception& fault) {
  constexpr std::string_view label = "error: ";
  const std::string_view message = fault.what();
  const std::size_t begin = message.find(label);
  if (begin == std::string_view::npos) return std::string(message);
  return std::string(message.substr(begin + label.size(), message.find('\n') - begin - label.size()));
}

std::unique_ptr<runtime::Simulation> begin(const chain::Program& program, runtime::Options how) {
  how.compiler.files = program.files();
  try {
    auto simulation = std::make_unique<runtime::Simulation>(program.source(), how);
    simulation->start();
    return simulation;
  } catch (const Refusal& refusal) {
    throw Refusal(cause_of(refusal));
  } catch (const Failure& failure) {
    throw Failure(cause_of(failure));
  }
}

chain::Results finish(runtime::Simulation& simulation, const std::function<runtime::Run()>& run) {
  try {
    return chain::read_results(simulation, run());
  } catch (const Failure& failure) {
    const std::string cause = cause_of(failure);
    // Nothing in a chain can collide, so the integrator's own guess at the cause would mislead.
    if (cause.find("collapsed") != std::string::npos) {
      throw Failure(cause.substr(0, cause.find(':')) +
                    "; either the springs have given way, or the tolerance cannot be met");
    }
    if (cause.find("finite") == std::string::npos) throw Failure(cause);
    throw Failure(
        fmt::format("by the time {:.6g} s the motion had grown past what numbers can hold; either dt is too "
                    "long, or the springs have given way",
                    simulation.read(simulation.quantity("run.time")).front()));
  }
}

std::vector<Row> shortened(std::size_t count, Row heading, const std::function<Row(std::size_t)>& row) {
  for (Cell& cell : heading) cell.style = Style::faint;
  std::vector<Row> rows = {heading};
  for (std::size_t index = 0; index < count; ++index) {
    if (count > most_printed && index == most_printed / 2) {
      rows.push_back({{"…"}});
      index = count - most_printed / 2;
    }
    rows.push_back(row(index));
  }
  return rows;
}

Cell figure(double value) { return {fmt::format("{: .7g}", value)}; }

std::string matrix_text(std::string_view title, const chain::Matrix& matrix) {
  constexpr double noise = 1e-12;  // What rounding leaves at a mode's node.
  std::vector<Row> rows;
  for (const std::vector<double>& numbers : matrix) {
    Row& row = rows.emplace_back();
    const double largest = std::max(std::ranges::max(numbers), -std::ranges::min(numbers));
    for (const double number : numbers) row.push_back(figure(std::abs(number) > noise * largest ? number : 0));
  }
  return rows.empty() ? "" : fmt::format("\n{}\n{}", styled(title, Style::strong), columns(rows));
}

std::string modes_text(const std::vector<double>& frequencies) {
  if (frequencies.empty()) {
    return fmt::format("\nWith unequal masses or springs, frequencies are given for up to {} masses.\n",
                       chain::matrix_limit);
  }
  const auto mode = [&](std::size_t index) {
    const double rate = frequencies[index];
    return Row{
        {std::to_string(index + 1)}, figure(rate), rate > 0 ? figure(2 * std::numbers::pi / rate) : Cell{" none"}};
  };
  return fmt::format("\n{}\n{}", styled("Normal modes", Style::strong),
                     columns(shortened(frequencies.size(), {{"mode"}, {" frequency (rad/s)"}, {" period (s)"}}, mode)));
}

std::string report_chain(const chain::Experiment& experiment, const chain::Results& results) {
  const std::size_t count = experiment.chain.count;
  const auto mass = [&](std::size_t index) {
    return Row{{std::to_string(index + 1)}, figure(results.positions[index]), figure(results.velocities[index])};
  };
  std::string text =
      fmt::format("{} mass{} with {} ends, by {}: {} of the force in {}\n", count, count == 1 ? "" : "es",
                  chain::ends_names[static_cast<std::size_t>(experiment.chain.ends)], experiment.method,
                  counted(static_cast<std::int64_t>(results.evaluations), "evaluation"), duration(results.run.seconds));
  text += modes_text(results.frequencies);
  text += matrix_text("Their shapes, a row each", results.shapes);
  text += matrix_text("Stiffness matrix (N/m)", results.stiffness);
  const std::string when = fmt::format("{} {:.7g} s", results.run.interrupted ? "Interrupted at" : "At", results.time);
  text += fmt::format("\n{}\n{}", styled(when, Style::strong),
                      columns(shortened(count, {{"mass"}, {" displacement (m)"}, {" velocity (m/s)"}}, mass)));
  const double change = results.energy_change();
  if (change == 0) return text + fmt::format("\nThe energy stayed at {:.7g} J.\n", results.energy);
  return text + fmt::format("\nThe energy went from {:.7g} J to {:.7g} J: it {} {:.3g}%.\n", results.first_energy,
                            results.energy, change < 0 ? "lost" : "gained", 100 * std::abs(change));
}

void warn_of_energy(const chain::Experiment& experiment, const chain::Results& results) {
  if (std::abs(results.energy_change()) < notable_change) return;
  const char* advice = experiment.method == "euler" ? "Euler's method gains energy at any step"
                       : experiment.adaptive()      ? "a smaller --rtol would keep it better"
                                                    : "a shorter --dt would keep it better";
  fmt::print(stderr, "note: the energy changed by {:+.3g}%; {}\n", 100 * results.energy_change(), advice);
}

void refuse_clashes(const ChainOptions& options) {
  const PictureFlags& pictures = options.pictures;
  if (options.view &&
      (options.json || options.csv || options.shapes || options.matrix || pictures.plot || pictures.animate)) {
    throw Refusal("--view shows a page, and cannot also print or write results; run the command twice");
  }
  if (!options.view && (options.port || options.no_open)) throw Refusal("--port and --no-open are for --view");
  if (options.flags.interval && !options.csv) throw Refusal("--interval is the time between the rows of --csv");
}

int view(const ChainOptions& options, const chain::Experiment& experiment, runtime::Options how) {
  // The page shows the same numbers as the command.
  how.compiler.precision = ir::Precision::double_;
  const chain::Program program(experiment, chain::Purpose::page);
  begin(program, how);
  how.compiler.files = program.files();
  return serve({.source = program.source(), .options = how, .speed = experiment.speed}, options, false);
}

int run(const ChainOptions& options) {
  refuse_clashes(options);
  draw::PictureOptions wanted = options.pictures.parse(options.ledger);
  wanted.plots_scenes = false;
  draw::Pictures pictures(wanted);
  runtime::Options how = options.simulation();
  chain::Experiment experiment = options.flags.parse(*options.ledger);
  experiment.speed = wanted.speed.value_or(1);
  experiment.look.background = options.pictures.background.value_or("");
  if (options.view) return view(options, experiment, how);
  const chain::Chain& chain = experiment.chain;
  if ((options.shapes || options.matrix) && chain.count > chain::matrix_limit) {
    throw Refusal(
        fmt::format("--shapes and --matrix take at most {} masses, not {}", chain::matrix_limit, chain.count));
  }

  if (options.csv || wanted.any()) os::outlive_listeners();
  if (options.csv) options.ledger->claim(*options.csv);
  std::vector<Writer> writers = claim_pictures(pictures, wanted, *options.ledger);

  // A table and pictures look at different moments, so each has a run of its own. The motion is the same in both.
  std::optional<io::AtomicFile> table;
  std::unique_ptr<runtime::Simulation> simulation;
  chain::Results results;
  if (options.csv) {
    const chain::Program program(experiment, chain::Purpose::table);
    how.compiler.record = false;
    simulation = begin(program, how);
    io::AtomicFile& file = table.emplace(*options.csv);
    defer_interruption();
    const auto go_on = [] { return !interrupted_status(); };
    results = finish(*simulation, [&] { return chain::tabulate(*simulation, program.steps(), file, go_on); });
  }
  const bool pictured = !options.csv || (wanted.any() && !results.run.interrupted);
  if (pictured) {
    const chain::Program program(experiment, chain::Purpose::pictures);
    how.compiler.record = wanted.any();
    simulation = begin(program, how);
    pictures.watch(*simulation);
    results = finish(*simulation, [&] { return run_with_progress(*simulation, program.steps(), &pictures); });
  }

  if (chain::has_modes(chain)) results.frequencies = chain::frequencies(chain);
  if (options.shapes) results.shapes = chain::mode_shapes(chain, 0, chain.count);
  if (options.matrix) results.stiffness = chain::stiffness_matrix(chain);
  if (!pictured) writers.clear();
  if (table) {
    writers.insert(writers.begin(), [&] {
      table->commit();
      return wrote(*options.csv);
    });
  }
  const auto tell = [&] {
    fmt::print("{}", options.json ? chain::results_json(experiment, results) : report_chain(experiment, results));
    std::fflush(stdout);
    if (!experiment.adaptive() && (options.flags.rtol || options.flags.atol)) {
      fmt::print(stderr, "note: {} takes steps of --dt, and has no use for a tolerance\n", experiment.method);
    }
    warn_of_energy(experiment, results);
  };
  write_then_report(writers, tell, options.json);
  return results.run.interrupted ? interrupted_status().value_or(failed) : done;
}

}  // namespace

Command chain_command() {
  const auto options = std::make_shared<ChainOptions>();
  Command command{.name = "chain", .summary = "Move a row of masses and springs, with no program to write"};
  command.add(options->flags.motion_options());
  command.add({{"--csv", "FILE", "Write each mass's displacement through the run", &options->csv},
               {"--shapes", "", "Give the shapes of the normal modes", &options->shapes},
               {"--matrix", "", "Give the stiffness matrix", &options->matrix},
               options->json_option()});
  command.add(options->pictures.options("each displacement against time", "the masses and springs"));
  command.add(options->flags.look_options());
  command.add({{"--view", "", "Open the chain as a live page, on which a mass can be dragged", &options->view}});
  command.add(options->server_options());
  command.add({options->threads_option()});
  command.run = [options] { return run(*options); };
  return command;
}

}  // namespace lusine::cli
