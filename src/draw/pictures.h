// The pictures of one run of any program:
//
//   Pictures pictures({.plot = "x.png", .animation = "x.gif"});
//   pictures.watch(simulation);
//   pictures.run(steps);
//   pictures.write_plot();
//   pictures.write_animation();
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
  std::filesystem::path plot;                // PNG, SVG or PDF: the scenes and the charts.
  std::filesystem::path animation;           // GIF or MP4: the scenes, or the profiles if there are none.
  std::filesystem::path background;          // PNG or JPEG.
  std::optional<double> speed;               // Times the program's own rate of playback.
  bool stills = false;                       // Whether Pictures::stills will be called.
  std::shared_ptr<const base::Files> files;  // Where backgrounds are read. Null for the disk.
  bool plots_scenes = true;                  // Else the plot has only the charts.

  bool any() const { return !plot.empty() || !animation.empty() || stills; }
};

class Pictures {
 public:
  // Throws Refusal for an unknown format, an unreadable image, or no FFmpeg.
  explicit Pictures(PictureOptions options);
  ~Pictures();

  // The simulation has taken no step, was compiled to record its series, and outlives the calls below. Throws Refusal
  // if the program has nothing to draw, or a widget cannot be drawn. `time` is for the captions of a resumed run,
  // whose earlier steps may have had another length.
  void watch(runtime::Simulation& simulation, std::function<double()> time = {});

  // As runtime::run, stopping for each moment that the pictures need.
  runtime::Run run(std::optional<std::int64_t> limit, const std::function<bool()>& go_on = {});

  // Each writes its file, if one was asked for, whole or not at all, or throws Failure. The animation gives a remark
  // for the user if it could not keep to the rate of playback.
  void write_plot() const;
  std::optional<std::string> write_animation() const;

  // A PNG of each chart and each scene. Their names are known before the run, and are users' text.
  std::vector<std::string> still_names() const;
  std::vector<std::string> stills() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lusine::draw
