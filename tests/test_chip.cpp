// SPDX-License-Identifier: MIT
#include "test_chip.h"

#include <strings.h>

#include <stdexcept>

#include "vgpu/chips.h"

namespace halfwave {

Chip described_chip(std::string_view name) {
  constexpr std::array kLevels = {GFX7, GFX8, GFX9, GFX10, GFX10_3, GFX11, GFX11_5, GFX12};
  for (int family = CHIP_TONGA; family < CHIP_LAST; family++) {
    radeon_info info{};  // NOLINT(bugprone-invalid-enum-default-initialization)
    info.family = static_cast<radeon_family>(family);
    if (strcasecmp(ac_get_family_name(info.family), std::string(name).c_str()) != 0) continue;
    info.gfx_level = kLevels[static_cast<size_t>(vgpu::find_chip(name)->gfx)];
    info.has_graphics = true;
    ac_fill_compiler_info(&info, nullptr);
    return {info.family, info.compiler_info};
  }
  throw std::invalid_argument("Mesa has no such chip");
}

}  // namespace halfwave
