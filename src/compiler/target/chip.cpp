// SPDX-License-Identifier: MIT

#include "compiler/target/chip.h"

#include <array>

namespace halfwave {

std::span<const Chip> supported_chips() {
  static constexpr auto kChips = std::to_array<Chip>({
      // name, family, level, fused mix, dot2, VGPRs
      {"polaris10", CHIP_POLARIS10, GFX8, false, false, 256},
      {"vega10", CHIP_VEGA10, GFX9, false, false, 256},
      {"vega20", CHIP_VEGA20, GFX9, true, true, 256},
      {"navi10", CHIP_NAVI10, GFX10, true, false, 512},
      {"navi21", CHIP_NAVI21, GFX10_3, true, true, 512},
      {"vangogh", CHIP_VANGOGH, GFX10_3, true, true, 512},
      {"navi31", CHIP_NAVI31, GFX11, true, true, 768},
      {"strix1", CHIP_STRIX1, GFX11_5, true, true, 512},
      {"gfx1201", CHIP_GFX1201, GFX12, true, true, 768},
  });
  return kChips;
}

}  // namespace halfwave
