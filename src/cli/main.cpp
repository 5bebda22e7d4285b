// The program `lusine`: its commands, and how each way of ending becomes an exit status.
#include <cstdio>
#include <exception>
#include <new>
#include <string_view>

#include "base/errors.h"
#include "cli/command.h"
#include "cli/completion.h"
#include "cli/progress.h"
#include "os/signals.h"
#include "os/streams.h"
#include "sweep/worker.h"

namespace {

// A message that has a place already says "error:" after it.
int complain(std::string_view message, int status) {
  const bool labelled = message.substr(0, message.find('\n')).find("error: ") != std::string_view::npos;
  std::fprintf(stderr, "%s%.*s\n", labelled ? "" : "error: ", static_cast<int>(message.size()), message.data());
  return status;
}

}  // namespace

extern "C" int lusine_main(int argument_count, char** arguments) {
  using namespace lusine::cli;
  lusine::os::guard_streams();
  // A limit on the size of files is then an error of the write, which is reported and leaves nothing behind.
  lusine::os::survive_file_size_limit();
  try {
    if (argument_count == 2 && arguments[1] == lusine::sweep::worker_flag) return lusine::sweep::serve();
    const std::vector<Command> commands = {
        run_command(),   check_command(),     view_command(),       export_command(), verify_command(),
        chain_command(), sweep_command(),     converge_command(),   fit_command(),    examples_command(),
        new_command(),   reference_command(), completion_command(),
    };
    if (argument_count > 1 && arguments[1] == completion_request) {
      print_completions(commands, {arguments + 2, arguments + argument_count});
      return done;
    }
    const int status = dispatch(commands, argument_count, arguments);
    if (const std::error_code loss = lusine::os::finish_output()) {
      return complain("cannot write to standard output: " + loss.message(), interrupted_status().value_or(failed));
    }
    return status;
  } catch (const lusine::Refusal& refusal) {
    return complain(refusal.what(), refused);
  } catch (const lusine::runtime::Interrupted& interruption) {
    return complain(interruption.what(), interrupted_status().value_or(failed));
  } catch (const std::bad_alloc&) {
    return complain("there is not enough memory", failed);
  } catch (const std::exception& failure) {
    return complain(failure.what(), failed);
  }
}
