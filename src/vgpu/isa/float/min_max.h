// SPDX-License-Identifier: MIT
// Ordering of floats. Inputs are flushed, results are not, and -0 sorts below +0.
#pragma once

#include "vgpu/isa/float/format.h"

namespace halfwave::vgpu {

// Grows with the value.
template <typename F>
constexpr auto sort_key(F value) {
  const auto magnitude = static_cast<std::make_signed_t<typename F::Bits>>(value.magnitude());
  return value.sign() != 0 ? ~magnitude : magnitude;
}

// A NaN loses to a number, even a signalling one unless the old IEEE mode is on. Of two NaNs the first wins.
template <bool Greater, typename F>
constexpr F pick_number(F first, F second, Env env) {
  const bool flush = (env.gfx != Gfx::V8) & env.flushes_inputs<F>();
  const F a = first.flushed(flush);
  const F b = second.flushed(flush);
  const typename F::Bits quiet = env.quiets_nans() ? F::kQuiet : 0;
  const typename F::Bits ieee = env.gfx < Gfx::V12 ? quiet : 0;
  const auto ordered = (Greater ? sort_key(a) < sort_key(b) : sort_key(b) < sort_key(a)) ? b.bits : a.bits;
  const auto if_b_is_nan = (~b.bits & ieee) != 0 ? b.bits | quiet : a.bits;
  const auto if_a_is_nan = b.is_nan() | ((~a.bits & ieee) != 0) ? a.bits | quiet : b.bits;
  return {a.is_nan() ? if_a_is_nan : b.is_nan() ? if_b_is_nan : ordered};
}

// GFX12's minimum and maximum return the first NaN.
template <bool Greater, typename F>
constexpr F pick_or_nan(F a, F b, Env env) {
  return a.is_nan() ? a.quieted() : b.is_nan() ? b.quieted() : pick_number<Greater>(a, b, env);
}

template <typename F>
constexpr F median(F a, F b, F c, Env env) {
  const F lesser = pick_number<false>(a, b, env);
  const F least = pick_number<false>(lesser, c, env);
  const F middle = pick_number<true>(lesser, pick_number<false>(pick_number<true>(a, b, env), c, env), env);
  return {a.is_nan() | b.is_nan() | c.is_nan() ? least.bits : middle.bits};
}

}  // namespace halfwave::vgpu
