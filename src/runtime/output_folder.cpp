#include "runtime/output_folder.h"

#include <fmt/format.h>

#include <array>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "runtime/compile.h"

namespace lusine::runtime {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr const char* manifest_name = "lusine.json";
constexpr const char* manifest_format = "lusine output 1";
constexpr std::size_t manifest_size_limit = 64 * io::megabyte;

// FNV-1a, 64 bits. It is to notice an edit, not to withstand a forgery.
constexpr std::uint64_t empty_checksum = 0xcbf29ce484222325;

std::uint64_t extend(std::uint64_t checksum, std::string_view bytes) {
  constexpr std::uint64_t prime = 0x100000001b3;
  for (const char byte : bytes) checksum = (checksum ^ static_cast<unsigned char>(byte)) * prime;
  return checksum;
}

std::string hexadecimal(std::uint64_t checksum) { return fmt::format("{:016x}", checksum); }

std::string checksum_of(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::array<char, std::size_t{1} << 16> block{};
  std::uint64_t checksum = empty_checksum;
  while (file.read(block.data(), block.size()).gcount() > 0) {
    checksum = extend(checksum, {block.data(), static_cast<std::size_t>(file.gcount())});
  }
  return hexadecimal(checksum);
}

fs::file_status status_of(const fs::path& path) {
  std::error_code ignored;
  return fs::symlink_status(path, ignored);
}

[[noreturn]] void refuse_to_replace(const fs::path& path, std::string_view because) {
  throw Refusal(
      fmt::format("will not replace {}, which {}; move it, or choose another folder", path.string(), because));
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : file_(path), checksum_(empty_checksum) {}

void OutputFile::write(std::string_view bytes) {
  file_.write(bytes);
  checksum_ = extend(checksum_, bytes);
}

OutputFolder::OutputFolder(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  if (path_.empty()) throw Refusal("the folder for the output has an empty name");
  if (fs::exists(path_, error) && !fs::is_directory(path_, error)) {
    throw Refusal(fmt::format("{} is a file, but the output needs a folder", path_.string()));
  }
  made_ = fs::create_directories(path_, error);
  if (error) throw Failure(fmt::format("cannot make the folder {}: {}", path_.string(), error.message()));
  names_.take(fs::path(manifest_name).stem().string(), ".json");
  read_manifest();
}

OutputFolder::~OutputFolder() {
  files_.clear();
  std::error_code not_empty;
  if (made_) fs::remove(path_, not_empty);
}

void OutputFolder::read_manifest() {
  const fs::path path = path_ / manifest_name;
  if (!fs::exists(status_of(path))) return;
  const bool regular = fs::is_regular_file(status_of(path));
  const Json manifest = regular ? Json::parse(io::read_file(path, manifest_size_limit), nullptr, false) : Json();
  if (!manifest.is_object() || manifest.value("format", Json()) != manifest_format) {
    refuse_to_replace(path, "Lusine did not write");
  }
  for (const char* key : {"earlier_files", "files"}) {
    const Json files = manifest.value(key, Json::object());
    for (const auto& file : files.items()) {
      if (file.value().is_string()) earlier_[file.key()] = file.value().get<std::string>();
    }
  }
}

bool OutputFolder::may_replace(const std::string& name) const {
  const fs::file_status status = status_of(path_ / name);
  if (!fs::exists(status)) return true;
  return fs::is_regular_file(status) && earlier_.contains(name) && earlier_.at(name) == checksum_of(path_ / name);
}

OutputFile& OutputFolder::add(std::string_view text, std::string_view extension) {
  const std::string name = names_.take(text, extension);
  if (!may_replace(name)) {
    refuse_to_replace(path_ / name,
                      earlier_.contains(name) ? "has changed since Lusine wrote it" : "Lusine did not write");
  }
  return files_.try_emplace(name, path_ / name).first->second;
}

void OutputFolder::commit(std::string_view origin) {
  Json manifest = {
      {"format", manifest_format}, {"version", version}, {"origin", Json::parse(origin)}, {"files", Json::object()}};
  std::string taken;
  for (auto& [name, file] : files_) {
    file.file_.finish();
    if (may_replace(name)) {
      manifest["files"][name] = hexadecimal(file.checksum_);
    } else {
      taken = name;
    }
  }
  for (const auto& [name, checksum] : earlier_) {
    if (!files_.contains(name) && fs::exists(status_of(path_ / name))) manifest["earlier_files"][name] = checksum;
  }

  // Everything is on the disk before the first file is replaced, so a full disk leaves the earlier results whole.
  io::AtomicFile listing(path_ / manifest_name);
  listing.write(manifest.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
  listing.finish();
  for (auto& [name, file] : files_) {
    if (manifest["files"].contains(name)) file.file_.commit();
  }
  listing.commit();
  if (!taken.empty()) {
    throw Failure(
        fmt::format("did not replace {}, which something else wrote during the run", (path_ / taken).string()));
  }
}

}  // namespace lusine::runtime
