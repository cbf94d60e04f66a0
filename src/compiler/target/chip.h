// SPDX-License-Identifier: MIT

// What each chip can do. Sources: ACO's opcode tables and validator, and ac_gpu_info.c.

#pragma once

#include <span>
#include <string_view>

#include "amd_family.h"

namespace halfwave {

struct Chip {
  std::string_view name;
  radeon_family family;
  amd_gfx_level level;
  // Vega10's v_mad_mix is unfused and flushes denormals, so ACO does not use it.
  bool has_fused_mix;
  bool has_dot2_f32;
  // Per SIMD, counted for wave64.
  unsigned vgprs;

  bool has_packed_math() const { return level >= GFX9; }
  bool has_three_input_16bit() const { return level >= GFX9; }
  bool has_sdwa() const { return level <= GFX10_3; }
  unsigned max_scalar_sources() const { return level >= GFX10 ? 2 : 1; }
  // v_minmax and v_maxmin, for f16, f32 and 32-bit integers.
  bool has_minmax() const { return level >= GFX11; }
  // LLVM holds that GFX11's dot2 ignores op_sel, and nobody has measured it.
  bool dot2_has_op_sel() const { return level < GFX11; }
  bool has_shift_add() const { return level >= GFX9; }
  // Simple operations run twice per cycle: on both halves of a wave64, or as VOPD in wave32.
  bool has_dual_issue() const { return level >= GFX11; }
  bool has_scalar_float() const { return level >= GFX11_5; }
  bool min_max_flush_denormals() const { return level >= GFX9; }
  // Hardware captures show that med3 sorts -0 below +0 on RDNA. AMD's pseudocode does not.
  bool med3_orders_zeros() const { return level >= GFX10; }
};

// The chips whose code the virtual GPU executes. All others keep stock's code.
std::span<const Chip> supported_chips();

}  // namespace halfwave
