// `lusine reference`: the library's declarations, with their units and comments.
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <span>

#include "base/advice.h"
#include "base/errors.h"
#include "cli/command.h"
#include "cli/library_index.h"
#include "cli/terminal.h"

namespace lusine::cli {
namespace {

using Files = std::vector<LibraryFile>;

struct ReferenceOptions {
  std::optional<std::string> name;
  bool markdown = false;
};

std::string listing(std::span<const LibraryEntry> entries) {
  std::string text;
  for (const LibraryEntry& entry : entries)
    text += (entry.opens_group && !text.empty() ? "\n" : "") + entry.text + "\n";
  return text;
}

// "laws" and "lusine.laws" both name "lusine.laws".
bool names(const std::string& asked, const std::string& whole) {
  return whole == asked || whole.ends_with("." + asked);
}

// The groups of declarations that hold the name.
std::vector<LibraryEntry> groups_with(const LibraryFile& file, const std::string& name) {
  std::vector<LibraryEntry> found;
  for (auto begin = file.entries.begin(); begin != file.entries.end();) {
    const auto end = std::find_if(begin + 1, file.entries.end(), [](const auto& entry) { return entry.opens_group; });
    if (std::any_of(begin, end, [&](const auto& entry) { return names(name, file.title() + "." + entry.name); })) {
      found.insert(found.end(), begin, end);
    }
    begin = end;
  }
  return found;
}

[[noreturn]] void refuse_name(const Files& files, const std::string& name) {
  std::vector<std::string> known;
  for (const LibraryFile& file : files) {
    known.push_back(file.title().substr(file.title().rfind('.') + 1));
    for (const LibraryEntry& entry : file.entries) known.push_back(entry.name);
  }
  const std::string last_part = name.substr(name.rfind('.') + 1);
  throw Refusal(fmt::format("the library has no `{}`{}", name,
                            base::advice(last_part, known, "`lusine reference` lists its names")));
}

Files selected(const Files& files, const std::string& name) {
  Files found;
  for (const LibraryFile& file : files) {
    if (names(name, file.title())) {
      found.push_back(file);
    } else if (std::vector<LibraryEntry> entries = groups_with(file, name); !entries.empty()) {
      found.push_back({.space = file.space, .entries = std::move(entries)});
    }
  }
  if (found.empty()) refuse_name(files, name);
  return found;
}

void print_markdown(const Files& files) {
  fmt::print(
      "# The library's reference\n\n"
      "Made from the library's source by `lusine reference --markdown`. `lusine reference NAME` prints one namespace "
      "or\n"
      "name. The prelude's names need no namespace. [Generic code](generic.md) explains the signatures.\n");
  std::string last;
  for (const LibraryFile& file : files) {
    if (file.title() != last) fmt::print("\n## `{}`\n", last = file.title());
    std::string summary;
    for (const char byte : file.summary) {
      summary +=
          (summary.empty() || summary.back() == '\n' ? (byte == '\n' ? "//" : "// ") : "") + std::string(1, byte);
    }
    fmt::print("\n```c\n{}{}{}```\n", summary, summary.empty() ? "" : "\n", listing(file.entries));
  }
}

void print_declarations(const Files& files) {
  std::string last;
  for (const LibraryFile& file : files) {
    if (file.title() != last) fmt::print("{}\n\n", styled(last = file.title(), Style::strong));
    fmt::print("{}{}{}\n", file.summary, file.summary.empty() ? "" : "\n", listing(file.entries));
  }
}

void print_names(const Files& files) {
  constexpr std::size_t width = 100;
  std::vector<Row> rows;
  std::vector<std::string> seen;
  std::string last;
  for (const LibraryFile& file : files) {
    if (file.title() != last) {
      rows.push_back({{last = file.title(), Style::strong}, {}});
      seen.clear();
    }
    for (const LibraryEntry& entry : file.entries) {
      if (std::ranges::find(seen, entry.name) != seen.end()) continue;
      seen.push_back(entry.name);
      if (rows.back()[1].text.size() + entry.name.size() >= width) rows.push_back({{}, {}});
      rows.back()[1].text += (rows.back()[1].text.empty() ? "" : " ") + entry.name;
    }
  }
  fmt::print("{}\n`lusine reference NAME` describes a namespace or a name.\n", columns(rows));
}

int print_reference(const ReferenceOptions& options) {
  const Files files = options.name ? selected(library_index(), *options.name) : library_index();
  if (options.markdown) {
    print_markdown(files);
  } else if (options.name) {
    print_declarations(files);
  } else {
    print_names(files);
  }
  return done;
}

}  // namespace

Command reference_command() {
  const auto options = std::make_shared<ReferenceOptions>();
  return {.name = "reference",
          .summary = "Describe the library's functions and types",
          .options = {{"NAME", "", "A namespace or a name in one: laws, bond_force", &options->name},
                      {"--markdown", "", "Print it as a page of the manual", &options->markdown}},
          .run = [options] { return print_reference(*options); }};
}

}  // namespace lusine::cli
