#include "driver/compile.h"

#include <fmt/format.h>

#include <chrono>
#include <filesystem>

#include "base/advice.h"
#include "base/embedded.h"
#include "base/errors.h"
#include "base/spelling.h"
#include "derive/forward.h"
#include "driver/program_cache.h"
#include "io/files.h"
#include "io/text.h"
#include "ir/passes.h"
#include "syntax/lexer.h"

namespace lusine::driver {
namespace {

namespace fs = std::filesystem;

// A program that is checked sooner than this would gain nothing from the cache.
constexpr std::chrono::milliseconds worth_keeping{8};

std::optional<std::string> likely_source(const fs::path& path) {
  std::vector<std::string> known = built_in_programs("examples");
  for (std::string& proof : built_in_programs("proofs")) known.push_back(std::move(proof));
  std::error_code ignored;
  if (std::string whole = path.string() + ".lus"; fs::exists(whole, ignored)) return whole;
  for (const std::string& one : known) {
    if (fs::path(one).stem() == path.stem()) return one;
  }
  return base::nearest(path.string(), known);
}

void give_warnings(const ir::Program& program, const Warn& warn) {
  if (!warn) return;
  for (const syntax::Diagnostic& warning : program.warnings) warn(syntax::render(*program.sources, warning));
}

}  // namespace

std::vector<std::string> built_in_programs(std::string_view folder) {
  std::vector<std::string> paths;
  for (const base::EmbeddedFile& file : base::embedded_files()) {
    const fs::path path = file.path;
    if (path.parent_path() == folder && path.extension() == ".lus") paths.push_back(path.string());
  }
  return paths;
}

check::Source load_source(const std::string& path) {
  std::error_code error;
  if (fs::exists(path, error) || error) return {.path = path, .text = io::read_file(path, syntax::most_source_bytes)};
  const std::string built_in = fs::path(path).lexically_normal().string();
  if (const auto text = base::embedded(built_in))
    return {.path = built_in, .text = std::string(*text), .embedded = true};
  throw Refusal(fmt::format("there is no file `{}`{}", path, base::advice(likely_source(path))));
}

ir::Program checked(const check::Source& source, check::Options options, const Warn& warn) {
  options.files = io::or_disk(options.files);
  check::Result result = check::check(source, options);
  if (result.program) {
    give_warnings(*result.program, warn);
    if (!options.varied.empty()) derive::differentiate_forwards(*result.program, options.varied);
    return std::move(*result.program);
  }
  switch (result.blame) {
    case check::Blame::input: throw InputRefusal(result.diagnostics.front().message, *result.sources);
    case check::Blame::options: throw Refusal(result.diagnostics.front().message);
    case check::Blame::program: break;
  }
  throw syntax::ProgramRefusal(*result.sources, std::move(result.diagnostics));
}

std::shared_ptr<const ir::Program> compile(const check::Source& source, check::Options options, const Warn& warn) {
  options.files = io::or_disk(options.files);
  const auto afresh = [&] { return std::make_shared<const ir::Program>(ir::optimise(checked(source, options, warn))); };
  const fs::path folder = os::default_cache_folder();
  if (folder.empty()) return afresh();
  const CachedProgram cached(os::Cache(folder), source, options);
  if (std::optional<ir::Program> found = cached.find()) {
    give_warnings(*found, warn);
    return std::make_shared<const ir::Program>(std::move(*found));
  }
  const auto begin = std::chrono::steady_clock::now();
  std::shared_ptr<const ir::Program> program = afresh();
  if (std::chrono::steady_clock::now() - begin > worth_keeping) cached.keep(*program);
  return program;
}

check::Override parse_override(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  const std::string_view name = io::trim(assignment.substr(0, equals));
  if (equals == std::string_view::npos || name.empty()) {
    throw Refusal(fmt::format("{} does not set anything; write a name and a value, as in 'stiffness=30 N/m'",
                              io::excerpt(assignment)));
  }
  return {.name = std::string(name), .text = std::string(io::trim(assignment.substr(equals + 1)))};
}

std::vector<check::Override> parse_overrides(std::string_view assignments) {
  std::vector<check::Override> overrides;
  for (std::size_t begin = 0; begin < assignments.size();) {
    const std::size_t end = std::min(assignments.find(';', begin), assignments.size());
    const std::string_view one = io::trim(assignments.substr(begin, end - begin));
    if (!one.empty()) overrides.push_back(parse_override(one));
    begin = end + 1;
  }
  return overrides;
}

}  // namespace lusine::driver
