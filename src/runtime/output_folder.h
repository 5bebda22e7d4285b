// A folder of results. Its manifest, lusine.json, says what made them and lists them with their checksums, so that a
// later run replaces only files that Lusine wrote and nobody has changed since.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "io/files.h"

namespace lusine::runtime {

class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);

  void write(std::string_view bytes);

 private:
  friend class OutputFolder;

  io::AtomicFile file_;
  std::uint64_t checksum_;
};

// Nothing appears in the folder until `commit`. What cannot be written throws Failure.
class OutputFolder {
 public:
  // Makes the folder if need be. Throws Refusal if the path, or the manifest's name, is taken by something else.
  explicit OutputFolder(std::filesystem::path path);
  ~OutputFolder();
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;

  // A file named after `text`, as io::FileNames does it, which lives as long as the folder. Throws Refusal if that
  // would replace a file that is not ours; so add every file before the work that fills it.
  OutputFile& add(std::string_view text, std::string_view extension);

  std::size_t size() const { return files_.size(); }

  // `origin` is a JSON object that says what made the files.
  void commit(std::string_view origin);

 private:
  void read_manifest();
  bool may_replace(const std::string& name) const;

  std::filesystem::path path_;
  bool made_ = false;
  io::FileNames names_;
  std::map<std::string, std::string> earlier_;  // Checksums by name, from the manifest.
  std::map<std::string, OutputFile> files_;
};

}  // namespace lusine::runtime
