// Reading files whole, and writing them whole or not at all.
#pragma once

#include <cstddef>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>

namespace lusine::io {

inline constexpr std::size_t megabyte = 1'000'000;

// Throws Refusal, naming the file and the cause, if it cannot be read or has more than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

// A file that takes its name, complete, at `commit`. Until then whatever has that name is untouched, and without a
// commit nothing is left behind. A device or a pipe is written directly. Everything here throws Failure.
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view bytes);
  // Puts all that was written on the disk, so that `commit` will not run out of room.
  void finish();
  void commit();

 private:
  void open_draft();
  void flush();
  [[noreturn]] void fail() const;

  std::filesystem::path shown_;
  std::filesystem::path target_;
  std::filesystem::path draft_;  // Empty for a device or a pipe.
  bool named_ = false;           // Whether `draft_` exists.
  int descriptor_ = -1;
  std::string buffer_;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

// Makes users' text into names that are safe on any system and differ from each other, in any letter case.
class FileNames {
 public:
  // "The bond: length" and ".csv" give "The-bond-length.csv", and then "The-bond-length-2.csv".
  std::string take(std::string_view text, std::string_view extension);

 private:
  std::set<std::string> taken_;
};

}  // namespace lusine::io
