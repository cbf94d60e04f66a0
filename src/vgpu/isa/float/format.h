// SPDX-License-Identifier: MIT
// Floats as bit patterns, and the state that governs arithmetic on them.
#pragma once

#include <algorithm>
#include <type_traits>

#include "vgpu/chips.h"
#include "vgpu/isa/bits.h"

namespace halfwave::vgpu {

// Narrow formats are held in a whole dword, so that every lane loop works on elements of one size.
template <unsigned ExponentBits, unsigned MantissaBits>
struct Float {
  static constexpr unsigned kWidth = 1 + ExponentBits + MantissaBits;
  using Bits = std::conditional_t<kWidth == 64, u64, u32>;

  static constexpr int kMantissaBits = MantissaBits;
  static constexpr int kBias = (1 << (ExponentBits - 1)) - 1;
  static constexpr Bits kSign = Bits{1} << (kWidth - 1);
  static constexpr Bits kInfinity = low_mask(ExponentBits) << MantissaBits;
  static constexpr Bits kSmallestNormal = Bits{1} << MantissaBits;
  static constexpr Bits kQuiet = kSmallestNormal / 2;
  static constexpr Bits kOne = Bits{kBias} << MantissaBits;
  static constexpr Bits kDefaultNan = kSign | kInfinity | kQuiet;

  Bits bits;

  constexpr Bits sign() const { return bits & kSign; }
  constexpr Bits magnitude() const { return bits & (kSign - 1); }
  constexpr Bits mantissa() const { return bits & (kSmallestNormal - 1); }
  constexpr bool is_nan() const { return magnitude() > kInfinity; }
  constexpr bool is_signalling() const { return is_nan() && (bits & kQuiet) == 0; }
  constexpr bool is_infinite() const { return magnitude() == kInfinity; }
  constexpr bool is_zero() const { return magnitude() == 0; }
  constexpr bool is_tiny() const { return magnitude() < kSmallestNormal; }  // Zero or denormal.

  // The value is significand() * 2^(exponent() - kMantissaBits).
  constexpr int exponent() const { return std::max(static_cast<int>(magnitude() >> MantissaBits), 1) - kBias; }
  constexpr Bits significand() const { return mantissa() | (is_tiny() ? 0 : kSmallestNormal); }

  constexpr Float operator-() const { return {bits ^ kSign}; }
  constexpr Float quieted() const { return {bits | kQuiet}; }
  constexpr Float flushed(bool flush = true) const {
    const Bits kept_of_tiny = flush ? kSign : ~Bits{0};
    return {is_tiny() ? bits & kept_of_tiny : bits};
  }
};

using F16 = Float<5, 10>;
using F32 = Float<8, 23>;
using F64 = Float<11, 52>;
using Bf16 = Float<8, 7>;

enum class Rounding : u8 { Nearest, Up, Down, Zero };

// The MODE register. f16 shares its rounding and denormal fields with f64.
inline constexpr u32 kModeRounding = 0x00f;
inline constexpr u32 kModeDenormals = 0x0f0;
inline constexpr u32 kModeDx10Clamp = 1 << 8;
inline constexpr u32 kModeIeee = 1 << 9;
inline constexpr u32 kModeF16Saturates = 1 << 23;

// All that a lane's result may depend on besides its sources.
struct Env {
  u32 mode = 0;
  u32 parameter = 0;  // The operation's, or the instruction's variant.
  Gfx gfx = Gfx::V8;
  bool clamp = false;

  template <typename F>
  static constexpr unsigned kField = F::kWidth == 32 ? 0 : 2;

  template <typename F>
  constexpr Rounding rounding() const {
    return static_cast<Rounding>((mode >> kField<F>)&3);
  }
  template <typename F>
  constexpr bool flushes_inputs() const {
    return (mode & (0x10 << kField<F>)) == 0;
  }
  template <typename F>
  constexpr bool flushes_results() const {
    return (mode & (0x20 << kField<F>)) == 0;
  }
  template <typename F>
  constexpr F input(F value) const {
    return value.flushed(flushes_inputs<F>());
  }

  constexpr bool quiets_nans() const { return gfx >= Gfx::V12 || (mode & kModeIeee) != 0; }
  constexpr Env with_mode(u32 field, u32 value) const { return {(mode & ~field) | value, parameter, gfx, clamp}; }
  constexpr Env flushing() const { return with_mode(kModeDenormals, 0); }
};

constexpr float as_float(F32 value) { return std::bit_cast<float>(value.bits); }
constexpr F32 as_f32(float value) { return {std::bit_cast<u32>(value)}; }

// Exact, down to a signalling NaN's payload.
constexpr F32 widen(F16 half) {
  constexpr u32 kRebias = (F32::kBias - F16::kBias) << 23;
  const u32 shifted = half.magnitude() << 13;
  // A denormal is what is left of the smallest normal exponent without its implicit one.
  const u32 tiny = as_f32(as_float({shifted + kRebias + F32::kSmallestNormal}) - 0x1p-14F).bits;
  const u32 other = shifted + (half.magnitude() >= F16::kInfinity ? 2 * kRebias : kRebias);
  return {half.sign() << 16 | (half.is_tiny() ? tiny : other)};
}

constexpr double as_double(F16 value) { return as_float(widen(value)); }
constexpr double as_double(F32 value) { return as_float(value); }
constexpr double as_double(F64 value) { return std::bit_cast<double>(value.bits); }
constexpr double as_double(Bf16 value) { return as_float({value.bits << 16}); }

constexpr F16 low_half(u32 pair) { return {pair & 0xffff}; }
constexpr F16 high_half(u32 pair) { return {pair >> 16}; }

}  // namespace halfwave::vgpu
