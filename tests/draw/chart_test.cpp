#include <numbers>

#include "looking.h"

namespace lusine::draw {
namespace {

using Labels = std::vector<std::string>;

Labels labels_of(const Ruler& ruler) {
  Labels labels;
  for (const Tick& tick : ruler.ticks) {
    if (!tick.label.empty()) labels.push_back(tick.label);
  }
  return labels;
}

TEST(Ruler, MarksRoundNumbersInTheWrittenUnit) {
  const Ruler ruler = Scale({"depth", units::parse_unit("cm")}, {-0.0031, 0.0049}).ruler(5);
  EXPECT_EQ(labels_of(ruler), (Labels{"−0.2", "0.0", "0.2", "0.4"}));
  EXPECT_EQ(ruler.title, "depth (cm)");
  EXPECT_NEAR(ruler.ticks[1].share, 31.0 / 80, 1e-12);
}

TEST(Ruler, PutsWhatLabelsLeaveOutInTheTitle) {
  const Scale scale({"energy", units::parse_unit("kg*m2/s2")}, {-2.5 - 1e-9, -2.5 + 3e-9});
  const Ruler ruler = scale.ruler(5);
  EXPECT_EQ(ruler.title, "energy + 2.5 (10⁻⁹ kg·m²/s²)");
  const auto two = std::ranges::find(ruler.ticks, "2", &Tick::label);
  ASSERT_NE(two, ruler.ticks.end());
  EXPECT_NEAR(two->share, scale.share(-2.5 + 2e-9), 1e-6);
}

TEST(Ruler, CountsInWholeNumbers) {
  EXPECT_EQ(labels_of(Scale({.whole = true}, {0, 2}).ruler(10)), (Labels{"0", "1", "2"}));
}

TEST(Ruler, MarksDecadesOnALogAxis) {
  const Scale scale({.log = true}, {1e-3, 1});
  EXPECT_EQ(labels_of(scale.ruler(5)), (Labels{"10⁻³", "10⁻²", "10⁻¹", "10⁰"}));
  EXPECT_NEAR(scale.share(1e-2), 1.0 / 3, 1e-12);
  EXPECT_FALSE(std::isfinite(scale.share(0)));
}

TEST(Ruler, HasAFewDifferentLabelsForAnyRange) {
  const double next = std::nextafter(1.0, 2.0);
  for (const Range range : {Range{},
                            {0, 0},
                            {5, 5},
                            {1, next},
                            {1, 1 + 1e-13},
                            {-1e308, 1e308},
                            {1e-320, 2e-320},
                            {1e-200, 1e200},
                            {2, 3},
                            {1.1, 19},
                            {1e20, 1.00001e20}}) {
    for (const bool log : {false, true}) {
      const Labels labels = labels_of(Scale({.log = log}, range, 0.05).ruler(8));
      EXPECT_GE(labels.size(), 2U) << range.low << " to " << range.high << ", log " << log;
      EXPECT_LE(labels.size(), 10U);
      EXPECT_EQ(std::set(labels.begin(), labels.end()).size(), labels.size());
    }
  }
}

TEST(Curve, KeepsEverySpikeOfALongRunInBoundedMemory) {
  Curve curve;
  for (int i = 0; i < 500'000; ++i) append(curve, i, i == 1234 ? 7 : i == 333'333 ? -9 : std::sin(i));
  EXPECT_LE(curve.x.size(), 1U << 17);
  EXPECT_EQ(curve.x.front(), 0);
  EXPECT_EQ(curve.x.back(), 499'999);
  EXPECT_EQ(curve.x[std::ranges::max_element(curve.y) - curve.y.begin()], 1234);
  EXPECT_EQ(curve.x[std::ranges::min_element(curve.y) - curve.y.begin()], 333'333);
}

TEST(Curve, KeepsItsFirstDecadesWhenThinnedForALogAxis) {
  Curve curve;
  for (int step = 0; step < 300'000; ++step) append(curve, step, step, true);
  EXPECT_LT(curve.x.size(), 150'000U);
  for (int step = 0; step < 100; ++step) EXPECT_EQ(curve.x[step], step);
}

TEST(Curve, KeepsItsGapsWhenThinned) {
  Curve curve{.x = {0, 1, 2, 3, 4}, .y = {1, 2, std::nan(""), 3, 4}};
  thin(curve, 100);
  ASSERT_EQ(curve.y.size(), 5U);
  EXPECT_TRUE(std::isnan(curve.y[2]));
}

TEST(Spectrum, PeaksAtASinesFrequencyWithItsAmplitude) {
  std::vector<double> samples;
  for (int i = 0; i < 1000; ++i) samples.push_back(40 + 3 * std::sin(2 * std::numbers::pi * 7.31 * i * 0.01 + 1));
  const Curve curve = spectrum(samples, 0.01);
  const auto peak = std::ranges::max_element(curve.y);
  EXPECT_NEAR(*peak, 3, 0.03);
  EXPECT_NEAR(curve.x[peak - curve.y.begin()], 7.31, 0.013);
  EXPECT_DOUBLE_EQ(curve.x.back(), 50);
}

TEST(Chart, DrawsGreaterValuesHigher) {
  const Image image = rendered({.charts = {{.curves = {{"", {0, 1}, {1, 1}}, {"", {1, 2}, {3, 3}}}}}});
  const Patch first = patch_of(image, distinct_colour(0), 60);
  const Patch second = patch_of(image, distinct_colour(1), 90);
  EXPECT_GT(first.y.low, second.y.high + image.height / 2.0);
  EXPECT_NEAR(first.x.high, second.x.low, 3);
}

TEST(Chart, IsWrittenInEachFormat) {
  const Figure figure{.charts = {{.title = "<b> & \"µ\"\n", .curves = {{"one", {0, 1, 2}, {1, std::nan(""), 2}}}}}};
  EXPECT_EQ(decode_image("", picture(figure, PictureFormat::png)).width, 1280);
  const std::string svg = picture(figure, PictureFormat::svg);
  EXPECT_TRUE(mentions(svg, {"<svg", "</svg>"}));
  EXPECT_EQ(svg.find("<b>"), std::string::npos);
  EXPECT_TRUE(mentions(picture(figure, PictureFormat::pdf), {"%PDF-", "DejaVuSans", "%%EOF"}));
}

}  // namespace
}  // namespace lusine::draw
