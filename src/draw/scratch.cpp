#include "draw/scratch.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/errors.h"

namespace lusine::draw {
namespace {

std::string scratch_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != 0 ? chosen : "/tmp";
}

[[noreturn]] void fail_scratch() {
  const std::string cause = std::strerror(errno);
  throw Failure("cannot keep an animation's frames in " + scratch_folder() + ": " + cause +
                "; TMPDIR chooses another folder");
}

}  // namespace

Scratch::Scratch() {
  std::string name = scratch_folder() + "/lusine-XXXXXX";
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) fail_scratch();
  unlink(name.c_str());
}

Scratch::~Scratch() { close(descriptor_); }

std::int64_t Scratch::size() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) fail_scratch();
  return status.st_size;
}

void Scratch::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0) fail_scratch();
    bytes.remove_prefix(written);
  }
}

void Scratch::read(std::int64_t offset, void* bytes, std::size_t count) const {
  for (std::size_t done = 0; done < count;) {
    const ssize_t got =
        pread(descriptor_, static_cast<char*>(bytes) + done, count - done, static_cast<off_t>(offset + done));
    if (got <= 0) fail_scratch();
    done += got;
  }
}

std::string Scratch::contents() const {
  std::string bytes(size(), 0);
  read(0, bytes.data(), bytes.size());
  return bytes;
}

}  // namespace lusine::draw
