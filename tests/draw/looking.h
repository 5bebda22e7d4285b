// Looking at what was drawn.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

#include "../support/scratch.h"
#include "base/errors.h"
#include "draw/encoder.h"
#include "draw/figure.h"

namespace lusine::draw {

using testing::mentions;
using testing::thrown;

constexpr Colour pure_red{1, 0, 0};
constexpr Colour pure_blue{0, 0, 1};

// The pixels that are near a colour.
struct Patch {
  int count = 0;
  Range x;
  Range y;
};

inline Patch patch_of(const Image& image, const Colour& colour, int tolerance = 8) {
  Patch patch;
  const std::uint32_t wanted = pack(colour);
  const auto near = [&](std::uint32_t pixel, int shift) {
    return std::abs(static_cast<int>(pixel >> shift & 255) - static_cast<int>(wanted >> shift & 255)) <= tolerance;
  };
  const std::uint32_t* pixel = image.pixels.data();
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x, ++pixel) {
      if (*pixel == 0xffffffff || !near(*pixel, 0) || !near(*pixel, 8) || !near(*pixel, 16)) continue;
      ++patch.count;
      patch.x.include(x);
      patch.y.include(y);
    }
  }
  return patch;
}

inline Image rendered(const Figure& figure) {
  FigureBounds bounds;
  bounds.include(figure);
  const Layout layout = lay_out(figure, bounds);
  Canvas canvas(PictureFormat::png, layout.width, layout.height, 1);
  draw_figure(canvas, layout, figure, bounds);
  return canvas.pixels();
}

inline Colouring all_in(const Colour& colour) { return {.values = {colour.red, colour.green, colour.blue, 1}}; }

// Runs in the folder.
inline void run_ffmpeg(const testing::Scratch& folder, const std::string& options) {
  const std::string command =
      "cd '" + folder.path().string() + "' && '" + find_ffmpeg() + "' -nostdin -v error " + options;
  ASSERT_EQ(std::system(command.c_str()), 0) << command;
}

inline std::vector<Image> frames_of(const std::string& movie) {
  const testing::Scratch folder;
  folder.write("movie", movie);
  run_ffmpeg(folder, "-i movie -compression_level 1 %04d.png");
  std::vector<Image> frames;
  for (const std::string& name : folder.list()) {
    if (name != "movie") frames.push_back(decode_image(name, folder.read(name)));
  }
  return frames;
}

}  // namespace lusine::draw
