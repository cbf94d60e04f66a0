// SPDX-License-Identifier: MIT
// Which stores of a run become one, and the fewest comparisons that stand for all its checks.

#pragma once

#include <span>

#include "compiler/analysis/offsets.h"
#include "compiler/nir/stores/runs.h"
#include "compiler/nir_pass.h"

namespace halfwave::stores {

inline constexpr unsigned kWidestWords = 4;
// A matrix's accumulator has one column in each lane of such a row.
inline constexpr unsigned kLanesOfRow = 16;

// Stores that follow each other, in the program and in memory.
struct Group {
  std::span<nir_intrinsic_instr* const> stores;
  // The first is at `base + distance`.
  Lane base;
  std::uint32_t distance;
  // The words between them seem to be those of the next rows of lanes. The guard makes sure.
  bool is_interleaved;
};

// It holds for all from `lowest` to `check.index`, if these are in order.
struct RangeCheck {
  Check check;
  Lane lowest;
};

struct Plan {
  std::vector<Group> groups;
  std::vector<RangeCheck> checks;
};

Plan plan(const PassContext& context, const Run& run);

}  // namespace halfwave::stores
