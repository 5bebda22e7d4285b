// Each file in diagnostics/ holds programs, with "// ---- title" before each. A line that ends in "// error: words"
// must get one diagnostic that has those words, and no other line may get any.

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "check/check.h"

namespace lusine::check {
namespace {

struct Case {
  std::string title;
  std::string text;
  std::map<int, std::string> errors;
  int lines = 0;
};

std::vector<Case> read_cases(const std::filesystem::path& path) {
  constexpr std::string_view title_mark = "// ---- ";
  constexpr std::string_view error_mark = "// error: ";
  std::vector<Case> cases;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(title_mark)) {
      cases.push_back({line.substr(title_mark.size())});
      continue;
    }
    Case& last = cases.back();
    const std::size_t mark = line.find(error_mark);
    last.text += line.substr(0, mark) + "\n";
    ++last.lines;
    if (mark != std::string::npos) last.errors[last.lines] = line.substr(mark + error_mark.size());
  }
  return cases;
}

std::multimap<int, std::string> diagnose(const Source& source) {
  std::multimap<int, std::string> found;
  try {
    check(source, {});
  } catch (const syntax::ProgramRefusal& refusal) {
    for (const syntax::Diagnostic& diagnostic : refusal.diagnostics) {
      const int line = diagnostic.place.file == 0 ? position(refusal.sources, diagnostic.place).line : 0;
      found.emplace(line, render(refusal.sources, diagnostic));
    }
  }
  return found;
}

TEST(Diagnostics, AreThoseThatEachProgramExpects) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(LUSINE_ROOT "/tests/check/diagnostics")) {
    if (!entry.is_regular_file()) continue;
    for (Case& one : read_cases(entry.path())) {
      SCOPED_TRACE(entry.path().filename().string() + ": " + one.title);
      ++count;
      for (const auto& [line, message] : diagnose({entry.path().string(), one.text})) {
        const auto expected = one.errors.extract(line);
        EXPECT_TRUE(expected && message.find(expected.mapped()) != std::string::npos) << message;
      }
      for (const auto& [line, words] : one.errors) ADD_FAILURE() << "line " << line << " got no error: " << words;
    }
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace lusine::check
