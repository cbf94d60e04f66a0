// SPDX-License-Identifier: MIT
// GFX12's 8-bit floats, as the Open Compute Project defines them. E4M3 has no infinity, and one NaN of each sign.
#pragma once

#include <array>

#include "vgpu/isa/float/exact.h"

namespace halfwave::vgpu {

enum class Float8 { E4M3, E5M2 };

// How instructions name the formats of two sources. A bit of the index is set for each that is E5M2.
inline constexpr std::array kFloat8Pairs = {"fp8_fp8", "bf8_fp8", "fp8_bf8", "bf8_bf8"};

using E4m3 = Float<4, 3>;
using E5m2 = Float<5, 2>;

inline constexpr u32 kE4m3Nan = 0x7f;

inline F32 from_float8(Float8 kind, u8 byte) {
  if (kind == Float8::E5M2) return widen({u32{byte} << 8});
  const E4m3 value = {byte};
  if (value.magnitude() == kE4m3Nan) return {F32::kDefaultNan};
  const float magnitude = std::ldexp(static_cast<float>(value.significand()), value.exponent() - E4m3::kMantissaBits);
  return as_f32(value.sign() != 0 ? -magnitude : magnitude);
}

// Always rounds to nearest. The saturating mode catches finite values only.
inline u8 to_float8(Float8 kind, F32 value, Env env) {
  const bool e4m3 = kind == Float8::E4M3;
  const u32 sign = value.sign() >> 24;
  if (value.is_nan()) return sign | (e4m3 ? kE4m3Nan : E5m2::kInfinity | E5m2::kQuiet);
  const bool saturates = (env.mode & kModeF16Saturates) != 0 && !value.is_infinite();
  const u64 overflow = (e4m3 ? kE4m3Nan : E5m2::kInfinity) - saturates;
  const u64 magnitude = e4m3 ? round_magnitude(as_double(value), E4m3::kMantissaBits, E4m3::kBias, Rounding::Nearest)
                             : round_magnitude(as_double(value), E5m2::kMantissaBits, E5m2::kBias, Rounding::Nearest);
  return sign | std::min(magnitude, overflow);
}

}  // namespace halfwave::vgpu
