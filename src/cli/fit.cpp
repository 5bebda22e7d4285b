// `lusine fit`: the settings that bring a program nearest to measured data, with their errors.
#include "fit/fit.h"

#include <fmt/format.h>

#include <chrono>

#include "base/embedded.h"
#include "cli/ending.h"
#include "cli/fit_plot.h"
#include "cli/options.h"
#include "cli/sensitivity.h"
#include "cli/terminal.h"
#include "io/table.h"
#include "os/environment.h"
#include "os/streams.h"
#include "output/json.h"
#include "runtime/warnings.h"
#include "runtime/widgets.h"
#include "sweep/plot.h"

namespace lusine::cli {
namespace {

using Clock = std::chrono::steady_clock;

// Between lines of progress, and before the first.
constexpr std::chrono::milliseconds progress_interval{300};

struct FitOptions : SharedOptions {
  std::optional<std::string> data;
  std::vector<std::string> vary;
  std::optional<std::string> plot;
};

fit::Result fit_with_progress(runtime::Simulation& simulation, const fit::Data& data) {
  if (!os::is_terminal(os::Stream::errors)) return fit::fit(simulation, data);
  const std::shared_ptr<void> wipe(nullptr, [](void*) { std::fputs("\r\x1B[K", stderr); });
  return fit::fit(simulation, data, [shown = Clock::now()](int runs, double least) mutable {
    if (Clock::now() - shown < progress_interval) return;
    shown = Clock::now();
    fmt::print(stderr, "\rrun {}, least sum of squares {:.6g}\x1B[K", runs, least);
  });
}

std::string correlations(const fit::Result& result) {
  std::vector<Row> rows;
  for (std::size_t i = 0; i < result.fitted.size(); ++i) {
    Row& row = rows.emplace_back(Row{{result.fitted[i].number.name}});
    for (const double value : std::span(result.correlation[i]).first(i + 1))
      row.push_back({std::isnan(value) ? "    ?" : fmt::format("{: .2f}", value)});
  }
  return "\n" + styled("Correlations", Style::strong) + "\n" + columns(rows);
}

std::string goodness(const fit::Data& data, const fit::Result& result) {
  const std::string freedom = counted(result.degrees_of_freedom, "degree") + " of freedom";
  if (result.errors_given) return fmt::format("χ² is {:.4g} for {}.\n", result.chi_square, freedom);
  std::string text;
  const auto all = static_cast<double>(data.count(data.times.size()));
  for (std::size_t i = 0; i < data.columns.size(); ++i) {
    double squares = 0;
    double count = 0;
    for (const double residual : result.curves[i].residuals) {
      squares += std::isnan(residual) ? 0 : residual * residual;
      count += std::isnan(residual) ? 0 : 1;
    }
    const double scatter = std::sqrt(squares / count * all / static_cast<double>(result.degrees_of_freedom));
    const fit::Number& number = data.columns[i].of;
    text += fmt::format("{} scatters by {} about the fit.\n", styled(number.name, Style::plain),
                        units::format_value(scatter, runtime::difference_unit(number.format.unit), 2));
  }
  return text + fmt::format("The errors come from that scatter, with {}.\n", freedom);
}

std::string describe(const ir::Program& program, const fit::Data& data, const fit::Result& result, double seconds) {
  const auto count = static_cast<std::int64_t>(data.count(data.times.size()));
  const std::string& name = program.interface.name.empty() ? program.sources->front().name : program.interface.name;
  std::string text = fmt::format("{}: {}, {} in {}\n\n", styled(name, Style::strong), counted(count, "measurement"),
                                 counted(result.runs, "run"), duration(seconds));
  std::vector<Row> rows;
  rows.reserve(result.fitted.size());
  for (const fit::Fitted& one : result.fitted)
    rows.push_back({{one.number.name}, {runtime::show_uncertain(one.number.format, {&one.value, 1}, {&one.error, 1})}});
  text += columns(rows) + (rows.size() > 1 ? correlations(result) : "") + "\n" + goodness(data, result);
  if (result.by_differences) text += "The derivatives through rigid bodies are central differences.\n";
  for (const std::string& failure : result.failures)
    text += "\n" + styled("The fit failed: " + failure + ".", Style::bad) + "\n";
  return text;
}

int fit_to_data(const FitOptions& options) {
  if (!options.data || options.vary.empty())
    throw Refusal("`fit` needs --data and --vary, as in --data swing.csv --vary length,damping");
  const auto format = options.plot ? sweep::plot_format(*options.plot) : draw::PictureFormat::png;
  if (options.plot) os::outlive_listeners();
  runtime::Options how = options.simulation();
  how.compiler.record = false;
  how.compiler.fitted = true;
  how.compiler.varied = split_names("--vary", options.vary);
  const std::optional<std::string_view> built_in = base::embedded(*options.data);
  const std::string bytes = built_in && !std::filesystem::exists(*options.data)
                                ? std::string(*built_in)
                                : options.ledger->read(*options.data, io::table_size_limit);
  runtime::Simulation simulation(options.source(), how);
  const fit::Data data = fit::read_data(simulation.program(), *options.data, bytes);
  if (options.plot) options.ledger->claim(*options.plot);

  const Clock::time_point begin = Clock::now();
  fit::Result result = fit_with_progress(simulation, data);
  const double seconds = std::chrono::duration<double>(Clock::now() - begin).count();
  for (syntax::Diagnostic& warning : runtime::read_warnings(simulation)) result.warnings.push_back(std::move(warning));
  const Writer picture = [&] {
    if (!options.plot) return std::string();
    options.ledger->write(*options.plot, plot_fit(data, result, format));
    return wrote(*options.plot);
  };
  const auto tell = [&] {
    fmt::print("{}", options.json ? output::fit_json(simulation, result, how.compiler.overrides, seconds)
                                  : describe(simulation.program(), data, result, seconds));
    std::fflush(stdout);
    for (const syntax::Diagnostic& warning : result.warnings)
      fmt::print(stderr, "\n{}\n", syntax::render(*simulation.program().sources, warning));
    for (const std::string& failure : options.json ? result.failures : std::vector<std::string>{})
      fmt::print(stderr, "error: {}\n", failure);
  };
  write_then_report({picture}, tell, options.json);
  return result.failures.empty() ? done : check_failed;
}

}  // namespace

Command fit_command() {
  const auto options = std::make_shared<FitOptions>();
  Command command{.name = "fit", .summary = "Fit settings to measured data, with error bars"};
  command.add(options->program_options());
  command.add({
      {"--data", "FILE", "A table with a column of time, and others named as state or as a series", &options->data},
      {"--vary", "NAME[,NAME...]", "The settings to fit. They start from --set, and keep within their sliders",
       &options->vary},
      {"--plot", "FILE", "Draw the data, the fit and the residuals, as PNG, SVG or PDF", &options->plot},
  });
  command.add(options->device_options());
  command.add({options->json_option()});
  command.run = [options] { return fit_to_data(*options); };
  return command;
}

}  // namespace lusine::cli
