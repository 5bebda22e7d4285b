#include "cli/help.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>
#include <utility>

namespace lusine::cli {
namespace {

constexpr std::size_t margin = 28;
constexpr std::size_t width = 100;

// The text stands beside the name, or below one that is long.
std::string entry(const std::string& name, const std::string& text) {
  std::string lines;
  std::string line = "  " + name;
  const auto end_line = [&] { lines += std::exchange(line, "") + '\n'; };
  if (line.size() + 2 > margin) end_line();
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (line.size() + 1 + word.size() > width) end_line();
    line.resize(std::max(line.size() + 1, margin), ' ');
    line += word;
  }
  return lines + line + '\n';
}

std::string with_value(const Option& option) {
  const std::string value = option.choices.empty() ? option.value : fmt::to_string(fmt::join(option.choices, "|"));
  return value.empty() ? option.name : option.name + ' ' + value;
}

// Its part of the line of usage. Of those that have names, only the ones that must be given have a part.
std::string usage(const Option& option) {
  const bool positional = !option.name.starts_with('-');
  if (std::holds_alternative<std::string*>(option.target)) return ' ' + (positional ? option.name : with_value(option));
  if (!positional) return "";
  return fmt::format(" [{}{}]", option.name,
                     std::holds_alternative<std::vector<std::string>*>(option.target) ? "..." : "");
}

}  // namespace

std::string help(const std::vector<Command>& commands) {
  std::string text = "Lusine: a physics engine that proves itself.\n\nUsage: lusine COMMAND [OPTIONS]\n\n";
  for (const Command& command : commands) text += entry(command.name, command.summary);
  return text + '\n' + entry("-h, --help", "Print this or, after a command, its options") +
         entry("--version", "Print the version") + "\nTo begin: lusine run examples/bond.lus\n";
}

std::string help(const Command& command) {
  std::string line = command.name;
  std::string entries;
  bool named = false;
  for (const Option& option : command.options) {
    line += usage(option);
    entries += entry(with_value(option), option.help);
    named = named || option.name.starts_with('-');
  }
  return fmt::format("{}.\n\nUsage: lusine {}{}\n{}{}", command.summary, line, named ? " [OPTIONS]" : "",
                     entries.empty() ? "" : "\n", entries);
}

}  // namespace lusine::cli
