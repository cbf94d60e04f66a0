// SPDX-License-Identifier: MIT
#pragma once

namespace halfwave::check {

// Where a driver's promise differs from Vulkan's. The defaults are Vulkan's.
struct Contract {
  bool operator==(const Contract&) const = default;

  bool narrows_relaxed_precision = true;
  // SignedZeroInfNanPreserve binds only a few instructions. RADV applies it to all but FClamp.
  bool preserves_specials_widely = false;
  bool uses_dot2 = false;
  // A comparison keeps its answer for NaN and infinity, and a clamp is min(max(x, low), high) whatever its bounds.
  bool keeps_what_stock_gives = false;
  // For a program that names no wave size.
  unsigned subgroup_size = 64;
};

inline constexpr Contract kVulkanContract;
inline constexpr Contract kSafeContract{
    .narrows_relaxed_precision = false, .preserves_specials_widely = true, .keeps_what_stock_gives = true};
inline constexpr Contract kFastContract{.preserves_specials_widely = true, .uses_dot2 = true};

}  // namespace halfwave::check
