// A convergence study: runs with a setting ever finer, brought to the same end so that they can be compared.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sweep/convergence.h"
#include "sweep/job.h"

namespace lusine::sweep {

struct Study {
  Job job;
  std::string program;
  Column setting;             // The first that is refined.
  std::vector<double> sizes;  // Its value in each run. For a vector, the first component.
  Column watched;
  std::optional<Column> clock;
  std::vector<double> step_lengths;  // In each run, if a setting that is refined is a time.
  std::string condition;             // That which ends the runs, if it is known.
  bool stops_itself = false;
  double epsilon = 0;
};

// Each of `refined` is halved from one run to the next, or doubled if it counts, and twice if it is named twice. The
// job's limit on steps, if it has one, is the first run's. Throws Refusal.
Study plan_study(Job job, const std::vector<std::string>& refined, const std::string& watched, std::size_t levels);

struct Level {
  std::int64_t steps = 0;
  std::string failure;
  std::vector<Warning> warnings;
  std::optional<double> value;
  std::optional<double> time;
  std::optional<double> change;  // From the level before.
  std::optional<double> order;   // Of this and the two before.
  bool used = false;
};

struct Findings {
  std::vector<Level> levels;
  Verdict verdict = Verdict::failed;
  std::optional<Limit> limit;
  std::string compared;     // "at body.time = 10 s"
  std::string explanation;  // What to make of the verdict, or of levels that were not used. May be empty.
};

// There is a row for each run, in any order.
Findings assess(const Study& study, std::vector<Row> rows);

}  // namespace lusine::sweep
