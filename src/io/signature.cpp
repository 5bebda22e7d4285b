#include "io/signature.h"

#include <fmt/format.h>

#include <charconv>

#include "base/errors.h"

namespace lusine::io {

std::string Signature::text() const { return fmt::format("{} {}", words, version); }

bool Signature::begins(std::string_view found, std::string_view file) const {
  if (!found.starts_with(fmt::format("{} ", words))) return false;
  int its = 0;
  std::from_chars(found.data() + words.size() + 1, found.data() + found.size(), its);
  if (its <= version) return its == version;
  throw Refusal(
      fmt::format("{} is from a later version of Lusine: its format is version {}, and this build knows {}; use that "
                  "Lusine, or choose another --out",
                  file, its, version));
}

}  // namespace lusine::io
