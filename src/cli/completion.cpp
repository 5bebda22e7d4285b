#include "cli/completion.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <set>

#include "base/errors.h"
#include "cli/examples.h"
#include "cli/library_index.h"
#include "driver/compile.h"
#include "runtime/widgets.h"

namespace lusine::cli {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view bash_script = R"script(_lusine() {
  local words
  read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
  [[ ${COMP_LINE:COMP_POINT-1:1} == " " ]] && words+=("")
  mapfile -t COMPREPLY < <("${words[0]/#\~/$HOME}" __complete "${words[@]:1}" 2>/dev/null)
  [[ ${COMPREPLY[0]} == *= ]] && compopt -o nospace 2>/dev/null
  return 0
}
complete -o default -F _lusine lusine
)script";

constexpr std::string_view zsh_script = R"script(_lusine() {
  local -a found=(${(f)"$(${~words[1]} __complete "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  if (( ! $#found )); then
    _files
  elif [[ $found[1] == *= ]]; then
    compadd -S '' -a found
  else
    compadd -a found
  fi
}
compdef _lusine lusine
)script";

constexpr std::string_view fish_script = R"script(function __lusine_complete
    set -l words (commandline -opc)
    set -l last (commandline -ct)
    set -l found ($words[1] __complete $words[2..] "$last" 2>/dev/null)
    if set -q found[1]
        printf '%s\n' $found
    else
        __fish_complete_path "$last"
    end
end
complete -c lusine -f -a '(__lusine_complete)'
)script";

Words library_names() {
  Words names;
  for (const LibraryFile& file : library_index()) {
    names.push_back(file.title());
    for (const LibraryEntry& entry : file.entries) names.push_back(entry.name);
  }
  return names;
}

// Of the program that the line names. A program with mistakes has none to offer.
Words quantity_names(const Words& line, bool settings, std::string_view suffix) {
  const auto file = std::ranges::find_if(line, [](const std::string& word) { return word.ends_with(".lus"); });
  if (file == line.end()) return {};
  Words names;
  try {
    const ir::Program program = driver::checked(driver::load_source(*file));
    for (const ir::Quantity& quantity : program.interface.quantities) {
      if (quantity.setting != settings || ir::hidden(quantity)) continue;
      names.push_back(quantity.name.substr(settings ? quantity.name.find('.') + 1 : 0) + std::string(suffix));
    }
  } catch (const Refusal&) {
    return {};
  }
  return names;
}

Words values_of(const Option& option, const Words& line) {
  if (option.name == "--set" || option.name == "--over") return quantity_names(line, true, "=");
  if (option.name == "--refine") return quantity_names(line, true, "");
  if (option.name == "--watch") return quantity_names(line, false, "");
  if (option.name == "--from" && line.front() == "new") return built_in_names();
  return option.choices;
}

Words candidates(const std::vector<Command>& commands, const Words& line) {
  Words names;
  if (line.size() == 1) {
    if (line.back().starts_with('-')) return {"--help", "--version"};
    for (const Command& command : commands) names.push_back(command.name);
    return names;
  }
  const auto command = std::ranges::find(commands, line.front(), &Command::name);
  if (command == commands.end()) return {};
  const auto before = std::ranges::find(command->options, line[line.size() - 2], &Option::name);
  if (before != command->options.end() && !std::holds_alternative<bool*>(before->target)) {
    return values_of(*before, line);
  }
  if (line.back().starts_with('-')) {
    names = {"--help"};
    for (const Option& option : command->options) names.push_back(option.name);
    return names;
  }
  if (command->name == "verify") return built_in_names(std::array{std::string_view("proofs")});
  if (command->name == "reference") return library_names();
  return command->options.empty() ? Words{} : command->options.front().choices;
}

}  // namespace

void print_completions(const std::vector<Command>& commands, std::span<char* const> words) {
  Words line(words.begin(), words.end());
  if (line.empty()) return;
  for (std::string& word : line) std::erase_if(word, [](char byte) { return byte == '\'' || byte == '"'; });
  const Words found = candidates(commands, line);
  for (const std::string& name : std::set(found.begin(), found.end())) {
    if (name.starts_with(line.back())) fmt::print("{}\n", name);
  }
}

Command completion_command() {
  const auto shell = std::make_shared<std::string>();
  return {.name = "completion",
          .summary = "Print the script with which a shell completes these commands",
          .options = {{"SHELL", "", "The shell", shell.get(), {"bash", "zsh", "fish"}}},
          .run = [shell] {
            fmt::print("{}", *shell == "bash" ? bash_script : *shell == "zsh" ? zsh_script : fish_script);
            return done;
          }};
}

}  // namespace lusine::cli
