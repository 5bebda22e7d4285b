#include "web/parts.h"

#include <filesystem>

#include "io/files.h"
#include "os/libraries.h"
#include "os/process.h"
#include "web/recording.h"

namespace lusine::web {
namespace {

constexpr std::size_t largest_part = 100 * io::megabyte;

// The command is in bin, and the library in lib.
std::string read_part(const char* name) {
  for (const auto& binary : {os::file_that_holds(&largest_part), os::this_program()}) {
    if (!binary.is_absolute()) continue;
    const std::filesystem::path folder = binary.parent_path().parent_path() / "share/lusine";
    // Only a build folder has this.
    if (exists(folder / "build") && !os::Child({folder / "build"}).finish()) break;
    if (exists(folder / name)) return deflate(io::read_file(folder / name, largest_part));
  }
  return "";
}

}  // namespace

const std::string& rigid_module() {
  static const std::string module = read_part("rigid.wasm");
  return module;
}

}  // namespace lusine::web
