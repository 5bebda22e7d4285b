// A temporary file that has no name, so that nothing is left behind however the process ends.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lusine::draw {

// Everything here throws Failure.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  int descriptor() const { return descriptor_; }
  std::int64_t size() const;
  void append(std::string_view bytes);
  void read(std::int64_t offset, void* bytes, std::size_t count) const;
  std::string contents() const;

 private:
  int descriptor_;
};

}  // namespace lusine::draw
