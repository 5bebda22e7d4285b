#include "cli/command.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/advice.h"
#include "base/errors.h"
#include "base/spelling.h"
#include "runtime/compile.h"

namespace lusine::cli {
namespace {

bool positional(const Option& option) { return !option.name.starts_with('-'); }

// The parser only gathers words. Checking them here lets every message offer the fix.
void declare(CLI::App& parser, const Option& option) {
  if (std::holds_alternative<bool*>(option.target)) {
    parser.add_flag(option.name)->description(option.help)->disable_flag_override();
    return;
  }
  CLI::Option* declared = parser.add_option(option.name)->description(option.help);
  const bool many = std::holds_alternative<std::vector<std::string>*>(option.target);
  if (many && positional(option)) declared->expected(0, -1)->allow_extra_args();
  declared->multi_option_policy(many ? CLI::MultiOptionPolicy::TakeAll : CLI::MultiOptionPolicy::TakeLast);
  declared->type_name(option.choices.empty() ? option.value : fmt::format("{}", fmt::join(option.choices, "|")));
}

std::string advice(const std::string& word, const std::vector<std::string>& known, std::string_view otherwise) {
  const auto starts_alike = [&](const std::string& one) { return word.size() > 2 && one.starts_with(word); };
  const auto longer = std::ranges::find_if(known, starts_alike);
  return base::advice(longer != known.end() ? *longer : base::nearest(word, known), otherwise);
}

void refuse_extras(const Command& command, const std::vector<std::string>& extras) {
  const std::string help = fmt::format("see `lusine {} --help`", command.name);
  std::vector<std::string> names;
  for (const Option& option : command.options) {
    if (!positional(option)) names.push_back(option.name);
  }
  for (const std::string& word : extras) {
    if (!word.starts_with('-') || word == "--") continue;
    const std::string name = word.substr(0, word.find('='));
    throw Refusal(fmt::format("`{}` has no option `{}`{}", command.name, name, advice(name, names, help)));
  }
  for (const std::string& word : extras) {
    if (word == "--") continue;
    throw Refusal(fmt::format("`{}` did not expect `{}`; a value with spaces needs quotes, as in --set 'dt=2 ms'",
                              command.name, word));
  }
}

void assign(const Command& command, const Option& option, const CLI::Option& parsed) {
  const std::vector<std::string>& words = parsed.results();
  for (const std::string& word : words) {
    if (option.choices.empty() || std::ranges::find(option.choices, word) != option.choices.end()) continue;
    throw Refusal(fmt::format("{} is one of {}, not `{}`", option.name, fmt::join(option.choices, ", "), word));
  }
  if (const auto* flag = std::get_if<bool*>(&option.target)) {
    **flag = !words.empty();
  } else if (const auto* many = std::get_if<std::vector<std::string>*>(&option.target)) {
    **many = words;
  } else if (const auto* optional = std::get_if<std::optional<std::string>*>(&option.target)) {
    if (!words.empty()) **optional = words.back();
  } else if (words.empty()) {
    throw Refusal(fmt::format("`{0}` needs {1}; see `lusine {0} --help`", command.name, option.name));
  } else {
    *std::get<std::string*>(option.target) = words.back();
  }
}

[[noreturn]] void refuse_command(const std::vector<Command>& commands, const std::string& word) {
  if (word.ends_with(".lus")) throw Refusal(fmt::format("a command comes first, as in `lusine run {}`", word));
  std::vector<std::string> names = {"--help", "--version"};
  for (const Command& command : commands) names.push_back(command.name);
  throw Refusal(fmt::format("there is no command `{}`{}", word, advice(word, names, "see `lusine --help`")));
}

}  // namespace

int dispatch(const std::vector<Command>& commands, int argument_count, const char* const* arguments) {
  CLI::App parser("Lusine: a physics engine that proves itself.", "lusine");
  parser.set_version_flag("--version", fmt::format("lusine {}", runtime::version));
  parser.allow_extras()->require_subcommand(0, 1);
  for (const Command& command : commands) {
    CLI::App& own = *parser.add_subcommand(command.name, command.summary);
    for (const Option& option : command.options) declare(own, option);
  }
  try {
    parser.parse(argument_count, arguments);
  } catch (const CLI::Success& request) {
    return parser.exit(request);
  } catch (const CLI::ParseError& error) {
    throw Refusal(error.what());
  }

  const auto command =
      std::ranges::find_if(commands, [&](const Command& one) { return parser.got_subcommand(one.name); });
  if (command == commands.end()) {
    if (argument_count > 1) refuse_command(commands, arguments[1]);
    fmt::print(stderr, "{}", parser.help());
    return refused;
  }
  refuse_extras(*command, parser.remaining(true));
  const CLI::App& own = *parser.get_subcommand(command->name);
  for (const Option& option : command->options) assign(*command, option, *own.get_option(option.name));
  return command->run();
}

}  // namespace lusine::cli
