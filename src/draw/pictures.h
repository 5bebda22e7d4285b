// The pictures of one run of any program:
//
//   Pictures pictures({.plot = "x.png", .animation = "x.gif"});
//   pictures.run(simulation, steps);
//   pictures.write();
//
// To draw data that no widget holds, see figure.h and recording.h.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/run.h"

namespace lusine::draw {

// An empty path asks for nothing.
struct PictureOptions {
  std::filesystem::path plot;        // PNG, SVG or PDF: all the charts, or the scenes if there are none.
  std::filesystem::path animation;   // GIF or MP4: the scenes, or the profiles if there are none.
  std::filesystem::path background;  // PNG or JPEG.
  std::optional<double> speed;       // Times the program's own rate of playback.
  bool stills = false;               // Whether Pictures::stills will be called.
};

struct Still {
  std::string name;  // The user's text: not safe as a file's name.
  std::string png;
};

class Pictures {
 public:
  // Throws Refusal for an unknown format, a folder that does not exist, an unreadable image, or no FFmpeg.
  explicit Pictures(PictureOptions options);
  ~Pictures();

  // As runtime::run, gathering what the pictures need. The simulation has taken no step, and outlives the calls below.
  // Throws Refusal, before the first step, if the program has nothing to draw or a widget cannot be drawn.
  runtime::Run run(runtime::Simulation& simulation, std::optional<std::int64_t> limit,
                   const std::function<bool()>& go_on = {});

  // Writes the plot and the animation, each whole or not at all, or throws Failure. Returns a remark for the user if
  // the animation could not keep to the rate of playback.
  std::optional<std::string> write() const;

  // Each chart and each scene by itself.
  std::vector<Still> stills() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lusine::draw
