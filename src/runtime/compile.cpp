#include "runtime/compile.h"

#include <fmt/format.h>

#include <chrono>
#include <filesystem>

#include "base/advice.h"
#include "base/embedded.h"
#include "base/errors.h"
#include "base/spelling.h"
#include "io/files.h"
#include "io/text.h"
#include "ir/passes.h"
#include "runtime/program_cache.h"
#include "syntax/lexer.h"

namespace lusine::runtime {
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

std::shared_ptr<const ir::Program> compile(const check::Source& source, const check::Options& options) {
  const auto afresh = [&] { return std::make_shared<const ir::Program>(ir::optimise(check::check(source, options))); };
  const fs::path folder = cpu::default_code_cache();
  if (folder.empty()) return afresh();
  const CachedProgram cached(cpu::CodeCache(folder), source, options);
  if (std::optional<ir::Program> found = cached.find()) {
    for (const syntax::Diagnostic& warning : found->warnings) {
      if (options.warn) options.warn(syntax::render(*found->sources, warning));
    }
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

}  // namespace lusine::runtime
