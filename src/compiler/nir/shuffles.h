// SPDX-License-Identifier: MIT
// Moves between the lanes of a wave.

#pragma once

#include <cstdint>

#include "nir_builder.h"

namespace halfwave {

inline nir_def* lane_number(nir_builder* b, unsigned wave_size) {
  nir_def* all = nir_imm_intN_t(b, ~std::uint64_t{0}, wave_size);
  return nir_mbcnt_amd(b, all, nir_imm_int(b, 0));
}

// The value of the lane whose number differs in one bit. All lanes must be active, and bit 32 needs GFX11.
inline nir_def* from_partner(nir_builder* b, nir_def* value, unsigned bit) {
  constexpr unsigned kKeepAllBits = 0x1f, kXorShift = 10;
  _nir_rotate_indices across_halves{};
  across_halves.cluster_size = 64;
  _nir_masked_swizzle_amd_indices within_half{};
  within_half.swizzle_mask = kKeepAllBits | bit << kXorShift;
  within_half.fetch_inactive = true;
  return bit == 32 ? _nir_build_rotate(b, value, nir_imm_int(b, 32), across_halves)
                   : _nir_build_masked_swizzle_amd(b, value, within_half);
}

}  // namespace halfwave
