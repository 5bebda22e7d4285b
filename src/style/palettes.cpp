#include "style/palettes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/errors.h"

namespace lusine::style {
namespace {

struct NamedMap {
  std::string_view name;
  std::array<std::uint32_t, 9> stops;
  bool diverges = false;
};

// Evenly spaced samples of the maps of Smith, van der Walt and Firing (the first four) and of Moreland (coolwarm).
// Water runs from deep blue to foam.
constexpr NamedMap named_maps[] = {
    {"viridis", {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725}},
    {"plasma", {0x0d0887, 0x4c02a1, 0x7e03a8, 0xaa2395, 0xcc4778, 0xe66c5c, 0xf89540, 0xfdc527, 0xf0f921}},
    {"inferno", {0x000004, 0x210c4a, 0x57106e, 0x8a226a, 0xbc3754, 0xe45a31, 0xf98e09, 0xf9cb35, 0xfcffa4}},
    {"magma", {0x000004, 0x1d1147, 0x51127c, 0x832681, 0xb73779, 0xe75263, 0xfc8961, 0xfec488, 0xfcfdbf}},
    {"coolwarm", {0x3b4cc0, 0x6282ea, 0x8db0fe, 0xb8d0f9, 0xdddddd, 0xf5c4ad, 0xf49a7b, 0xde604d, 0xb40426}, true},
    {"water", {0x0a4a96, 0x115fae, 0x1b75c2, 0x2f8bd2, 0x4aa0de, 0x6ab4e7, 0x8ec7ee, 0xb3daf4, 0xd8ecfa}},
    {"grey", {0x000000, 0x202020, 0x404040, 0x606060, 0x808080, 0x9f9f9f, 0xbfbfbf, 0xdfdfdf, 0xffffff}}};

}  // namespace

Colour distinct_colour(std::size_t index) {
  // The first six are from Okabe and Ito's set for colour-blind readers.
  constexpr std::array<std::uint32_t, distinct_colours> colours = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00,
                                                                   0x56b4e9, 0x6a4c9c, 0x8c6239, 0x777777, 0x9aa81f};
  return rgb(colours[index % colours.size()]);
}

Colour body_colour(std::size_t row) { return mix(distinct_colour(row), rgb(0xffffff), 0.3); }

std::vector<std::string> ColourMap::names() {
  std::vector<std::string> all;
  for (const NamedMap& map : named_maps) all.emplace_back(map.name);
  return all;
}

ColourMap::ColourMap(std::string_view name) {
  const auto* found = name.empty() ? std::begin(named_maps) : std::ranges::find(named_maps, name, &NamedMap::name);
  if (found == std::end(named_maps)) throw Refusal(fmt::format("there is no colour map {:?}", name));
  stops_ = found->stops;
  diverges_ = found->diverges;
}

Colour ColourMap::at(double share) const {
  if (std::isnan(share)) return rgb(0xff00ff);
  const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(stops_.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), stops_.size() - 2);
  return mix(rgb(stops_[below]), rgb(stops_[below + 1]), place - static_cast<double>(below));
}

}  // namespace lusine::style
