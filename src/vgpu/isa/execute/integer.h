// SPDX-License-Identifier: MIT
// Integer helpers that scalar and vector operations share.
#pragma once

#include <algorithm>
#include <limits>

#include "vgpu/isa/bits.h"

namespace halfwave::vgpu {

template <typename T>
constexpr T saturate_to(i64 value) {
  return static_cast<T>(std::clamp<i64>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

// The searches for a bit give -1 if there is none.
template <typename T>
constexpr u32 first_set_from_low(T value) {
  return value == 0 ? ~0U : std::countr_zero(value);
}

template <typename T>
constexpr u32 first_set_from_high(T value) {
  return value == 0 ? ~0U : std::countl_zero(value);
}

template <typename T>
constexpr u32 first_unlike_sign(T value) {
  return first_set_from_high<std::make_unsigned_t<T>>(value < 0 ? ~value : value);
}

template <typename T>
constexpr T reverse_bits(T value) {
  T reversed = 0;
  for (const unsigned index : SetBits(value)) reversed |= T{1} << (8 * sizeof(T) - 1 - index);
  return reversed;
}

constexpr u32 multiply_high_unsigned(u32 a, u32 b) { return u64{a} * b >> 32; }
constexpr u32 multiply_high_signed(i32 a, i32 b) { return i64{a} * b >> 32; }

}  // namespace halfwave::vgpu
