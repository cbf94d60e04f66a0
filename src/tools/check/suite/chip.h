// SPDX-License-Identifier: MIT
// Which instructions a chip has, as far as the cases ask. Deliberately not the compiler's table.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace halfwave::check {

enum class Generation : uint8_t { Gfx8, Gfx9, Gfx10, Gfx10_3, Gfx11, Gfx11_5, Gfx12 };

struct Chip {
  bool has_packed_math() const { return generation >= Generation::Gfx9; }
  bool has_sdwa() const { return generation <= Generation::Gfx10_3; }
  bool has_scalar_floats() const { return generation >= Generation::Gfx11_5; }

  std::string_view virtual_twin;  // The virtual chip that executes the same instructions.
  Generation generation;
  bool has_fused_mix;
  bool has_dot2;
};

// From a RADV device's name, as in "AMD Radeon RX 6800 (RADV NAVI21)". Chips before GFX8 are unknown.
std::optional<Chip> identify_chip(std::string_view device_name);

}  // namespace halfwave::check
