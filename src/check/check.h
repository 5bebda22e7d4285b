// From source text to a checked program: names, types, dimensions, generics, constants and races.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "check/index.h"
#include "ir/program.h"

namespace lusine::check {

struct Source {
  std::string path;  // Messages show it, and imports and input files are found from its folder.
  std::string text;
  bool embedded = false;  // The path is that of a file built into the binary.
};

// As in `--set name=text`. The name is a setting's, with or without its struct's, or NAME.file or NAME.extent.
struct Override {
  std::string name;
  std::string text;
};

struct Options {
  std::vector<Override> overrides;
  std::optional<ir::Precision> precision;                    // Wins over the program's own choice,
  ir::Precision default_precision = ir::Precision::double_;  // which wins over this.
  std::string until;                                         // An expression that stops the run, or empty.
  std::vector<std::string> varied;                           // The settings by which the driver takes derivatives.
  bool fitted = false;   // They are to be fitted, which wants the motion itself and not the errors of its steps.
  bool record = true;    // Whether series keep their samples.
  bool on_page = false;  // `lusine.on_page`, which also keeps `while_paused`.
  bool index = false;    // Whether to make Result::index.
  std::shared_ptr<const base::Files> files;  // Of imports and inputs. Without it, there are only those built in.
};

// Where the mistake is that leaves a result without a program.
enum class Blame : std::uint8_t {
  program,
  input,    // The first diagnostic's message is whole: it names the file and the place in it.
  options,  // The first diagnostic has no place, and its message names the option.
};

struct Result {
  std::optional<ir::Program> program;              // If there are no errors.
  std::vector<syntax::Diagnostic> diagnostics;     // The errors, and then the warnings.
  std::shared_ptr<const syntax::Sources> sources;  // All that was read or asked for. An input is without its text.
  Blame blame = Blame::program;
  Index index;
};

// Throws only what Options::files does, other than a Refusal.
Result check(const Source& source, const Options& options);

}  // namespace lusine::check
