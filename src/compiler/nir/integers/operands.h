// SPDX-License-Identifier: MIT
// A register whose lanes hold slices or constants, and what it takes to make one.

#pragma once

#include "compiler/nir/integers/polynomial.h"

namespace halfwave::integers {

inline constexpr unsigned kMaxLanes = 8;

// Its slices have one width, and lie alike within the lanes of at most two words.
struct Operand {
  unsigned lane_bits;
  std::array<std::optional<Slice>, kMaxLanes> slices{};
  // If there are no slices.
  std::uint32_t constant = 0;
  // Otherwise the lanes without a slice may hold anything.
  bool clears_the_rest = false;

  // Nothing if no instruction can move its slices to their lanes.
  std::optional<Cost> cost(const PassContext& context) const;
  nir_def* build(nir_builder* b) const;
};

// Whether it lies within one lane of its word, and has a sign only if it fills that.
inline bool fits_lane(const Slice& slice, unsigned lane_bits) {
  return slice.offset % lane_bits + slice.width <= lane_bits && (!slice.is_signed || slice.width == lane_bits);
}

}  // namespace halfwave::integers
