// SPDX-License-Identifier: MIT
// Guesses whether some lane of most waves takes the side of a branch that loads.

#pragma once

#include "compiler/analysis/loops.h"
#include "compiler/analysis/ranges.h"

namespace halfwave::loads {

// Whether it differs between lanes by more than their indices.
bool depends_on_data(Lane lane);

// Needs block indices and divergence information.
class Likelihood {
 public:
  Likelihood(nir_shader* nir, const Invariance& invariance) : invariance_(invariance), ranges_(nir) {}

  // An index is within its limit, or a lane is the first of a few.
  bool is_usually_taken(nir_if* branch);

 private:
  bool is_likely(Lane condition, unsigned depth);
  bool checks_bounds(Lane comparison);

  const Invariance& invariance_;
  Ranges ranges_;
};

}  // namespace halfwave::loads
