// SPDX-License-Identifier: MIT
// IEEE 754 binary formats, with their values held in doubles.
#pragma once

#include <cstdint>

#include "tools/check/program/type.h"

namespace halfwave::check {

enum class Direction : uint8_t { Down, Up, NearestEven, TowardZero };

struct FloatFormat {
  double round(double value, Direction direction) const;
  // The value must be representable.
  uint64_t encode(double value) const;
  double decode(uint64_t bits) const;

  int bit_count;
  int precision;  // Significand bits, the hidden one included.
  int min_exponent;
  double epsilon;  // One unit in the last place of 1.0.
  double min_denormal;
  double min_normal;
  double max;
};

inline constexpr FloatFormat kHalf{16, 11, -14, 0x1p-10, 0x1p-24, 0x1p-14, 0x1.ffcp15};
inline constexpr FloatFormat kSingle{32, 24, -126, 0x1p-23, 0x1p-149, 0x1p-126, 0x1.fffffep127};
inline constexpr FloatFormat kDouble{64, 53, -1022, 0x1p-52, 0x1p-1074, 0x1p-1022, 0x1.fffffffffffffp1023};

constexpr const FloatFormat& format_of(Scalar scalar) {
  if (scalar == Scalar::F16) return kHalf;
  return scalar == Scalar::F32 ? kSingle : kDouble;
}

// The bits of the nearest value of the type, and back.
uint64_t to_bits(Scalar scalar, double value);
double from_bits(Scalar scalar, uint64_t bits);

}  // namespace halfwave::check
