// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>

namespace halfwave::check {

enum class Scalar : uint8_t { Bool, I8, U8, I16, U16, I32, U32, F16, F32, F64 };

constexpr unsigned bit_size(Scalar scalar) {
  switch (scalar) {
    case Scalar::Bool: return 1;
    case Scalar::I8:
    case Scalar::U8: return 8;
    case Scalar::I16:
    case Scalar::U16:
    case Scalar::F16: return 16;
    case Scalar::F64: return 64;
    default: return 32;
  }
}

constexpr bool is_float(Scalar scalar) { return scalar >= Scalar::F16; }
constexpr bool is_integer(Scalar scalar) { return scalar != Scalar::Bool && !is_float(scalar); }
constexpr bool is_signed_integer(Scalar scalar) {
  return scalar == Scalar::I8 || scalar == Scalar::I16 || scalar == Scalar::I32;
}

constexpr Scalar with_other_sign(Scalar integer) {
  return static_cast<Scalar>(static_cast<int>(integer) + (is_signed_integer(integer) ? 1 : -1));
}

constexpr uint64_t low_bits(unsigned count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

// The number that an integer's bits stand for.
constexpr int64_t integer_value(Scalar scalar, uint64_t bits) {
  const unsigned unused = 64 - bit_size(scalar);
  return is_signed_integer(scalar) ? static_cast<int64_t>(bits << unused) >> unused : static_cast<int64_t>(bits);
}

inline constexpr unsigned kMaxWidth = 4;

struct Type {
  constexpr Type(Scalar of = Scalar::U32, unsigned components = 1) : scalar(of), width(components) {}
  bool operator==(const Type&) const = default;

  constexpr Type with(Scalar other) const { return {other, width}; }
  constexpr unsigned bits() const { return bit_size(scalar) * width; }

  Scalar scalar;
  uint8_t width;
};

}  // namespace halfwave::check
