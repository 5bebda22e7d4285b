// `lusine export`: writes a program's page as one file.
#include "web/export.h"

#include <fmt/format.h>

#include <filesystem>
#include <memory>

#include "cli/options.h"
#include "os/streams.h"

namespace lusine::cli {
namespace {

constexpr std::int64_t most_recorded_steps = 1'000'000'000'000;

struct ExportOptions : SharedOptions {
  std::optional<std::string> out;
};

int export_page(const ExportOptions& options) {
  os::outlive_listeners();
  const web::Subject subject{options.source(), options.simulation()};
  web::RecordingLimits limits;
  if (options.steps) limits.steps = parse_count("--steps", *options.steps, 0, most_recorded_steps);
  const std::string path = options.out.value_or(std::filesystem::path(options.file).stem().string() + ".html");
  options.ledger->claim(path);

  const web::Export page = web::export_page(subject, limits);
  options.ledger->write(path, page.html);
  const double megabytes = static_cast<double>(page.html.size()) / io::megabyte;
  fmt::print("Wrote {} ({:.2f} MB). {}\n", path, megabytes, page.summary);
  if (page.fault.empty()) return done;
  fmt::print(stderr, "{}\nThe recording ends with this fault.\n", page.fault);
  return failed;
}

}  // namespace

Command export_command() {
  const auto options = std::make_shared<ExportOptions>();
  Command command{.name = "export", .summary = "Write a program's live page as one file that needs no server"};
  command.add(options->program_options());
  command.add({options->page_precision_option(),
               {"--steps", "N", "Record so many steps for readers without WebGPU, for a run too heavy to watch",
                &options->steps},
               {"--out", "FILE", "Default: the program's name with .html", &options->out}});
  command.run = [options] { return export_page(*options); };
  return command;
}

}  // namespace lusine::cli
