#include "sweep/cluster.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <utility>

#include "base/embedded.h"
#include "base/errors.h"
#include "runtime/compile.h"
#include "sweep/records.h"

namespace lusine::sweep {

std::span<const base::EmbeddedFile> scripts();

namespace {

namespace fs = std::filesystem;

constexpr int patience_milliseconds = 100;

// A Python whose standard input is a socket, through which it also answers.
class Python {
 public:
  Python(std::string program, const std::string& code) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw Failure("cannot start Python");
    socket_ = ends[0];
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&streams, STDERR_FILENO, STDOUT_FILENO);
    // Out of reach of Ctrl-C, and of a signal to the whole group, it lives to clear the workers.
    posix_spawnattr_t own_session;
    posix_spawnattr_init(&own_session);
    posix_spawnattr_setflags(&own_session, POSIX_SPAWN_SETSID);
    // The user's folder may hold a dask.py or a queue.py.
    std::string script = "import sys; sys.path = [folder for folder in sys.path if folder]; " + code;
    std::string option = "-c";
    const std::array<char*, 4> arguments{program.data(), option.data(), script.data(), nullptr};
    if (posix_spawn(&process_, program.c_str(), &streams, &own_session, arguments.data(), environ) != 0) process_ = 0;
    posix_spawnattr_destroy(&own_session);
    posix_spawn_file_actions_destroy(&streams);
    ::close(ends[1]);
  }

  ~Python() { finish(); }
  Python(const Python&) = delete;
  Python& operator=(const Python&) = delete;

  // If it has ended, `receive` will tell.
  void send(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (sent < 0) return;
      bytes.remove_prefix(sent);
    }
  }

  // Adds what arrives within a moment. False once it has ended.
  bool receive(std::string& bytes) const {
    pollfd input{.fd = socket_, .events = POLLIN};
    if (::poll(&input, 1, patience_milliseconds) <= 0) return true;
    std::array<char, 1 << 16> block{};
    const ssize_t count = ::read(socket_, block.data(), block.size());
    if (count > 0) bytes.append(block.data(), count);
    return count > 0;
  }

  // Closing its input tells it to end. Returns whether it ended well.
  bool finish() {
    if (socket_ >= 0) ::close(std::exchange(socket_, -1));
    int status = 1;
    if (process_ > 0) ::waitpid(std::exchange(process_, 0), &status, 0);
    return status == 0;
  }

 private:
  int socket_ = -1;
  pid_t process_ = 0;
};

bool has_dask(const fs::path& python) {
  const std::string probe =
      "import importlib.util; sys.exit(sys.version_info < (3, 10) or not importlib.util.find_spec('distributed'))";
  return ::access(python.c_str(), X_OK) == 0 && Python(python, probe).finish();
}

fs::path find_python() {
  const std::string remedy = "install it with `conda install -c conda-forge distributed` or `pip install distributed`";
  std::error_code ignored;
  if (const char* chosen = std::getenv("LUSINE_DASK_PYTHON"); chosen != nullptr && *chosen != 0) {
    fs::path python = fs::is_directory(chosen, ignored) ? fs::path(chosen) / "bin/python3" : chosen;
    if (has_dask(python)) return python;
    throw Refusal(fmt::format("--scheduler needs Dask, and LUSINE_DASK_PYTHON ({}) is not a Python that has it; {}",
                              chosen, remedy));
  }
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (!folder.empty() && has_dask(fs::path(folder) / "python3")) return fs::path(folder) / "python3";
  }
  // The environment that Lusine is installed in need not be active.
  for (fs::path above = fs::read_symlink("/proc/self/exe", ignored).parent_path(); above.has_relative_path();
       above = above.parent_path()) {
    if (has_dask(above / "bin/python3")) return above / "bin/python3";
  }
  throw Refusal(
      fmt::format("--scheduler needs Dask, and no python3 on the PATH has it; {}, or name a Python that has it in "
                  "LUSINE_DASK_PYTHON",
                  remedy));
}

std::string framed(std::string_view bytes) { return fmt::format("{}\n{}", bytes.size(), bytes); }

}  // namespace

void run_on_cluster(const Job& job, std::span<const std::size_t> runs, const std::string& address, int threads,
                    const Receiver& receiver) {
  if (runs.empty()) return;
  const fs::path program = find_python();
  Python python(program,
                "read = sys.stdin.buffer; exec(compile(read.read(int(read.readline())), '_cluster.py', 'exec'))");
  python.send(framed(scripts().front().bytes));
  python.send(framed(address) + framed(runtime::version) + framed(std::to_string(threads)));
  python.send(framed(encode_job(job)));
  python.send(framed(fmt::format("{}", fmt::join(runs, " "))));

  RowDecoder decoder;
  std::string unread;
  for (std::size_t left = runs.size(); left > 0 && receiver.go_on();) {
    if (!python.receive(unread)) throw Failure(fmt::format("{} ended before the sweep did", program.string()));
    std::size_t begin = 0;
    for (std::size_t end = 0; (end = unread.find('\n', begin)) != std::string::npos; begin = end + 1) {
      const std::string_view line = std::string_view(unread).substr(begin, end - begin);
      if (line.starts_with('!')) throw Failure(std::string(line.substr(1)));
      if (std::optional<Row> row = decoder.decode(line)) {
        receiver.take(std::move(*row));
        --left;
      }
    }
    unread.erase(0, begin);
  }
}

}  // namespace lusine::sweep
