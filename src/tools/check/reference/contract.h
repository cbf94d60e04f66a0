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
};

inline constexpr Contract kVulkanContract;
inline constexpr Contract kSafeContract{false, true, false};
inline constexpr Contract kFastContract{true, true, true};

}  // namespace halfwave::check
