// What the library offers to programs, read from its own source and comments.
#pragma once

#include <string>
#include <vector>

namespace lusine::cli {

struct LibraryEntry {
  std::string name;
  std::string text;          // The declaration and the comment above it, with no function body and no private field.
  bool opens_group = false;  // A blank line comes before it. One comment may speak for a whole group.
};

struct LibraryFile {
  std::string space;  // "lusine.laws", or empty for the names that every program sees.
  std::string summary;
  std::vector<LibraryEntry> entries;

  std::string title() const { return space.empty() ? "prelude" : space; }
};

// The files that have public names, in order of namespace.
std::vector<LibraryFile> library_index();

}  // namespace lusine::cli
