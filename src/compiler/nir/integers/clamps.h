// SPDX-License-Identifier: MIT
// A value between two constants, in any order of minima and maxima.

#pragma once

#include <cmath>

#include "compiler/analysis/lanes.h"

namespace halfwave::integers {

struct Clamp {
  Lane value;
  double low = -INFINITY;
  double high = INFINITY;

  // With the operations that sort as `min` and `max` do.
  static Clamp of(Lane lane, nir_op min, nir_op max) {
    constexpr unsigned kMaxSteps = 4;
    Clamp clamp{lane};
    for (unsigned step = 0; step < kMaxSteps && (clamp.value.op() == min || clamp.value.op() == max); step++) {
      const Lane outer = clamp.value;
      const unsigned side = outer.source(0).is_constant() ? 0 : 1;
      const Lane limit = outer.source(side);
      if (!limit.is_constant()) break;
      const double bound = min == nir_op_fmin   ? limit.as_float()
                           : min == nir_op_imin ? static_cast<double>(limit.as_int())
                                                : static_cast<double>(limit.as_uint());
      if (std::isnan(bound) || bound < clamp.low || bound > clamp.high) break;
      (outer.op() == min ? clamp.high : clamp.low) = bound;
      clamp.value = outer.source(1 - side);
    }
    return clamp;
  }

  bool is(double from, double to) const { return low == from && high == to; }
};

}  // namespace halfwave::integers
