// SPDX-License-Identifier: MIT

// Bounds on integer values. NIR's own analysis knows only unsigned ones.

#pragma once

#include <algorithm>
#include <cstdint>

#include "compiler/analysis/lanes.h"

namespace halfwave {

struct Range {
  std::int64_t low;
  std::int64_t high;

  static constexpr Range of_signed(unsigned bits) {
    return {-(std::int64_t{1} << (bits - 1)), (std::int64_t{1} << (bits - 1)) - 1};
  }
  static constexpr Range of_unsigned(unsigned bits) { return {0, (std::int64_t{1} << bits) - 1}; }

  constexpr Range operator+(Range other) const { return {low + other.low, high + other.high}; }
  constexpr Range operator-(Range other) const { return {low - other.high, high - other.low}; }
  constexpr Range operator*(Range other) const {
    const auto [least, most] = std::minmax({low * other.low, low * other.high, high * other.low, high * other.high});
    return {least, most};
  }
  constexpr bool is_within(Range other) const { return low >= other.low && high <= other.high; }
};

// f16 holds every integer in this range.
inline constexpr Range kExactInF16{-2048, 2048};

class Ranges {
 public:
  explicit Ranges(nir_shader* nir);
  ~Ranges();
  Ranges(const Ranges&) = delete;
  Ranges& operator=(const Ranges&) = delete;

  // Of a lane of at most 32 bits, read as signed.
  Range of(Lane lane) { return of(lane, 0); }
  std::uint32_t unsigned_bound(Lane lane);

 private:
  Range of(Lane lane, unsigned depth);
  std::optional<Range> of_operation(Lane lane, unsigned depth);

  nir_shader* nir_;
  hash_table* bounds_;
};

}  // namespace halfwave
