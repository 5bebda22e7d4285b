// Pixels, and reading them from PNG and JPEG.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "draw/colour.h"

namespace lusine::draw {

struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::uint32_t> pixels;  // By rows from the top, each from `pack`.

  Image() = default;
  // Transparent.
  Image(int width, int height) : width(width), height(height), pixels(static_cast<std::size_t>(width) * height) {}
  std::uint32_t& at(int x, int y) { return pixels[static_cast<std::size_t>(y) * width + x]; }
  std::uint32_t at(int x, int y) const { return pixels[static_cast<std::size_t>(y) * width + x]; }
};

// 0xAARRGGBB, with the colour multiplied by its opacity, as Cairo has it.
std::uint32_t pack(const Colour& colour);

// The bytes decide the format; `name` is for messages. Throws Refusal.
Image decode_image(std::string_view name, std::string_view bytes);

}  // namespace lusine::draw
