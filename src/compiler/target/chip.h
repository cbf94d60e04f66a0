// SPDX-License-Identifier: MIT

// What a chip can do, as Mesa describes it. What follows from the generation is from ACO's opcode tables and validator.

#pragma once

#include "ac_gpu_info.h"

namespace halfwave {

// Older chips have no 16-bit or SDWA instructions, and keep stock's code.
inline constexpr amd_gfx_level kOldestLevel = GFX8;

struct Chip {
  Chip(radeon_family of, const ac_compiler_info& described) : family(of), level(described.gfx_level), info(described) {}

  radeon_family family;
  amd_gfx_level level;
  ac_compiler_info info;

  // Vega10's v_mad_mix is unfused and flushes denormals, so ACO does not use it.
  bool has_fused_mix() const { return info.has_fma_mix; }
  bool has_dot2_f32() const { return info.has_accelerated_dot_product; }
  // Even x + -x may leave a rest there, so a sum without products is better added.
  bool dot2_misses_zero() const { return level >= GFX11; }
  bool has_integer_dots() const { return info.has_accelerated_dot_product; }
  // GFX11 trades the dot products of 16-bit integers for those with one signed factor.
  bool has_mixed_dots() const { return has_integer_dots() && level >= GFX11; }
  bool has_dots_of_halves() const { return has_integer_dots() && level < GFX11; }
  bool has_packed_math() const { return info.has_packed_math_16bit; }
  bool has_three_input_16bit() const { return level >= GFX9; }
  bool has_sdwa() const { return level <= GFX10_3; }
  unsigned max_scalar_sources() const { return level >= GFX10 ? 2 : 1; }
  // v_minmax and v_maxmin, for f16, f32 and 32-bit integers.
  bool has_minmax() const { return level >= GFX11; }
  unsigned largest_buffer_offset() const { return level >= GFX12 ? 0x7fffff : 0xfff; }
  // A D16 load writes one half of a register, and keeps the other.
  bool loads_halves() const { return level >= GFX9; }
  // Mesa found 16-byte LDS loads slow. Where two of 8 bytes meet in the banks, RDNA3 and RDNA4 measure faster with one.
  bool has_fast_wide_lds_loads() const { return level >= GFX11; }
  // Each next row of 16 lanes has the next word of a matrix's column. RDNA4 gives a lane its neighbours itself.
  bool interleaves_accumulators() const { return level >= GFX11 && level < GFX12; }
  // v_permlane64
  bool swaps_wave_halves() const { return level >= GFX11; }
  bool has_shift_add() const { return level >= GFX9; }
  // Simple operations run twice per cycle: on both halves of a wave64, or as VOPD in wave32.
  bool has_dual_issue() const { return level >= GFX11; }
  bool has_scalar_float() const { return level >= GFX11_5; }
  bool min_max_flush_denormals() const { return level >= GFX9; }
  // Hardware captures show that med3 sorts -0 below +0 on RDNA. AMD's pseudocode does not.
  bool med3_orders_zeros() const { return level >= GFX10; }
};

}  // namespace halfwave
