#include "sweep/table_plot.h"

#include <gtest/gtest.h>

#include <cmath>

#include "base/errors.h"
#include "sweep/grid.h"

namespace lusine::sweep {
namespace {

Job job_over(const std::vector<std::string>& over) {
  Job job = make_job({"a.lus", "host struct { float<ms> dt = 1 ms; int order = 1; bool on; } settings; float x;"}, {});
  plan_grid(job, over, std::nullopt);
  return job;
}

// Each run's result is ten to the power of its number, but the second run fails.
std::vector<draw::Chart> charts_over(const std::vector<std::string>& over) {
  const Job job = job_over(over);
  const auto columns = std::make_shared<const Columns>(Columns{{.name = "x"}, {.name = "unseen", .shown = false}});
  std::vector<Row> rows;
  for (std::size_t run = 0; run < job.runs(); ++run) {
    rows.push_back(run == 1 ? Row{.run = run, .failure = "failed"}
                            : Row{.run = run, .columns = columns, .values = {std::pow(10.0, run), 0}});
  }
  return charts_of(Table(job, rows));
}

TEST(TablePlot, HasACurveForEachValueOfTheOtherSettings) {
  const std::vector<draw::Chart> charts = charts_over({"order=1, 2", "dt=3, 1, 2"});
  ASSERT_EQ(charts.size(), 1U);
  const draw::Chart& chart = charts[0];
  EXPECT_EQ(chart.x.name, "dt");
  EXPECT_FALSE(chart.x.log || chart.y.log);
  ASSERT_EQ(chart.curves.size(), 2U);
  EXPECT_TRUE(std::isnan(chart.curves[0].y[0]));
  EXPECT_EQ(chart.curves[1].label, "order = 2");
  EXPECT_EQ(chart.curves[1].x, (std::vector{1e-3, 2e-3, 3e-3}));
  EXPECT_EQ(chart.curves[1].y, (std::vector{1e4, 1e5, 1e3}));
}

TEST(TablePlot, IsLogarithmicForValuesInEqualRatios) {
  const draw::Chart chart = charts_over({"dt=1 ms to 1 s count 4 log"}).at(0);
  EXPECT_TRUE(chart.x.log && chart.y.log);
}

TEST(TablePlot, NeedsANumberToDrawAgainst) { EXPECT_THROW(require_plottable(job_over({"on=true, false"})), Refusal); }

}  // namespace
}  // namespace lusine::sweep
