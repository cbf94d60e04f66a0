// SPDX-License-Identifier: MIT
#pragma once

#include "tools/stats/comparison.h"

namespace halfwave::cli {

struct Report {
  std::string before_name;
  std::string after_name;
  const stats::Comparison& comparison;
  const stats::Summary& metric;  // the statistic that ranks the shaders
  size_t top;                    // how many of the best and the worst to list
};

std::string format_text(const Report& report);

// One page that loads nothing else.
std::string format_html(const Report& report);

// The geometric mean as a percentage, or "-" if there is none.
inline std::string format_geomean(const stats::Summary& summary) {
  return summary.geomean_percent ? stats::format_percent(*summary.geomean_percent) : "-";
}

}  // namespace halfwave::cli
