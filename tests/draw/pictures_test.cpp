#include "draw/pictures.h"

#include "draw/clock.h"
#include "draw/read_charts.h"
#include "draw/read_scenes.h"
#include "looking.h"

namespace lusine::draw {
namespace {

// Two balls that fall from rest, beside a plate whose cells hold their own indices.
runtime::Simulation falling(const std::string& widgets) {
  const std::string text = R"(
    host struct { float<ms> dt = 20 ms; } settings;
    struct ball { vector<float<cm>, 2> position; float<m/s> speed; int row; };
    table<ball> balls(rows = 2);
    struct cell { float<K> heat; };
    lattice<cell, 3> block(extent = (5, 4, 3), spacing = 1 mm, boundary = wall);
    float<s> time;
    float<m> depth;
    void start() {
      for (b : balls) b.position.x = index(b) * 1 m;
      for (c : block) c.heat = 1 K * (index(c).x + 10 * index(c).y + 100 * index(c).z);
    }
    void main() {
      time += settings.dt;
      depth = 5 m/s2 * time * time;
      for (b : balls) b.position.y = -depth;
    }
    output table<lusine.widget> panels = {)" +
                           widgets + "};";
  return {check::Source{"falling.lus", text}, {}};
}

TEST(ChartReader, FollowsASeriesPastWhatItsWidgetKeeps) {
  runtime::Simulation simulation =
      falling("lusine.series { { quantity = depth, against = time, steps = 8, every = 2 } }");
  const ChartReader reader(simulation);
  simulation.step(100);
  const Chart chart = reader.charts().at(0);
  EXPECT_EQ(chart.x.name, "time");
  EXPECT_EQ(chart.y.unit.name, "m");
  ASSERT_EQ(chart.curves.at(0).x.size(), 51U);
  EXPECT_NEAR(chart.curves[0].x[25], 1, 1e-12);
  EXPECT_NEAR(chart.curves[0].y[25], 5, 1e-12);
}

TEST(ChartReader, SharesAxesOnlyBetweenLikeDimensions) {
  runtime::Simulation simulation =
      falling(R"(lusine.series { { quantity = depth } }, lusine.series { { quantity = time } },
                                              lusine.series { { quantity = balls[1].position } })");
  const ChartReader reader(simulation);
  simulation.step(3);
  const std::vector<Chart> charts = reader.charts();
  ASSERT_EQ(charts.size(), 2U);
  EXPECT_EQ(charts[0].curves.size(), 3U);
  EXPECT_EQ(charts[1].curves.at(0).x, (std::vector<double>{0, 1, 2, 3}));
}

TEST(ChartReader, SharesAnAxisBetweenDifferentQuantitiesOnlyUnderOneTitle) {
  runtime::Simulation simulation = falling(R"(
    lusine.series { { quantity = time, against = depth } },
    lusine.series { { quantity = time, against = balls[0].position.x } },
    lusine.series { { quantity = time, against = balls[1].position.x } },
    lusine.series { { quantity = time, against = depth, x_title = "place", y_title = "age", log_x = true } },
    lusine.series { { quantity = time, against = balls[0].position.x, x_title = "place" } })");
  const ChartReader reader(simulation);
  simulation.step(3);
  const std::vector<Chart> charts = reader.charts();
  ASSERT_EQ(charts.size(), 3U);
  EXPECT_EQ(charts[1].curves.size(), 2U);
  EXPECT_EQ(charts[2].curves.size(), 2U);
  EXPECT_EQ(charts[2].x.name, "place");
  EXPECT_EQ(charts[2].y.name, "age");
  EXPECT_TRUE(charts[2].x.log && !charts[2].y.log && !charts[0].x.log);
}

TEST(ChartReader, DoesNotPutHertzOnAnAxisOfRadians) {
  const std::string text = R"(
    float<rpm> spin;
    float<Hz> pitch;
    float<rad/s> swing;
    output table<lusine.widget> panels = {
      lusine.series { { quantity = spin } }, lusine.series { { quantity = pitch } }, lusine.series { { quantity = swing } }
    };)";
  runtime::Simulation simulation(check::Source{"rotor.lus", text}, {});
  const std::vector<Chart> charts = ChartReader(simulation).charts();
  ASSERT_EQ(charts.size(), 2U);
  EXPECT_EQ(charts[0].y.unit.name, "rpm");
  EXPECT_EQ(charts[1].y.unit.name, "Hz");
}

TEST(SceneReader, AveragesTheMiddlePlaneOfALatticeInBlocks) {
  runtime::Simulation simulation = falling("lusine.field { { quantity = block.heat } }");
  const Layer layer = SceneReader(simulation, nullptr).scenes(3).at(0).layers.at(0);
  EXPECT_EQ(layer.colouring.values, (std::vector<double>{105.5, 107.5, 109, 125.5, 127.5, 129}));
  EXPECT_EQ(layer.colouring.axis.name, "heat at z = 1.5 mm");
}

TEST(SceneReader, AveragesAVolumeInBlocks) {
  runtime::Simulation simulation = falling("lusine.volume { { quantity = block.heat } }");
  const Layer layer = SceneReader(simulation, nullptr).scenes(16).at(0).layers.at(0);
  EXPECT_EQ(layer.colouring.values.size(), 8U);
  EXPECT_NEAR(layer.colouring.values.front(), 56, 1e-9);
  EXPECT_NEAR(layer.colouring.values.back(), 228.5, 1e-9);
}

TEST(Clock, PlaysInRealTimeUnlessTheProgramGivesARate) {
  runtime::Simulation plain = falling("lusine.value { { quantity = time } }");
  EXPECT_DOUBLE_EQ(playback_rate(plain).steps_a_second, 50);
  plain.step(75);
  const Clock clock(plain);
  EXPECT_EQ(clock.caption(clock.now(), 20), "t = 1.50 s");
  runtime::Simulation given = falling("lusine.playback { { rate = 7 } }");
  EXPECT_DOUBLE_EQ(playback_rate(given).steps_a_second, 7);
}

TEST(Pictures, PlotAndFilmAProgramThatHasOnlyAScene) {
  const testing::Scratch folder;
  runtime::Simulation simulation =
      falling(R"(lusine.particles { { position = balls.position, colour = "red", trail = 9 } })");
  Pictures pictures({.plot = folder / "fall.PNG", .animation = folder / "fall.gif", .speed = 5});
  pictures.watch(simulation);
  pictures.run(50);
  EXPECT_EQ(simulation.steps(), 50);
  pictures.write_plot();
  EXPECT_FALSE(pictures.write_animation());
  EXPECT_GT(patch_of(decode_image("", folder.read("fall.PNG")), pure_red).count, 100);
  const std::vector<Image> frames = frames_of(folder.read("fall.gif"));
  ASSERT_EQ(frames.size(), 6U);
  const auto fallen = [&](int frame) {
    return patch_of(frames[frame], pure_red).y.high - patch_of(frames[0], pure_red).y.high;
  };
  EXPECT_NEAR(fallen(3) / fallen(5), 0.36, 0.01);
}

TEST(Pictures, PlotASceneBesideTheCharts) {
  const testing::Scratch folder;
  runtime::Simulation simulation =
      falling(R"(lusine.particles { { position = balls.position, colour = "red", trail = 9 } },
                                              lusine.series { { quantity = depth } })");
  Pictures pictures({.plot = folder / "fall.png"});
  pictures.watch(simulation);
  pictures.run(50);
  pictures.write_plot();
  const Image plot = decode_image("", folder.read("fall.png"));
  const Patch balls = patch_of(plot, pure_red);
  const Patch curve = patch_of(plot, distinct_colour(0));
  EXPECT_GT(balls.count, 100);
  EXPECT_GT(curve.count, 100);
  EXPECT_LT(balls.y.high, curve.y.low);
}

TEST(Pictures, RefuseWhatCannotBeWrittenOrRead) {
  const testing::Scratch folder;
  folder.write("notes.jpg", "not a picture");
  const auto refusal = [](const PictureOptions& options) {
    return thrown<Refusal>([&] { const Pictures pictures(options); });
  };
  EXPECT_TRUE(mentions(refusal({.plot = "x.bmp"}), {"x.bmp", ".png, .svg or .pdf"}));
  EXPECT_TRUE(mentions(refusal({.background = folder / "notes.jpg"}), {"notes.jpg", "neither PNG nor JPEG"}));
  EXPECT_TRUE(mentions(refusal({.speed = 0}), {"above zero"}));
}

TEST(Pictures, RefuseWhatCannotBeDrawnBeforeTheFirstStep) {
  const auto refusal = [](const std::string& widgets) {
    runtime::Simulation simulation = falling(widgets);
    return thrown<Refusal>([&] { Pictures({.animation = "x.gif"}).watch(simulation); });
  };
  EXPECT_TRUE(mentions(refusal("lusine.series { { quantity = depth } }"), {"nothing to animate"}));
  EXPECT_TRUE(mentions(refusal(R"(lusine.lines { { position = balls.position, ends = balls.row } })"),
                       {"falling.lus:18:", "ends", "vector<int, 2>"}));
}

}  // namespace
}  // namespace lusine::draw
