// `lusine view`: serves a program's live page.
#include "cli/view.h"

#include <fmt/format.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>

#include "base/errors.h"
#include "cli/options.h"
#include "driver/compile.h"
#include "os/process.h"
#include "web/viewer.h"

namespace lusine::cli {
namespace {

constexpr int highest_port = 65535;

struct ViewOptions : SharedOptions, ServerOptions {};

// The same each time that a program is viewed, so that a page that was left open finds its server again. The range lies
// below the ports that the system hands out.
int usual_port(const std::string& path) {
  constexpr std::size_t first = 20'000;
  constexpr std::size_t count = 10'000;
  return static_cast<int>(first +
                          std::filesystem::hash_value(std::filesystem::absolute(path).lexically_normal()) % count);
}

}  // namespace

std::vector<Option> ServerOptions::server_options() {
  return {{"--port", "N", "Default: the program's usual one, or any that is free", &port},
          {"--no-open", "", "Do not open a browser", &no_open}};
}

int serve(const web::Subject& subject, const ServerOptions& options, bool watch) {
  const auto port = static_cast<int>(options.port ? parse_count("--port", *options.port, 0, highest_port) : 0);
  web::Viewer viewer(subject, watch);
  if (!viewer.diagnostics().empty()) fmt::print(stderr, "{}\n", viewer.diagnostics());
  const auto answer = [&](const web::Request& request) { return viewer.answer(request); };
  std::optional<web::Server> server;
  try {
    server.emplace(options.port ? port : usual_port(subject.source.path), answer);
  } catch (const Failure&) {
    if (options.port) throw;
    server.emplace(0, answer);
  }
  fmt::print("Serving {} at {}\nPress Ctrl-C to stop.\n", subject.source.path, server->url());
  std::fflush(stdout);
  // The URL has been printed, so a machine without a desktop loses nothing.
  if (!options.no_open) os::launch({"xdg-open", server->url()});
  server->run();
  return done;
}

Command view_command() {
  const auto options = std::make_shared<ViewOptions>();
  Command command{.name = "view", .summary = "Serve a program's live page, which follows the file as it is saved"};
  command.add(options->program_options());
  command.add({options->page_precision_option()});
  command.add(options->server_options());
  command.run = [options] {
    return serve({driver::load_source(options->file), options->simulation()}, *options, true);
  };
  return command;
}

}  // namespace lusine::cli
