// SPDX-License-Identifier: MIT
#include "compiler/nir/integers/float_bytes.h"

#include "compiler/nir/integers/clamps.h"

namespace halfwave::integers {
namespace {

constexpr unsigned kMaxDepth = 5;
constexpr double kLargestByte = 255;
// Leaves room for every rounding on the way.
constexpr double kSurelyTruncatedToLargest = 255.75, kSurelyRoundedToLargest = 255.25;

bool is_rounding(nir_op op) { return op == nir_op_fround_even || op == nir_op_ffloor || op == nir_op_ftrunc; }

// Of a value that is never negative, or else infinity. NaN gives 0 either way, so it does not count.
double upper_bound(Lane lane, unsigned depth = 0) {
  if (lane.is_constant()) return lane.as_float() >= 0 ? lane.as_float() : INFINITY;
  if (depth == kMaxDepth || lane.bits() != 32) return INFINITY;
  if (const Clamp clamp = Clamp::of(lane, nir_op_fmin, nir_op_fmax); clamp.low >= 0) return clamp.high;
  const auto source = [&](unsigned index) { return upper_bound(lane.source(index), depth + 1); };
  switch (lane.op()) {
    case nir_op_fsat: return 1;
    case nir_op_fmul: return source(0) * source(1);
    case nir_op_fadd: return source(0) + source(1);
    case nir_op_ffma: return source(0) * source(1) + source(2);
    case nir_op_ffloor:
    case nir_op_ftrunc: return source(0);
    case nir_op_fround_even: return source(0) <= kSurelyRoundedToLargest ? kLargestByte : INFINITY;
    default: return INFINITY;
  }
}

// A minimum that comes first turns NaN into 255.
bool clamps_as_conversion_does(Lane lane, const Clamp& clamp) {
  return clamp.is(0, kLargestByte) && (lane.op() == nir_op_fmin || !(lane.alu()->fp_math_ctrl & nir_fp_preserve_nan));
}

}  // namespace

std::optional<FloatByte> FloatByte::of(Lane byte, bool rounds_to_nearest) {
  Clamp after = Clamp::of(byte, nir_op_imin, nir_op_imax);
  if (after.value == byte && byte.bits() == 32) after = Clamp::of(byte, nir_op_umin, nir_op_umax);
  const Lane conversion = after.value;
  const nir_op op = conversion.op();
  // Conversions to 32 bits saturate there.
  const bool saturates = (op == nir_op_f2i32 && after.is(0, kLargestByte)) ||
                         (op == nir_op_f2u32 && byte.op() == nir_op_umin && after.is(-INFINITY, kLargestByte));
  const bool converts =
      op == nir_op_f2u8 || op == nir_op_f2u16 || op == nir_op_f2u32 || op == nir_op_f2i16 || op == nir_op_f2i32;
  if (!converts || conversion.source(0).bits() != 32) return std::nullopt;
  FloatByte result{conversion.source(0), true};
  if (!saturates && (conversion != byte || !(upper_bound(result.value) <= kSurelyTruncatedToLargest)))
    return std::nullopt;

  // Rounding and a clamp to whole numbers commute.
  const auto skip_clamp = [&] {
    const Clamp clamp = Clamp::of(result.value, nir_op_fmin, nir_op_fmax);
    if (clamps_as_conversion_does(result.value, clamp)) result.value = clamp.value;
  };
  skip_clamp();
  result.has_fraction = !is_rounding(result.value.op());
  if (result.value.op() == nir_op_fround_even && rounds_to_nearest) {
    result.value = result.value.source(0);
    skip_clamp();
  }
  return result;
}

}  // namespace halfwave::integers
