// SPDX-License-Identifier: MIT
#include "vgpu/isa/float/exact.h"

#include <array>
#include <cfenv>

namespace halfwave::vgpu {
namespace {

// The volatile accesses keep the compiler from moving the arithmetic out of its rounding mode.
template <typename Compute>
double in_host_mode(Rounding rounding, double first, Compute compute) {
  if (rounding == Rounding::Nearest) return compute(first);
  constexpr std::array kHostModes = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  const volatile double pinned = first;
  std::fesetround(kHostModes[static_cast<unsigned>(rounding)]);
  const volatile double value = compute(pinned);
  std::fesetround(FE_TONEAREST);
  return value;
}

}  // namespace

double sum_rounded_to_odd(double a, double b, Rounding rounding) {
  const double sum = a + b;
  if (sum == 0) return rounding == Rounding::Down && (std::signbit(a) || std::signbit(b)) ? -0.0 : sum;
  if (!std::isfinite(sum)) return sum;
  // Knuth's two-sum gives the exact rounding error.
  const double b_part = sum - a;
  const double error = (a - (sum - b_part)) + (b - b_part);
  if (error == 0) return sum;
  const bool rounded_away = std::signbit(error) != std::signbit(sum);
  return std::bit_cast<double>((std::bit_cast<u64>(sum) - rounded_away) | 1);
}

double fma_f64(double a, double b, double c, Rounding rounding) {
  return in_host_mode(rounding, a, [=](double first) { return std::fma(first, b, c); });
}

double ldexp_f64(double value, int exponent, Rounding rounding) {
  return in_host_mode(rounding, value, [=](double first) { return std::ldexp(first, exponent); });
}

u64 round_magnitude(double value, int mantissa_bits, int bias, Rounding rounding) {
  const F64 source = {std::bit_cast<u64>(value)};
  const int exponent = std::max(source.exponent(), 1 - bias);
  const int dropped_bits = std::min(F64::kMantissaBits - mantissa_bits + exponent - source.exponent(), 63);
  const u64 kept = source.significand() >> dropped_bits;
  const u64 dropped = source.significand() & low_mask(dropped_bits);
  const Rounding away = source.sign() ? Rounding::Down : Rounding::Up;
  const bool increments = rounding == Rounding::Nearest ? dropped + (kept & 1) > u64{1} << (dropped_bits - 1)
                                                        : rounding == away && dropped != 0;
  // The implicit one, and any carry out of the mantissa, add to the exponent.
  return (static_cast<u64>(exponent + bias - 1) << mantissa_bits) + kept + increments;
}

}  // namespace halfwave::vgpu
