// SPDX-License-Identifier: MIT
// The chips whose machine code is executed.
#pragma once

#include <array>
#include <string_view>

#include "vgpu/isa/bits.h"

namespace halfwave::vgpu {

enum class Gfx : u8 { V8, V9, V10, V10_3, V11, V11_5, V12 };

struct Chip {
  std::string_view name;
  std::string_view processor;  // LLVM's name
  Gfx gfx;
  bool has_fused_mix;
  bool has_dot_products;
};

inline constexpr std::array<Chip, 9> kExecutedChips = {{
    {"polaris10", "gfx803", Gfx::V8, false, false},
    {"vega10", "gfx900", Gfx::V9, false, false},
    {"vega20", "gfx906", Gfx::V9, true, true},
    {"navi10", "gfx1010", Gfx::V10, true, false},
    {"navi21", "gfx1030", Gfx::V10_3, true, true},
    {"vangogh", "gfx1033", Gfx::V10_3, true, true},
    {"navi31", "gfx1100", Gfx::V11, true, true},
    {"strix1", "gfx1150", Gfx::V11_5, true, true},
    {"gfx1201", "gfx1201", Gfx::V12, true, true},
}};

constexpr const Chip* find_executed_chip(std::string_view name) {
  for (const Chip& chip : kExecutedChips) {
    if (chip.name == name) return &chip;
  }
  return nullptr;
}

constexpr bool is_gfx10(Gfx gfx) { return gfx == Gfx::V10 || gfx == Gfx::V10_3; }

}  // namespace halfwave::vgpu
