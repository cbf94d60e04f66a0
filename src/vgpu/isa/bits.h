// SPDX-License-Identifier: MIT
// Integer names and bit fields, in the notation of AMD's ISA manuals.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace halfwave::vgpu {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

using Extent3 = std::array<u32, 3>;

constexpr u64 low_mask(unsigned count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

// word[high:low]
constexpr u32 bits(u64 word, unsigned high, unsigned low) { return (word >> low) & low_mask(high - low + 1); }

constexpr bool bit(u64 word, unsigned index) { return (word >> index) & 1; }

// For selecting without a branch, which would keep a lane loop from being vectorised.
template <typename T = u32>
constexpr T all_ones_if(bool condition) {
  return -T{condition};
}

template <typename T>
constexpr T choose(bool condition, T if_true, T if_false) {
  return if_false ^ ((if_false ^ if_true) & all_ones_if<T>(condition));
}

constexpr i64 sign_extend(u64 value, unsigned width) { return static_cast<i64>(value << (64 - width)) >> (64 - width); }

constexpr u64 join(u32 low, u32 high) { return u64{high} << 32 | low; }

constexpr u32 join_halves(u32 low, u32 high) { return high << 16 | (low & 0xffff); }

// The positions of a mask's set bits, for a range-based for.
class SetBits {
 public:
  explicit constexpr SetBits(u64 mask) : mask_(mask) {}
  constexpr SetBits begin() const { return *this; }
  static constexpr SetBits end() { return SetBits(0); }
  constexpr unsigned operator*() const { return std::countr_zero(mask_); }
  constexpr void operator++() { mask_ &= mask_ - 1; }
  constexpr bool operator==(const SetBits&) const = default;

 private:
  u64 mask_;
};

}  // namespace halfwave::vgpu
