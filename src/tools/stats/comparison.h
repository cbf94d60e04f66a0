// SPDX-License-Identifier: MIT
// What changed between two statistics files.
#pragma once

#include <set>

#include "tools/stats/row.h"

namespace halfwave::stats {

// One statistic of one shader.
struct Change {
  std::string_view shader;
  uint64_t before;
  uint64_t after;

  double percent() const;  // infinite if `before` is zero and `after` is not
};

// One statistic, over the shaders that have it on both sides.
struct Summary {
  std::string name;
  bool more_is_better = false;
  std::vector<Change> changes;  // best first
  double total_before = 0;
  double total_after = 0;
  std::optional<double> geomean_percent;  // of the shaders where neither side is zero
  size_t helped = 0;
  size_t hurt = 0;

  double total_percent() const;
  // Positive if the change is for the worse.
  double loss_percent(const Change& change) const { return more_is_better ? -change.percent() : change.percent(); }
};

class Comparison {
 public:
  Comparison(const std::vector<Row>& before, const std::vector<Row>& after);
  Comparison(const Comparison&) = delete;  // each Change points into `shaders`

  // Ignores case. Null if the files do not share that statistic.
  const Summary* find(std::string_view statistic) const;

  std::vector<std::string> shaders;  // those on both sides
  size_t changed = 0;
  size_t changed_wave_size = 0;
  std::vector<Summary> summaries;
  std::set<std::string> one_sided_statistics;  // missing from one side of some shader, and not compared for it
  std::vector<std::string> only_before;
  std::vector<std::string> only_after;
};

double percent_change(double before, double after);

// As in "-12.50%".
std::string format_percent(double percent);

// Describes each shader that lost more than `tolerance_percent` of `metric`, spills more, or has vanished.
std::vector<std::string> find_regressions(const Comparison& comparison, const Summary& metric,
                                          double tolerance_percent);

}  // namespace halfwave::stats
