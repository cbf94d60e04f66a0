// SPDX-License-Identifier: MIT

// The names and the order of our NIR passes, at the points where RADV calls them.

#pragma once

#include <vector>

#include "compiler/options.h"
#include "halfwave/hooks.h"

namespace halfwave {

// Where a pass runs. All but the first two are in radv_postprocess_nir.
enum class Point {
  AfterSsa,
  BeforeUnrolling,
  AfterUnrolling,
  BeforeAlgebraic,
  AfterAlgebraic,
  AfterVectorize,
  AfterMoves
};

void run_nir_passes(const halfwave_stage& stage, Point point);

// Those that can be turned off, in the order in which they run.
std::vector<PassName> nir_pass_names();

}  // namespace halfwave
