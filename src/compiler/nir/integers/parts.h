// SPDX-License-Identifier: MIT
// The bytes or halves that a word is put together from, by any mix of packs, shifts, masks and insertions.

#pragma once

#include <algorithm>
#include <vector>

#include "compiler/analysis/lanes.h"

namespace halfwave::integers {

// The word is `constant` with each value shifted to its place, provided that every value fits its part.
struct Parts {
  std::array<Lane, 4> values{};
  // Then it need not fit.
  std::array<bool, 4> is_masked{};
  std::uint32_t constant = 0;
  // Those that do the putting together.
  std::vector<Lane> joints;

  unsigned count() const { return 4 - std::ranges::count(values, Lane{}); }
};

inline bool joins_parts(nir_op op) {
  return op == nir_op_pack_32_4x8 || op == nir_op_pack_32_2x16_split || op == nir_op_ior || op == nir_op_iadd ||
         op == nir_op_bitfield_select;
}

std::optional<Parts> parts_of(Lane word, unsigned part_bits);

}  // namespace halfwave::integers
