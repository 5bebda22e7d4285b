#include "cli/pictures.h"

#include <fmt/format.h>

#include "base/errors.h"

namespace lusine::cli {
namespace {

std::string file_of(const std::string& option, const std::optional<std::string>& value) {
  if (value && value->empty()) throw Refusal(option + " needs the name of a file");
  return value.value_or("");
}

double parse_speed(std::string text) {
  if (text.ends_with('x')) text.pop_back();
  try {
    return units::parse_value(text, {});
  } catch (const Refusal& refusal) {
    throw Refusal(fmt::format("--speed needs a factor, such as 2 or 0.5: {}", refusal.what()));
  }
}

}  // namespace

std::vector<Option> PictureFlags::options(const std::string& plotted, const std::string& filmed) {
  return {{"--plot", "FILE", "Draw " + plotted + " as PNG, SVG or PDF", &plot},
          {"--animate", "FILE", "Film " + filmed + " as GIF or MP4", &animate},
          {"--background", "IMAGE", "A PNG or JPEG to show behind the scene", &background},
          {"--speed", "FACTOR", "Play that many times as fast. Default: 1", &speed}};
}

draw::PictureOptions PictureFlags::parse(bool stills) const {
  return {.plot = file_of("--plot", plot),
          .animation = file_of("--animate", animate),
          .background = file_of("--background", background),
          .speed = speed ? std::optional(parse_speed(*speed)) : std::nullopt,
          .stills = stills};
}

void write_pictures(const draw::Pictures& pictures, const draw::PictureOptions& options, bool quiet) {
  if (const std::optional<std::string> remark = pictures.write()) fmt::print(stderr, "note: {}\n", *remark);
  for (const std::filesystem::path& file : {options.plot, options.animation}) {
    if (!quiet && !file.empty()) fmt::print("Wrote {}\n", file.string());
  }
}

}  // namespace lusine::cli
