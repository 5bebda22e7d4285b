// A command of `lusine`, described as data, so that only command.cpp need read the parser's large header.
//
// To add one: write a file with a function that returns a Command, declare it below, and list it in main.cpp.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace lusine::cli {

// Exit statuses.
inline constexpr int done = 0;
inline constexpr int check_failed = 1;
inline constexpr int refused = 2;
inline constexpr int failed = 3;

struct Option {
  std::string name;   // "--steps", or "FILE" for one that goes by position.
  std::string value;  // What the help calls its value: "N".
  std::string help;
  // A flag, a value that must be given, one that may be, or one that may be given many times.
  std::variant<bool*, std::string*, std::optional<std::string>*, std::vector<std::string>*> target;
  std::vector<std::string> choices;  // If there are any, the value must be one of them.
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  // Owns the options' targets. Returns the exit status, or throws Refusal or Failure.
  std::function<int()> run;

  void add(const std::vector<Option>& more) { options.insert(options.end(), more.begin(), more.end()); }
};

// Reads the command line and runs the command that it names. Throws Refusal if the line is wrong.
int dispatch(const std::vector<Command>& commands, int argument_count, const char* const* arguments);

Command run_command();
Command check_command();
Command view_command();
Command export_command();
Command verify_command();
Command examples_command();
Command new_command();
Command reference_command();
Command chain_command();
Command sweep_command();
Command converge_command();
Command fit_command();

}  // namespace lusine::cli
