// SPDX-License-Identifier: MIT
// Ordering of floats. Inputs are flushed, results are not, and -0 sorts below +0.
#pragma once

#include <algorithm>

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
  using Bits = typename F::Bits;
  // GFX8 never flushes here.
  env.mode |= kModeDenormals & all_ones_if(env.gfx == Gfx::V8);
  const F a = env.input(first);
  const F b = env.input(second);
  const Bits ieee = F::kQuiet & all_ones_if<Bits>((env.mode & kModeIeee) != 0);
  const Bits gfx12 = F::kQuiet & all_ones_if<Bits>(env.gfx >= Gfx::V12);
  const Bits quiet = ieee | gfx12;
  const Bits signals = ieee & ~gfx12;
  const Bits ordered = choose(Greater ? sort_key(a) < sort_key(b) : sort_key(b) < sort_key(a), b.bits, a.bits);
  const Bits if_b_is_nan = choose((~b.bits & signals) != 0, b.bits | quiet, a.bits);
  const Bits if_a_is_nan = choose((~a.bits & signals) != 0, a.bits | quiet, choose(b.is_nan(), a.bits | quiet, b.bits));
  return {choose(a.is_nan(), if_a_is_nan, choose(b.is_nan(), if_b_is_nan, ordered))};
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
  const F largest = {std::max(std::max(a.magnitude(), b.magnitude()), c.magnitude())};
  return {choose(largest.is_nan(), least.bits, middle.bits)};
}

}  // namespace halfwave::vgpu
