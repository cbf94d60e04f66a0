// SPDX-License-Identifier: MIT
// Arithmetic under every rounding and denormal mode.
//
// A product of two f32 is exact in a double, and a sum is rounded to odd there. That keeps enough to round
// once more, to f32 or f16, as if from the exact value.
#pragma once

#include <algorithm>
#include <cmath>

#include "vgpu/isa/float/format.h"

namespace halfwave::vgpu {

// The sign of an exact zero follows `rounding`.
double sum_rounded_to_odd(double a, double b, Rounding rounding);

// f64 has no wider format, so it borrows the host's rounding modes.
double fma_f64(double a, double b, double c, Rounding rounding);
double ldexp_f64(double value, int exponent, Rounding rounding);

// Rounds a number to a narrower format, without limit on the exponent. Returns the magnitude's bits.
u64 round_magnitude(double value, int mantissa_bits, int bias, Rounding rounding);

template <typename F>
F round_to(double value, Rounding rounding) {
  using Bits = typename F::Bits;
  if (std::isnan(value)) return {F::kDefaultNan};
  if constexpr (F::kWidth == 64) {
    return {std::bit_cast<u64>(value)};
  } else {
    const bool negative = std::signbit(value);
    const bool may_overflow =
        std::isinf(value) || rounding == Rounding::Nearest || rounding == (negative ? Rounding::Down : Rounding::Up);
    const u64 largest = may_overflow ? F::kInfinity : F::kInfinity - 1;
    const u64 magnitude = std::min(round_magnitude(value, F::kMantissaBits, F::kBias, rounding), largest);
    return {static_cast<Bits>(magnitude | (negative ? F::kSign : 0))};
  }
}

// Rounds and flushes as the mode says. An invalid operation gives the default NaN.
template <typename F>
[[gnu::noinline]] F result(double value, Env env) {
  F rounded = round_to<F>(value, env.rounding<F>());
  const bool saturates = F::kWidth == 16 && (env.mode & kModeF16Saturates) != 0;
  if (saturates && rounded.is_infinite() && !std::isinf(value)) --rounded.bits;
  return rounded.flushed(env.flushes_results<F>());
}

// A NaN that changes format is quieted, since its payload may not survive.
template <typename To, typename From>
To propagate(From nan, Env env) {
  if constexpr (std::is_same_v<To, From>) {
    return env.quiets_nans() ? nan.quieted() : nan;
  } else {
    const u64 payload = u64{nan.mantissa()} << (63 - From::kMantissaBits) >> (63 - To::kMantissaBits);
    return {static_cast<typename To::Bits>((nan.sign() ? To::kSign : 0) | To::kInfinity | To::kQuiet | payload)};
  }
}

template <typename To, typename From>
To convert(From value, Env env) {
  return value.is_nan() ? propagate<To>(value, env) : result<To>(as_double(env.input(value)), env);
}

// The first NaN wins, except that an invalid product beats a NaN addend.
template <typename R, typename F = R>
R fma(F a, F b, F c, Env env) {
  if (a.is_nan() || b.is_nan()) return propagate<R>(a.is_nan() ? a : b, env);
  const double x = as_double(env.input(a));
  const double y = as_double(env.input(b));
  if (c.is_nan()) return std::isnan(x * y) ? R{R::kDefaultNan} : propagate<R>(c, env);
  const double z = as_double(env.input(c));
  const Rounding rounding = env.rounding<R>();
  return result<R>(F::kWidth == 64 ? fma_f64(x, y, z, rounding) : sum_rounded_to_odd(x * y, z, rounding), env);
}

template <typename F>
F add(F a, F b, Env env) {
  return fma<F>(a, F{F::kOne}, b, env);
}

template <typename F>
F subtract(F a, F b, Env env) {
  return add(a, -b, env);
}

template <typename F>
F multiply(F a, F b, Env env) {
  // The zero that leaves the sign of a zero product alone.
  const F neutral = {env.rounding<F>() == Rounding::Down ? 0 : F::kSign};
  return fma<F>(a, b, neutral, env);
}

// v_mad and v_mac round twice, and never see denormals.
template <typename F>
F unfused_multiply_add(F a, F b, F c, Env env) {
  return add(multiply(a, b, env.flushing()), c, env.flushing());
}

template <typename F>
F scale(F value, int exponent, Env env) {
  if (value.is_nan()) return propagate<F>(value, env);
  const double x = as_double(env.input(value));
  if (F::kWidth == 64) return result<F>(ldexp_f64(x, exponent, env.rounding<F>()), env);
  // Far enough to leave f32's range from anywhere in it, yet exact in a double.
  constexpr int kReach = 400;
  return result<F>(std::ldexp(x, std::clamp(exponent, -kReach, kReach)), env);
}

// omod acts on the rounded result. It turns -0 and denormals into +0, and yields no denormal.
template <typename F>
F apply_output_scale(F value, unsigned output_scale, Env env) {
  const bool ignored = env.gfx < Gfx::V12 && (env.quiets_nans() || !env.flushes_results<F>());
  if (output_scale == 0 || ignored) return value;
  return value.is_tiny() ? F{0} : scale(value, output_scale == 3 ? -1 : static_cast<int>(output_scale), env.flushing());
}

template <typename F>
constexpr F saturate(F value, Env env) {
  if (value.is_nan()) return env.gfx >= Gfx::V12 || (env.mode & kModeDx10Clamp) != 0 ? F{0} : value;
  return {value.sign() != 0 ? 0 : std::min(value.bits, F::kOne)};
}

}  // namespace halfwave::vgpu
