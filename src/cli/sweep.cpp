// `lusine sweep`: many runs, one table.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "base/errors.h"
#include "cli/ending.h"
#include "cli/many_runs.h"
#include "cli/progress.h"
#include "cli/terminal.h"
#include "draw/figure.h"
#include "io/text.h"
#include "os/streams.h"
#include "sweep/grid.h"
#include "sweep/json.h"
#include "sweep/plot.h"
#include "sweep/table_plot.h"

namespace lusine::cli {
namespace {

// Of a table that goes to a file.
constexpr std::size_t most_rows_shown = 40;

struct SweepOptions : ManyRunOptions {
  std::vector<std::string> over;
  std::optional<std::string> cases;
  std::vector<std::string> watch;
  std::optional<std::string> out;
  std::optional<std::string> plot;
};

std::string cell_text(const sweep::Cell& cell, const units::Unit& unit) {
  if (const auto* number = std::get_if<double>(&cell)) return fmt::format("{:.6g}", unit.from_si(*number) + 0.0);
  if (const auto* whole = std::get_if<std::int64_t>(&cell)) return std::to_string(*whole);
  if (const auto* flag = std::get_if<bool>(&cell)) return *flag ? "true" : "false";
  const auto* text = std::get_if<std::string>(&cell);
  return text != nullptr ? *text : "";
}

Row shown_row(const sweep::Table& table, const sweep::Row& row) {
  Row shown;
  const std::vector<sweep::Cell> cells = table.cells(row);
  for (std::size_t at = 0; at < cells.size(); ++at) {
    const sweep::Column& column = table.columns()[at];
    if (column.shown) shown.push_back({cell_text(cells[at], column.unit)});
  }
  const sweep::Status status = sweep::status_of(row);
  shown.push_back({std::to_string(row.steps)});
  shown.push_back(status == sweep::Status::ok
                      ? Cell{"ok", Style::good}
                      : Cell{fmt::format("{}: {}", sweep::name(status), sweep::reason_of(row)), Style::bad});
  if (!row.warnings.empty()) shown.push_back({"warning: " + sweep::warnings_text(row), Style::strong});
  return shown;
}

std::string summary(const sweep::Table& table, const sweep::Effort& effort) {
  std::string text = fmt::format("{} in {}", counted(std::ssize(table.rows()), "run"), duration(effort.seconds));
  if (effort.resumed > 0) text += fmt::format(", {} of them from before", effort.resumed);
  const std::int64_t failures = table.count(sweep::Status::failed);
  const std::int64_t misses = table.count(sweep::Status::check_failed);
  if (failures > 0) text += fmt::format("; {} failed", failures);
  if (misses > 0) text += fmt::format("; a check fails in {}", misses);
  const auto warned = std::ranges::count_if(table.rows(), [](const sweep::Row& row) { return !row.warnings.empty(); });
  if (warned > 0) text += fmt::format("; {} with warnings", warned);
  return styled(text + '.', failures + misses > 0 ? Style::bad : Style::good);
}

void print_table(const sweep::Table& table, const sweep::Effort& effort, bool saved) {
  std::vector<Row> rows(1);
  for (const sweep::Column& column : table.columns()) {
    if (column.shown) rows[0].push_back({heading(column.name, column.unit), Style::strong});
  }
  rows[0].insert(rows[0].end(), {{"steps", Style::strong}, {"status", Style::strong}});
  const std::size_t count = saved ? std::min(most_rows_shown, table.rows().size()) : table.rows().size();
  for (const sweep::Row& row : std::span(table.rows()).first(count)) rows.push_back(shown_row(table, row));
  fmt::print("{}", columns(rows));
  if (count < table.rows().size()) fmt::print("  and {} more\n", table.rows().size() - count);
  fmt::print("\n{}\n", summary(table, effort));
}

int run_sweep(const SweepOptions& options) {
  const auto begin = std::chrono::steady_clock::now();
  if (options.over.empty() && !options.cases)
    throw Refusal("`sweep` needs --over or --cases, as in --over 'stiffness=10, 20, 50 N/m'");
  if (options.out && io::lower_case(std::filesystem::path(*options.out).extension().string()) != ".csv")
    throw Refusal(fmt::format("--out needs a file whose name ends in .csv, not `{}`", *options.out));
  const auto format = options.plot ? sweep::plot_format(*options.plot) : draw::PictureFormat::png;
  if (options.out || options.plot) os::outlive_listeners();
  if (options.cases) options.ledger->note_read(*options.cases);
  sweep::Job job = options.job();
  job.watched = options.watch;
  sweep::plan_grid(job, options.over, options.cases);
  if (options.out || options.scheduler) sweep::gather_files(job);
  if (options.plot) {
    sweep::require_plottable(job);
    options.ledger->claim(*options.plot);
  }

  Attempt attempt;
  std::optional<io::Lock> lock;
  std::optional<sweep::Journal> journal;
  if (options.out) {
    const std::string partial = *options.out + ".partial";
    for (const std::string& path : {*options.out, partial}) options.ledger->claim(path);
    lock.emplace(*options.out);
    attempt.journal = &journal.emplace(partial, job, attempt.rows);
  }
  const std::size_t resumed = attempt.rows.size();
  if (resumed > 0) fmt::print(stderr, "note: resuming after {} of {} runs\n", resumed, job.runs());
  finish_runs(job, options, attempt);

  const sweep::Table table(job, std::move(attempt.rows));
  const bool whole = table.rows().size() == job.runs();
  const Writer csv = [&] {
    if (!whole || !options.out) return std::string();
    io::AtomicFile file(*options.out);
    table.write_csv(file);
    file.commit();
    journal->discard();
    journal.reset();
    return wrote(*options.out);
  };
  const Writer picture = [&] {
    if (!whole || !options.plot) return std::string();
    options.ledger->write(*options.plot, draw::picture({.charts = sweep::charts_of(table)}, format));
    return wrote(*options.plot);
  };
  const auto tell = [&] {
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - begin;
    const sweep::Effort effort{resumed, attempt.compilations, spent.count()};
    options.json ? sweep::print_json(stdout, table, effort) : print_table(table, effort, options.out.has_value());
  };
  write_then_report({csv, picture}, tell, options.json);
  if (!whole) {
    fmt::print(stderr, "note: interrupted after {} of {} runs; {}\n", table.rows().size(), job.runs(),
               options.out ? "the same command resumes it" : "a sweep with --out can be resumed");
    return interrupted_status().value_or(failed);
  }
  if (table.count(sweep::Status::failed) > 0) return failed;
  return table.count(sweep::Status::check_failed) > 0 ? check_failed : done;
}

}  // namespace

Command sweep_command() {
  const auto options = std::make_shared<SweepOptions>();
  return {"sweep", "Run a program with many settings, into one table",
          options->with({
              {"--over", "NAME=VALUES",
               "A setting's values: 'mass=1, 2, 5 kg', 'n=2 to 8 step 2' or 'dt=1 ms to 1 s count 4 log'. "
               "Several make a grid",
               &options->over},
              {"--cases", "FILE", "A CSV file with a column for each setting and a row for each run", &options->cases},
              {"--watch", "NAME", "Keep only this state, value or check. May be repeated", &options->watch},
              {"--out", "FILE.csv", "Write the table as CSV. An interrupted sweep then resumes", &options->out},
              {"--plot", "FILE", "Draw each result against the swept setting, as PNG, SVG or PDF", &options->plot},
          }),
          [options] { return run_sweep(*options); }};
}

}  // namespace lusine::cli
