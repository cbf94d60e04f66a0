// SPDX-License-Identifier: MIT
// A few products and an accumulator, as GFX11 and GFX12 add them in dot2, dot4 and each step of WMMA.
//
// The unit aligns its terms to a fixed-point grid and adds them as integers, whatever the mode register says. The
// adders here are the models that fit the published hardware captures. They count grid units in doubles, where every
// step is exact.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "vgpu/isa/float/exact.h"
#include "vgpu/isa/float/float8.h"

namespace halfwave::vgpu::dot {

inline constexpr int kNoExponent = -500;
inline constexpr int kProductGridBits = 24;
inline constexpr int kSumGridBits = 26;
inline constexpr double kLargestF16 = 65504;

constexpr double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<u64>(exponent + F64::kBias) << F64::kMantissaBits);
}

constexpr int exponent_of(double value) {
  return static_cast<int>(bits(std::bit_cast<u64>(value), 62, F64::kMantissaBits)) - F64::kBias;
}

inline double floor_to(double value, int grid) { return std::floor(value * power_of_two(-grid)) * power_of_two(grid); }

struct Factor {
  double value;
  int exponent;
};

template <typename F>
constexpr Factor factor_of(F number, double value) {
  return {value, static_cast<int>(choose<u32>(number.is_zero(), kNoExponent, number.exponent()))};
}

template <typename F, bool Gfx11>
constexpr Factor factor_of(u32 word) {
  const F number = F{word & 0xffff}.flushed(Gfx11 && std::is_same_v<F, Bf16>);
  return factor_of(number, as_double(number));
}

inline Factor factor_of(Float8 kind, u8 byte) {
  const double value = as_double(from_float8(kind, byte));
  return kind == Float8::E4M3 ? factor_of(E4m3{byte}, value) : factor_of(E5m2{byte}, value);
}

struct Term {
  double value;
  int grid;
};

constexpr Term operator*(Factor a, Factor b) {
  return {a.value * b.value, std::max(a.exponent + b.exponent - kProductGridBits, kNoExponent)};
}

// `R` is the type of the accumulator. GFX12 aligns each `kGroup` products by themselves first.
template <typename R, bool Gfx11, unsigned kProducts, unsigned kGroup = 2>
struct Unit {
  using Result = R;
  using Terms = std::array<Term, kProducts>;
  using Factors = std::array<Factor, kProducts>;

  static constexpr unsigned kLength = kProducts;
  static constexpr bool kIsF16 = std::is_same_v<R, F16>;
  static constexpr int kLowestExponent = 1 - R::kBias;
  static_assert(!Gfx11 || kProducts == 2);

  static constexpr double accumulator(R c) { return as_double(c.flushed(Gfx11 && !kIsF16)); }

  // For the host's vector unit. The result is a value of R, and is not finite if any term is not.
  static double add_numbers(const Terms& terms, double c) {
    return rounded(Gfx11 ? add_on_gfx11(terms[0], terms[1], c) : add_on_gfx12(terms, c));
  }

  // Of a finite value of R.
  static constexpr R bits_of(double value) {
    const F32 single = as_f32(static_cast<float>(value));
    if constexpr (kIsF16) {
      const u32 denormal = static_cast<i32>(std::min(std::abs(value), 1.0) * 0x1p24);
      const u32 normal = (single.magnitude() >> 13) - ((F32::kBias - F16::kBias) << F16::kMantissaBits);
      return {single.sign() >> 16 | choose(denormal < F16::kSmallestNormal, denormal, normal)};
    } else {
      return {single.bits >> (32 - R::kWidth)};
    }
  }

  static R add(const Factors& a, const Factors& b, R c, u32 mode) {
    constexpr F32 kNanOfAFactor = {0xffc00a3d};
    const R nan_of_a_factor = propagate<R>(kNanOfAFactor, {}).quieted();
    // Only 8-bit floats come in larger groups.
    const R invalid = kGroup > 2 ? nan_of_a_factor : R{R::kDefaultNan};

    Terms terms;
    double products = 0;
    for (unsigned i = 0; i < kProducts; ++i) {
      if (std::isnan(a[i].value) || std::isnan(b[i].value)) return nan_of_a_factor;
      terms[i] = a[i] * b[i];
      products += terms[i].value;
    }
    if (c.is_nan() && !std::isnan(products)) return c.quieted();
    const double total = products + as_double(c);
    if (!std::isfinite(total)) return std::isnan(total) ? invalid : round_to<R>(total, Rounding::Nearest);

    const double sum = add_numbers(terms, accumulator(c));
    const bool saturates = kIsF16 && (mode & kModeF16Saturates) != 0;
    return round_to<R>(saturates ? std::clamp(sum, -kLargestF16, kLargestF16) : sum, Rounding::Nearest);
  }

 private:
  // A term that opposes the accumulator is negated by inverting its bits, and so lands one unit too far.
  static double add_on_gfx11(Term x, Term y, double c) {
    const int largest = exponent_of(std::max(std::max(std::abs(x.value), std::abs(y.value)), std::abs(c)));
    const int grid =
        std::max(std::max(x.grid, y.grid), (kIsF16 ? std::max(largest, kLowestExponent) : largest) - kSumGridBits);
    const double per_unit = std::copysign(power_of_two(-grid), c);
    const auto units = [&](double term) {
      const double aligned = term * per_unit;
      return std::trunc(aligned) + std::min(std::copysign(1.0, aligned), 0.0);
    };
    return (units(x.value) + units(y.value) + units(c)) * std::copysign(power_of_two(grid), c);
  }

  static double add_on_gfx12(const Terms& terms, double c) {
    int grid = std::max(exponent_of(c), kLowestExponent) - kSumGridBits;
#pragma GCC unroll 8
    for (const Term& term : terms) grid = std::max(grid, term.grid);
    // Below one unit, the accumulator vanishes on a coarse grid, and is rounded down on a fine one.
    const double vanishes_below = power_of_two(choose<u32>(grid > kLowestExponent, grid, kNoExponent));
    double sum = floor_to(std::abs(c) < vanishes_below ? 0 : c, grid);
#pragma GCC unroll 2
    for (unsigned first = 0; first < kProducts; first += kGroup) {
      Term group = {0, kNoExponent};
#pragma GCC unroll 4
      for (unsigned i = 0; i < kGroup; ++i) group.grid = std::max(group.grid, terms[first + i].grid);
#pragma GCC unroll 4
      for (unsigned i = 0; i < kGroup; ++i) group.value += floor_to(terms[first + i].value, group.grid);
      sum += floor_to(group.value, grid);
    }
    return sum;
  }

  // To nearest, and any zero is +0. A bf16 is the upper half of the f32.
  static double rounded(double sum) {
    if constexpr (kIsF16) {
      const int unit = std::max(exponent_of(sum), kLowestExponent) - F16::kMantissaBits;
      const double absorbs_less = 1.5 * power_of_two(unit + F64::kMantissaBits);
      const double nearest = (sum + absorbs_less) - absorbs_less;
      return nearest * (std::abs(nearest) > kLargestF16 ? HUGE_VAL : 1);
    } else {
      constexpr double kRoundsToANormal = 0x1p-126 - 0x1p-151;
      const float nearest = static_cast<float>(Gfx11 && std::abs(sum) < kRoundsToANormal ? 0 : sum) + 0.0F;
      return as_float({as_f32(nearest).bits & ~static_cast<u32>(low_mask(32 - R::kWidth))});
    }
  }
};

}  // namespace halfwave::vgpu::dot
