// SPDX-License-Identifier: MIT
// a.x * b.x + a.y * b.y + c, where `a` and `b` are pairs of 16-bit floats.
//
// From GFX11 the dot unit aligns its three terms to a fixed-point grid and adds them as integers, whatever the
// mode register says. The two adders here are the models that fit the published hardware captures. They count
// grid units in doubles, where every step is exact.
#pragma once

#include "vgpu/isa/float/exact.h"

namespace halfwave::vgpu::dot2 {

inline constexpr int kNoExponent = -500;
inline constexpr int kProductGridBits = 24;
inline constexpr int kSumGridBits = 26;

constexpr double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<u64>(exponent + F64::kBias) << F64::kMantissaBits);
}

constexpr int exponent_of(double value) {
  return static_cast<int>(bits(std::bit_cast<u64>(value), 62, F64::kMantissaBits)) - F64::kBias;
}

struct Product {
  double value;
  int grid;
};

template <typename Factor>
constexpr Product product_of(Factor a, Factor b) {
  const bool is_zero = std::min(a.magnitude(), b.magnitude()) == 0;
  const int grid = choose<u32>(is_zero, kNoExponent, a.exponent() + b.exponent() - kProductGridBits);
  return {as_double(a) * as_double(b), grid};
}

// A term that opposes the accumulator is negated by inverting its bits, and so lands one unit too far.
inline double add_on_gfx11(Product x, Product y, double c) {
  const int largest = exponent_of(std::max(std::max(std::abs(x.value), std::abs(y.value)), std::abs(c)));
  const int grid = std::max(std::max(x.grid, y.grid), largest - kSumGridBits);
  const double per_unit = std::copysign(power_of_two(-grid), c);
  const auto units = [&](double term) {
    const double aligned = term * per_unit;
    return std::trunc(aligned) + std::min(std::copysign(1.0, aligned), 0.0);
  };
  return (units(x.value) + units(y.value) + units(c)) * std::copysign(power_of_two(grid), c);
}

template <bool DropsTinyAccumulator>
double add_on_gfx12(Product x, Product y, double c) {
  const auto floor_to = [](double value, int grid) {
    return std::floor(value * power_of_two(-grid)) * power_of_two(grid);
  };
  const int product_grid = std::max(x.grid, y.grid);
  const int grid = std::max(product_grid, exponent_of(c) - kSumGridBits);
  const double kept = DropsTinyAccumulator && std::abs(c) < power_of_two(grid) ? 0 : c;
  return floor_to(floor_to(x.value, product_grid) + floor_to(y.value, product_grid), grid) + floor_to(kept, grid);
}

template <typename Factor>
struct Factors {
  constexpr Factors(u32 a, u32 b, bool flush)
      : a_low(Factor{a & 0xffff}.flushed(flush)),
        b_low(Factor{b & 0xffff}.flushed(flush)),
        a_high(Factor{a >> 16}.flushed(flush)),
        b_high(Factor{b >> 16}.flushed(flush)) {}

  constexpr Product low() const { return product_of(a_low, b_low); }
  constexpr Product high() const { return product_of(a_high, b_high); }
  constexpr Factor largest() const {
    return {std::max(std::max(a_low.magnitude(), b_low.magnitude()), std::max(a_high.magnitude(), b_high.magnitude()))};
  }

  Factor a_low, b_low, a_high, b_high;
};

template <typename R, typename Factor>
R on_fixed_point_unit(u32 a, u32 b, R c, Gfx gfx) {
  constexpr F32 kNanFactorResult = {0xffc00a3d};
  const bool gfx11 = gfx < Gfx::V12;
  const Factors<Factor> factors(a, b, gfx11 && std::is_same_v<Factor, Bf16>);
  if (factors.largest().is_nan()) return propagate<R>(kNanFactorResult, {}).quieted();
  const double products = factors.low().value + factors.high().value;
  if (c.is_nan() && !std::isnan(products)) return c.quieted();
  if (!std::isfinite(products + as_double(c))) return round_to<R>(products + as_double(c), Rounding::Nearest);

  const bool flushes = gfx11 && !std::is_same_v<R, F16>;
  const auto add = gfx11 ? add_on_gfx11 : add_on_gfx12<R::kWidth == 32>;
  const R sum = round_to<R>(add(factors.low(), factors.high(), as_double(c.flushed(flushes))), Rounding::Nearest);
  return sum.flushed(flushes).is_zero() ? R{0} : sum;
}

// Nobody has published captures of the older chips, so they follow the manual: two fused steps.
template <F32 (*Fma)(F32, F32, F32, Env)>
F32 in_two_steps(u32 a, u32 b, F32 c, Env env) {
  const Env fixed = env.with_mode(kModeRounding | kModeDenormals, 0);
  return Fma(widen(high_half(a)), widen(high_half(b)), Fma(widen(low_half(a)), widen(low_half(b)), c, fixed), fixed);
}

// v_dot2_f32_f16 for the host's vector unit. As in nearest.h, a NaN asks for the exact path.
template <bool Gfx11>
F32 of_finite_inputs(u32 a, u32 b, F32 c) {
  const Factors<F16> factors(a, b, false);
  const double addend = as_double(c.flushed(Gfx11));
  const double sum = Gfx11 ? add_on_gfx11(factors.low(), factors.high(), addend)
                           : add_on_gfx12<true>(factors.low(), factors.high(), addend);
  const F32 rounded = as_f32(static_cast<float>(sum)).flushed(Gfx11);
  const u32 special =
      all_ones_if(factors.largest().bits >= F16::kInfinity) | all_ones_if(c.magnitude() >= F32::kInfinity);
  return {(rounded.bits & ~all_ones_if(rounded.is_zero())) | special};
}

}  // namespace halfwave::vgpu::dot2
