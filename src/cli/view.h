// Showing a program as a live page, for every command that does.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "web/subject.h"

namespace lusine::cli {

struct ServerOptions {
  std::optional<std::string> port;
  bool no_open = false;

  std::vector<Option> server_options();  // --port, --no-open
};

// Prints the page's URL, opens it, and serves until the process ends. With `watch`, the source is a file's, and the
// page follows that file.
int serve(const web::Subject& subject, const ServerOptions& options, bool watch);

}  // namespace lusine::cli
