// SPDX-License-Identifier: MIT

#include "target/chip.h"

#include <array>

namespace halfwave {

std::span<const Chip> supported_chips() {
  static constexpr auto kChips = std::to_array<Chip>({
      // name, family, level, fused mix, dot2
      {"polaris10", CHIP_POLARIS10, GFX8, false, false},
      {"vega10", CHIP_VEGA10, GFX9, false, false},
      {"vega20", CHIP_VEGA20, GFX9, true, true},
      {"navi10", CHIP_NAVI10, GFX10, true, false},
      {"navi21", CHIP_NAVI21, GFX10_3, true, true},
      {"vangogh", CHIP_VANGOGH, GFX10_3, true, true},
      {"navi31", CHIP_NAVI31, GFX11, true, true},
      {"strix1", CHIP_STRIX1, GFX11_5, true, true},
      {"gfx1201", CHIP_GFX1201, GFX12, true, true},
  });
  return kChips;
}

}  // namespace halfwave
