// SPDX-License-Identifier: MIT

// The constants with which the fields of all four bytes of a word are prepared at once.

#pragma once

#include <cstdint>

namespace halfwave::dequant {

// Where a field lies in each byte.
struct Layout {
  unsigned offset;
  unsigned width;
  bool is_signed;

  static constexpr std::uint32_t kEachByte = 0x01010101;

  // A prepared word is (word & mask()) ^ sign_bits(). Each of its bytes is (field + excess()) << offset.
  constexpr std::uint32_t mask() const { return (((1u << width) - 1) << offset) * kEachByte; }
  constexpr std::uint32_t sign_bits() const { return (static_cast<unsigned>(excess()) << offset) * kEachByte; }
  constexpr int excess() const { return is_signed ? 1 << (width - 1) : 0; }

  // An f16 with this high byte and a prepared low byte is exactly base() + field + excess(), because
  // its exponent gives bit `offset` of the mantissa the value 1.
  constexpr std::uint32_t high_byte() const { return (25 - offset) << 2; }
  constexpr int base() const { return 1 << (10 - offset); }

  auto operator<=>(const Layout&) const = default;
};

}  // namespace halfwave::dequant
