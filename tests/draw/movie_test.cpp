#include "draw/pace.h"
#include "draw/recording.h"
#include "looking.h"

namespace lusine::draw {
namespace {

struct Filmed {
  std::size_t recorded = 0;
  std::vector<std::int64_t> shown;
};

Filmed filmed(double rate, std::int64_t steps, bool known, bool chosen = false) {
  Pace pace(rate, chosen, known ? std::optional(steps) : std::nullopt);
  std::vector<std::int64_t> recorded{0};
  while (recorded.back() < steps) recorded.push_back(std::min(pace.next(recorded.back()), steps));
  Filmed result{recorded.size()};
  for (const std::size_t moment : pace.frames(recorded)) result.shown.push_back(recorded[moment]);
  return result;
}

TEST(Pace, PlaysAtTheRateWhetherOrNotTheLengthIsKnown) {
  for (const double rate : {10.0, 60.0, 100.0, 33'333.0}) {
    for (const bool known : {true, false}) {
      const Filmed film = filmed(rate, static_cast<std::int64_t>(30 * rate), known);
      EXPECT_NEAR(film.shown.size(), 751, 1);
      for (std::size_t frame = 0; frame < film.shown.size(); ++frame) {
        ASSERT_EQ(film.shown[frame], std::llround(frame * (rate / 25))) << rate << " " << known;
      }
    }
  }
}

TEST(Pace, FitsRunsOfFemtosecondsOrYearsIntoSeconds) {
  for (const double rate : {1e15, 1.0 / 86400, 100.0}) {
    for (const bool known : {true, false}) {
      const Filmed film = filmed(rate, 1'000'000, known);
      EXPECT_NEAR(film.shown.size(), 250, known ? 1 : 130) << rate;
      EXPECT_LT(film.recorded, known ? 253U : 5000U);
      EXPECT_EQ(film.shown.back(), 1'000'000);
      for (std::size_t i = 2; i + 1 < film.shown.size(); ++i) {
        ASSERT_NEAR(film.shown[i] - film.shown[i - 1], film.shown[1], 1) << rate << " " << known;
      }
    }
  }
}

TEST(Pace, KeepsAChosenRateForAShortRun) { EXPECT_EQ(filmed(2500, 200, true, true).shown.size(), 3U); }

TEST(Pace, ShowsARunOfNoStepsOnce) { EXPECT_EQ(filmed(60, 0, true).shown.size(), 1U); }

// A blue disc stays at the origin while a red one leaves it.
std::vector<Frame> record_parting(Recording& recording) {
  std::vector<Frame> frames;
  for (std::size_t i = 0; i < 10; ++i) {
    const Layer staying{Particles{.radii = {0.5}}, {{0}}, all_in(pure_blue)};
    const Layer leaving{Particles{.radii = {0.5}, .trail = 3}, {{2.0 + static_cast<double>(i)}}, all_in(pure_red)};
    recording.add({.scenes = {{.dimensions = 1, .layers = {staying, leaving}}}});
    frames.push_back({i});
  }
  return frames;
}

TEST(Movie, HasEveryFrameInASteadyView) {
  Recording recording;
  const std::vector<Frame> wanted = record_parting(recording);
  for (const MovieFormat format : {MovieFormat::gif, MovieFormat::mp4}) {
    const std::vector<Image> frames = frames_of(recording.movie(wanted, format));
    ASSERT_EQ(frames.size(), wanted.size());
    const Patch origin = patch_of(frames.front(), pure_blue, 20);
    const Patch later = patch_of(frames.back(), pure_blue, 20);
    EXPECT_NEAR(later.x.low, origin.x.low, 2);
    EXPECT_NEAR(later.x.high, origin.x.high, 2);
    const auto distance = [&](const Image& frame) {
      return patch_of(frame, pure_red, 20).x.middle() - origin.x.middle();
    };
    EXPECT_NEAR(distance(frames.back()) / distance(frames.front()), 5.5, 0.1);
  }
}

TEST(Movie, KeepsTrailsOfTheGivenLength) {
  Recording recording;
  const Figure last = recording.last(record_parting(recording));
  const auto& past = std::get<Particles>(last.scenes[0].layers[1].shape).past;
  ASSERT_EQ(past.size(), 3U);
  EXPECT_EQ(past.front()[0].x, 8);
}

TEST(Encoder, ReportsWhatFfmpegSaidWhenItFails) {
  const testing::Scratch folder;
  folder.write("ffmpeg", "#!/bin/sh\necho 'no such encoder' >&2\nexit 1\n");
  std::filesystem::permissions(folder / "ffmpeg", std::filesystem::perms::owner_all);
  Encoder encoder(folder / "ffmpeg", MovieFormat::mp4, 1000, 1000, 0);
  EXPECT_TRUE(mentions(thrown<Failure>([&] { encoder.add(Image(1000, 1000)); }), {"no such encoder"}));
}

TEST(Encoder, SaysWhatToInstallWithoutFfmpeg) {
  setenv("LUSINE_FFMPEG", "/no/such/program", 1);
  const std::string message = thrown<Refusal>(find_ffmpeg);
  unsetenv("LUSINE_FFMPEG");
  EXPECT_TRUE(mentions(message, {"FFmpeg", "install ffmpeg"}));
}

}  // namespace
}  // namespace lusine::draw
