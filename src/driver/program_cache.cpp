#include "driver/program_cache.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/embedded.h"
#include "io/files.h"
#include "ir/archive.h"
#include "syntax/lexer.h"
#include "syntax/parser.h"

namespace lusine::driver {
namespace {

namespace fs = std::filesystem;

// A program with more is not cached, and is left to the checker and its limits.
constexpr std::size_t most_files = 64;

std::string framed(std::string_view text) { return fmt::format("{}:{}", text.size(), text); }

std::string describe(const check::Options& options) {
  // Every member is named, so that a new one cannot be left out of the key unnoticed.
  const auto& [overrides, precision, default_precision, until, varied, fitted, record, on_page, index, files] = options;
  std::string text = fmt::format("{} {} {} {} {}", precision ? static_cast<int>(*precision) : -1,
                                 static_cast<int>(default_precision), record, on_page, framed(until));
  for (const auto& [name, value] : overrides) text += framed(name) + framed(value);
  for (const std::string& name : varied) text += (fitted ? " fit " : " by ") + framed(name);
  return text;
}

}  // namespace

CachedProgram::CachedProgram(os::Cache cache, const check::Source& source, const check::Options& options)
    : cache_(std::move(cache)) {
  try {
    add_with_imports(*io::or_disk(options.files), source);
  } catch (const Refusal&) {
    return;
  }
  key_ = "program " + framed(describe(options));
  for (std::size_t i = 0; i < files_.size(); ++i) {
    key_ += framed(files_[i].path) + framed(identities_[i]) + framed(files_[i].text);
  }
  // The checker lists the condition among the sources.
  files_.push_back({.text = options.until});
}

void CachedProgram::add_with_imports(const base::Files& from, const check::Source& source) {
  const std::string identity = source.embedded ? "" : from.identity(source.path);
  const bool known = !source.embedded && std::ranges::count(identities_, identity) > 0;
  if (files_.size() == most_files) throw Refusal("too many imports");
  files_.push_back(source);
  identities_.push_back(identity);
  if (known || source.text.find("import") == std::string::npos) return;

  const syntax::Sources sources{{source.path, source.text}};
  std::vector<syntax::Diagnostic> mistakes;
  const syntax::Tree tree = syntax::parse(sources, 0, mistakes);
  for (const syntax::Node* node : tree.declarations) {
    if (node->kind != syntax::Kind::import_) continue;
    const fs::path path = fs::path(source.path).parent_path() / node->text;
    // What is built in changes only with the build.
    if (source.embedded && base::embedded(path.lexically_normal().generic_string())) continue;
    if (from.is_stream(path)) throw Refusal("the checker could not read it a second time");
    add_with_imports(from, {path.string(), from.read(path, syntax::most_source_bytes)});
  }
}

std::optional<ir::Program> CachedProgram::find() const {
  if (key_.empty()) return std::nullopt;
  const std::optional<os::Cache::Entry> entry = cache_.find(key_);
  if (!entry || entry->size() != 1) return std::nullopt;
  return ir::unpack(entry->front());
}

// The checker must have read just what the key was made from: an import may have been saved meanwhile.
void CachedProgram::keep(const ir::Program& program) const {
  const auto is_in_key = [&](const syntax::Source& read) {
    if (read.library || (files_[0].embedded && base::embedded(read.name) == read.text)) return true;
    return !read.text.empty() && std::ranges::any_of(files_, [&](const check::Source& file) {
      return file.text == read.text && (file.path == read.name || file.path.empty());
    });
  };
  if (key_.empty() || !program.sources || !std::ranges::all_of(*program.sources, is_in_key)) return;
  cache_.keep(key_, {ir::pack(program)});
}

}  // namespace lusine::driver
