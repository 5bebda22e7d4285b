// `lusine view`: serves a program's live page.
#include "cli/view.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <memory>

#include "cli/options.h"
#include "runtime/compile.h"
#include "web/viewer.h"

namespace lusine::cli {
namespace {

constexpr int highest_port = 65535;

struct ViewOptions : SharedOptions, ServerOptions {};

// The URL has been printed, so a machine without a desktop loses nothing.
void open_in_browser(std::string url) {
  std::string opener = "xdg-open";
  char* const arguments[] = {opener.data(), url.data(), nullptr};
  posix_spawn_file_actions_t quiet;
  posix_spawn_file_actions_init(&quiet);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&quiet, stream, "/dev/null", O_RDWR, 0);
  }
  // In a session of its own, the browser outlives the Ctrl-C that ends the server.
  posix_spawnattr_t apart;
  posix_spawnattr_init(&apart);
  posix_spawnattr_setflags(&apart, POSIX_SPAWN_SETSID);
  pid_t child = 0;
  posix_spawnp(&child, opener.c_str(), &quiet, &apart, arguments, environ);
  posix_spawnattr_destroy(&apart);
  posix_spawn_file_actions_destroy(&quiet);
}

}  // namespace

std::vector<Option> ServerOptions::server_options() {
  return {{"--port", "N", "Default: any that is free", &port}, {"--no-open", "", "Do not open a browser", &no_open}};
}

int serve(const web::Subject& subject, const ServerOptions& options, bool watch) {
  const auto port = static_cast<int>(options.port ? parse_count("--port", *options.port, 0, highest_port) : 0);
  web::Viewer viewer(subject, watch);
  if (!viewer.diagnostics().empty()) fmt::print(stderr, "{}\n", viewer.diagnostics());
  web::Server server(port, [&](const web::Request& request) { return viewer.answer(request); });
  fmt::print("Serving {} at {}\nPress Ctrl-C to stop.\n", subject.source.path, server.url());
  std::fflush(stdout);
  if (!options.no_open) open_in_browser(server.url());
  // A page that is closed in the middle of an answer must not end the server.
  std::signal(SIGPIPE, SIG_IGN);
  server.run();
  return done;
}

Command view_command() {
  const auto options = std::make_shared<ViewOptions>();
  Command command{.name = "view", .summary = "Serve a program's live page, which follows the file as it is saved"};
  command.add(options->program_options());
  command.add({options->page_precision_option()});
  command.add(options->server_options());
  command.run = [options] {
    return serve({runtime::load_source(options->file), options->simulation()}, *options, true);
  };
  return command;
}

}  // namespace lusine::cli
