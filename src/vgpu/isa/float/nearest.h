// SPDX-License-Identifier: MIT
// The common case of exact.h, written without branches so that it runs on the host's vector unit.
// It holds for rounding to nearest. A NaN result only says that the lane must be done again exactly.
#pragma once

#include <algorithm>

#include "vgpu/isa/float/format.h"

namespace halfwave::vgpu::nearest {

constexpr F16 narrow(F32 value) {
  constexpr u32 kRebias = (F32::kBias - F16::kBias) << 23;
  const u32 magnitude = value.magnitude();
  // One unit in the last place of 0.5 is f16's smallest denormal, so the addition does the rounding.
  const u32 tiny = as_f32(as_float({magnitude}) + 0.5F).bits - as_f32(0.5F).bits;
  const u32 normal = (magnitude - kRebias + 0xfff + ((magnitude >> 13) & 1)) >> 13;
  const u32 largest = value.is_nan() ? F16::kInfinity | F16::kQuiet : F16::kInfinity;
  const u32 rounded = magnitude < kRebias + F32::kSmallestNormal ? tiny : (normal < largest ? normal : largest);
  return {value.sign() >> 16 | rounded};
}

constexpr float load(F32 value, Env env) { return as_float(env.input(value)); }
constexpr float load(F16 value, Env env) { return as_float(widen(env.input(value))); }

template <typename F>
constexpr F store(float value, Env env) {
  if constexpr (F::kWidth == 16) {
    return narrow(as_f32(value)).flushed(env.flushes_results<F>());
  } else {
    return as_f32(value).flushed(env.flushes_results<F>());
  }
}

// Rounding an f16 sum to f32 first is harmless, because f32 has more than twice the precision.
template <typename F>
constexpr F add(F a, F b, Env env) {
  return store<F>(load(a, env) + load(b, env), env);
}

template <typename F>
constexpr F subtract(F a, F b, Env env) {
  return nearest::add(a, -b, env);
}

template <typename F>
constexpr F multiply(F a, F b, Env env) {
  return store<F>(load(a, env) * load(b, env), env);
}

template <typename To, typename From>
constexpr To convert(From value, Env env) {
  return store<To>(load(value, env), env);
}

inline F32 fma_f32(F32 a, F32 b, F32 c, Env env) {
  return store<F32>(__builtin_fmaf(load(a, env), load(b, env), load(c, env)), env);
}

// The product is exact in f32, and the sum is rounded to odd there.
constexpr F16 fma_f16(F16 a, F16 b, F16 c, Env env) {
  const float product = load(a, env) * load(b, env);
  const float addend = load(c, env);
  const float sum = product + addend;
  const float addend_part = sum - product;
  const F32 error = as_f32((product - (sum - addend_part)) + (addend - addend_part));
  const u32 rounded = as_f32(sum).bits;
  const u32 odd = (rounded - ((rounded ^ error.bits) >> 31)) | 1;
  // An infinite sum has a NaN for its error.
  const bool inexact = error.magnitude() - 1 < F32::kInfinity;
  return store<F16>(as_float({inexact ? odd : rounded}), env);
}

// Rounding to f32 first can only go wrong by landing on a tie of f16, whose low twelve bits are zero.
// Those with bit 12 set, and the denormals, whose ties lie higher, are left to the exact path.
inline F16 fma_f32_to_f16(F32 a, F32 b, F32 c, Env env) {
  const F32 sum = as_f32(__builtin_fmaf(load(a, env), load(b, env), load(c, env)));
  const bool denormal = sum.magnitude() - 1 < as_f32(0x1p-14F).bits;
  const bool doubtful = (sum.bits & (denormal ? 0xfff : 0x1fff)) == (denormal ? 0 : 0x1000);
  return store<F16>(as_float({doubtful ? F32::kDefaultNan : sum.bits}), env);
}

}  // namespace halfwave::vgpu::nearest
