// A figure at many moments, kept on disk until all are known, so that one set of axes can cover them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "draw/encoder.h"
#include "draw/figure.h"
#include "draw/scratch.h"

namespace lusine::draw {

// One frame of a movie.
struct Frame {
  std::size_t moment = 0;  // Counting the figures that were added.
  std::string caption;
};

class Recording {
 public:
  // Every figure has the same scenes, layers, charts and curves. Their numbers may differ, and how many they have.
  void add(Figure figure);

  // The last of the frames, with its trails. Here and below, there is at least one, and they are in order.
  Figure last(std::span<const Frame> frames) const;
  // The file. Throws Refusal without FFmpeg, and Failure if it fails.
  std::string movie(std::span<const Frame> frames, MovieFormat format) const;

 private:
  struct Stored {
    std::int64_t offset = 0;
    std::size_t size = 0;
  };

  void load(Figure& figure, std::size_t moment) const;
  void advance(Figure& figure, std::span<const Frame> frames, std::size_t frame) const;

  Figure first_;
  FigureBounds bounds_;
  Scratch file_;
  std::vector<std::vector<Stored>> moments_;
  std::vector<std::string> latest_;  // The bytes of each list in the last figure. One that stays is stored once.
};

}  // namespace lusine::draw
