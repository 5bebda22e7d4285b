// Running the real `lusine` in a scratch folder.
#pragma once

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "../support/scratch.h"

namespace lusine::testing {

struct Ended {
  int status = 0;  // Minus the signal, if one killed it.
  std::string out;
  std::string err;

  nlohmann::json json() const { return nlohmann::json::parse(out); }
};

class Cli : public ::testing::Test {
 protected:
  // `prepare` runs in the child.
  pid_t launch(std::vector<std::string> words, const std::function<void()>& prepare = [] {}) const {
    constexpr unsigned patience_seconds = 120;
    words.insert(words.begin(), LUSINE_BINARY);
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    const pid_t child = ::fork();
    if (child < 0) throw std::runtime_error("cannot start a process");
    if (child > 0) return child;
    ::dup2(::creat((streams_ / "out").c_str(), 0600), STDOUT_FILENO);
    ::dup2(::creat((streams_ / "err").c_str(), 0600), STDERR_FILENO);
    ::alarm(patience_seconds);
    prepare();
    if (::chdir(folder.path().c_str()) == 0) ::execv(arguments[0], arguments.data());
    ::_exit(127);
  }

  Ended wait_for(pid_t child) const {
    int status = 0;
    ::waitpid(child, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), streams_.read("out"), streams_.read("err")};
  }

  Ended lusine(const std::vector<std::string>& words) const { return wait_for(launch(words)); }

  Scratch folder;

 private:
  Scratch streams_;
};

}  // namespace lusine::testing
