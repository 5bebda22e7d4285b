#include "draw/pictures.h"

#include <fmt/format.h>

#include "draw/clock.h"
#include "draw/pace.h"
#include "draw/read_charts.h"
#include "draw/read_scenes.h"
#include "draw/recording.h"
#include "io/files.h"
#include "io/text.h"

namespace lusine::draw {
namespace {

// About the pixels that a field has in a still and in a movie.
constexpr int still_cells = 1024;
constexpr int moving_cells = 512;

// The position among `extensions` of the file's.
std::size_t format_of(const std::filesystem::path& path, const std::vector<std::string>& extensions) {
  const auto found = std::ranges::find(extensions, io::lower_case(path.extension().string()));
  if (found != extensions.end()) return found - extensions.begin();
  std::string choices;
  for (const std::string& extension : extensions) {
    choices += (extension == extensions.front() ? "" : extension == extensions.back() ? " or " : ", ") + extension;
  }
  throw Refusal(fmt::format("cannot write {}: its name must end in {}", path.string(), choices));
}

bool has_trails(const std::vector<Scene>& scenes) {
  for (const Scene& scene : scenes) {
    for (const Layer& layer : scene.layers) {
      const auto* particles = std::get_if<Particles>(&layer.shape);
      if (particles != nullptr && particles->trail > 0) return true;
    }
  }
  return false;
}

// Records the moments of a run that its animation will show.
class Film {
 public:
  Film(runtime::Simulation& simulation, const Clock& clock, std::function<Figure()> figure, const Pace& pace)
      : simulation_(simulation), clock_(clock), figure_(std::move(figure)), pace_(pace), first_(simulation.steps()) {}

  runtime::Run run(std::optional<std::int64_t> limit, const std::function<bool()>& go_on) {
    runtime::Run whole;
    record();
    while (!whole.interrupted && !simulation_.stopped() && (!limit || simulation_.steps() < *limit)) {
      const std::int64_t next = first_ + pace_.next(filmed());
      const runtime::Run part = runtime::run(simulation_, std::min(next, limit.value_or(next)), go_on);
      whole = {whole.seconds + part.seconds, part.interrupted};
      if (filmed() > steps_.back()) record();
    }
    return whole;
  }

  std::string movie(MovieFormat format) const { return recording_.movie(frames(), format); }
  Figure last() const { return recording_.last(frames()); }

  std::optional<std::string> remark() const {
    if (!pace_.refits(steps_.back())) return std::nullopt;
    return fmt::format(
        "at its rate of playback this run would be too {} to watch, so the animation shows it in {:.3g} s; "
        "a playback widget or --speed sets the rate",
        pace_.seconds(steps_.back()) < 1 ? "short" : "long", static_cast<double>(frames().size()) / frames_a_second);
  }

 private:
  std::int64_t filmed() const { return simulation_.steps() - first_; }

  void record() {
    recording_.add(figure_());
    steps_.push_back(filmed());
    times_.push_back(clock_.now());
  }

  std::vector<Frame> frames() const {
    const double latest = std::ranges::max(times_, {}, [](double time) { return std::abs(time); });
    std::vector<Frame> frames;
    for (const std::size_t moment : pace_.frames(steps_))
      frames.push_back({moment, clock_.caption(times_[moment], latest)});
    return frames;
  }

  runtime::Simulation& simulation_;
  const Clock& clock_;
  std::function<Figure()> figure_;
  Pace pace_;
  std::int64_t first_;  // A resumed run is filmed from where it was resumed.
  Recording recording_;
  std::vector<std::int64_t> steps_;
  std::vector<double> times_;
};

}  // namespace

struct Pictures::State {
  PictureOptions options;
  PictureFormat picture_format = PictureFormat::png;
  MovieFormat movie_format = MovieFormat::gif;
  std::shared_ptr<const Image> background;

  runtime::Simulation* simulation = nullptr;
  bool filmed = false;
  std::optional<ChartReader> charts;
  std::optional<SceneReader> scenes;
  std::optional<Clock> clock;
  std::optional<Film> film;

  Figure moving_figure() const {
    Figure figure{.scenes = scenes->scenes(moving_cells)};
    if (figure.empty()) figure.charts = charts->profiles();
    return figure;
  }

