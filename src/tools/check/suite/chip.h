// SPDX-License-Identifier: MIT
// Which instructions a chip has, as far as the cases ask. Deliberately not what the compiler is told.
#pragma once

#include <optional>
#include <string_view>

#include "vgpu/chips.h"

namespace halfwave::check {

using vgpu::Gfx;

struct Chip : vgpu::Chip {
  bool has_packed_math() const { return gfx >= Gfx::V9; }
  bool has_sdwa() const { return gfx <= Gfx::V10_3; }
  bool has_scalar_floats() const { return gfx >= Gfx::V11_5; }
};

// From a RADV device's name, as in "AMD Radeon RX 6800 (RADV NAVI21)". Chips before GFX8 are unknown.
std::optional<Chip> identify_chip(std::string_view device_name);

}  // namespace halfwave::check
