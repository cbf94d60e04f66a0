// SPDX-License-Identifier: MIT
#include "tools/check/program/float_format.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace halfwave::check {
namespace {

int exponent_of(double value) { return static_cast<int>((std::bit_cast<uint64_t>(value) >> 52) & 0x7ff) - 1023; }

double power_of_two(int exponent) { return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52); }

}  // namespace

double FloatFormat::round(double value, Direction direction) const {
  if (bit_count == 64 || !std::isfinite(value)) return value;
  const double magnitude = std::abs(value);
  const int last_place = std::max(exponent_of(value), min_exponent) - precision + 1;
  const double units = magnitude * power_of_two(-last_place);
  const auto whole = static_cast<int64_t>(units);
  const double rest = units - static_cast<double>(whole);

  const bool outward = direction == (std::signbit(value) ? Direction::Down : Direction::Up);
  const bool nearest = direction == Direction::NearestEven;
  const bool goes_up = nearest ? rest > 0.5 || (rest == 0.5 && whole % 2 != 0) : outward && rest > 0;
  double rounded = static_cast<double>(whole + (goes_up ? 1 : 0)) * power_of_two(last_place);
  if (rounded > max) rounded = nearest || outward ? INFINITY : max;
  return std::copysign(rounded, value);
}

uint64_t FloatFormat::encode(double value) const {
  if (bit_count == 64) return std::bit_cast<uint64_t>(value);
  if (bit_count == 32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (std::isnan(value)) return 0x7e00;
  const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isinf(value)) return sign | 0x7c00;
  // The hidden bit of a normal number carries into the exponent field.
  const int exponent = std::max(exponent_of(value), min_exponent);
  const auto significand = static_cast<uint64_t>(std::abs(value) * power_of_two(10 - exponent));
  return sign | ((static_cast<uint64_t>(exponent - min_exponent) << 10) + significand);
}

double FloatFormat::decode(uint64_t bits) const {
  if (bit_count == 64) return std::bit_cast<double>(bits);
  if (bit_count == 32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  const int field = static_cast<int>(bits >> 10) & 0x1f;
  const auto fraction = static_cast<double>(bits & 0x3ff);
  double magnitude = field == 0 ? fraction * min_denormal : (1024 + fraction) * power_of_two(field - 25);
  if (field == 0x1f) magnitude = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

uint64_t to_bits(Scalar scalar, double value) {
  if (!is_float(scalar)) return static_cast<uint64_t>(static_cast<int64_t>(value)) & low_bits(bit_size(scalar));
  const FloatFormat& format = format_of(scalar);
  return format.encode(format.round(value, Direction::NearestEven));
}

double from_bits(Scalar scalar, uint64_t bits) {
  return is_float(scalar) ? format_of(scalar).decode(bits) : static_cast<double>(integer_value(scalar, bits));
}

}  // namespace halfwave::check