  Figure final_scenes() const {
    Figure figure{.scenes = scenes->scenes(still_cells), .caption = clock->caption(clock->now(), clock->now())};
    return has_trails(figure.scenes) ? film->last() : figure;
  }

  // Reading everything once finds what is wrong with it while no time has been spent.
  bool needs_film() const {
    const Figure moving = moving_figure();
    const bool has_charts = !charts->charts().empty();
    if (!options.plot.empty() && !has_charts && moving.empty()) {
      throw Refusal(
          "there is nothing to plot: the program needs a widget such as lusine.series, lusine.field or "
          "lusine.particles");
    }
    if (!options.animation.empty() && moving.empty()) {
      throw Refusal(
          "there is nothing to animate: the program needs a widget such as lusine.particles, lusine.field or "
          "lusine.profile");
    }
    return !options.animation.empty() || (has_trails(moving.scenes) && (options.stills || options.plots_scenes));
  }
};

Pictures::Pictures(PictureOptions options) : state_(std::make_unique<State>()) {
  if (options.speed && !(*options.speed > 0 && std::isfinite(*options.speed))) {
    throw Refusal(fmt::format("the speed must be a number above zero, not {}", *options.speed));
  }
  if (!options.plot.empty()) {
    state_->picture_format = static_cast<PictureFormat>(format_of(options.plot, {".png", ".svg", ".pdf"}));
  }
  if (!options.animation.empty()) {
    state_->movie_format = static_cast<MovieFormat>(format_of(options.animation, {".gif", ".mp4"}));
    find_ffmpeg();
  }
  if (!options.background.empty())
    state_->background = read_background(*io::or_disk(options.files), options.background);
  state_->options = std::move(options);
}

Pictures::~Pictures() = default;

void Pictures::watch(runtime::Simulation& simulation, std::function<double()> time) {
  State& state = *state_;
  state.simulation = &simulation;
  if (!state.options.any()) return;
  state.charts.emplace(simulation);
  state.scenes.emplace(simulation, state.background, state.options.files);
  state.clock.emplace(simulation, std::move(time));
  simulation.start();
  state.filmed = state.needs_film();
}

runtime::Run Pictures::run(std::optional<std::int64_t> limit, const std::function<bool()>& go_on) {
  State& state = *state_;
  runtime::Simulation& simulation = *state.simulation;
  if (!state.filmed) return runtime::run(simulation, limit, go_on);
  const PictureOptions& options = state.options;
  const Rate rate = playback_rate(simulation);
  std::optional<std::int64_t> length;
  if (limit && !simulation.program().calls_stop) length = std::max<std::int64_t>(0, *limit - simulation.steps());
  const Pace pace(rate.steps_a_second * options.speed.value_or(1), rate.given || options.speed, length);
  return state.film.emplace(
                       simulation, state.clock.value(), [&state] { return state.moving_figure(); }, pace)
      .run(limit, go_on);
}

void Pictures::write_plot() const {
  const State& state = *state_;
  if (state.options.plot.empty()) return;
  Figure figure = state.options.plots_scenes ? state.final_scenes() : Figure{};
  figure.charts = state.charts.value().charts();
  if (figure.scenes.empty()) figure.caption.clear();
  io::write_file(state.options.plot, picture(figure, state.picture_format));
}

std::optional<std::string> Pictures::write_animation() const {
  const State& state = *state_;
  if (state.options.animation.empty()) return std::nullopt;
  io::write_file(state.options.animation, state.film.value().movie(state.movie_format));
  return state.film->remark();
}

std::vector<std::string> Pictures::still_names() const {
  std::vector<std::string> names;
  for (const Chart& chart : state_->charts.value().charts()) {
    names.emplace_back(io::trim(chart.title + " " + chart.y.name));
    if (names.back().empty()) names.back() = "chart";
  }
  for (const Scene& scene : state_->scenes->scenes(moving_cells))
    names.push_back(scene.title.empty() ? "scene" : scene.title);
  return names;
}

std::vector<std::string> Pictures::stills() const {
  std::vector<std::string> stills;
  for (const Chart& chart : state_->charts.value().charts())
    stills.push_back(picture({.charts = {chart}}, PictureFormat::png));
  const Figure figure = state_->final_scenes();
  for (const Scene& scene : figure.scenes) {
    stills.push_back(picture({.scenes = {scene}, .caption = figure.caption}, PictureFormat::png));
  }
  return stills;
}

}  // namespace lusine::draw
