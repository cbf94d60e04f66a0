// SPDX-License-Identifier: MIT
// The set of values that Vulkan lets a float have.
//
// The rules are those of "Precision and Operation of SPIR-V Instructions" in the specification's SPIR-V appendix.
#pragma once

#include <cmath>

#include "tools/check/program/float_format.h"
#include "tools/check/program/program.h"

namespace halfwave::check {

// Whether `a` sorts below `b`, with -0 below +0.
inline bool sorts_below(double a, double b) { return a < b || (a == b && std::signbit(a) && !std::signbit(b)); }
inline double lower_of(double a, double b) { return sorts_below(b, a) ? b : a; }
inline double higher_of(double a, double b) { return sorts_below(a, b) ? b : a; }

// Starts out empty.
struct Interval {
  static Interval point(double value) { return std::isnan(value) ? Interval{} : Interval{value, value}; }

  bool is_empty() const { return lo > hi; }
  bool is_point() const { return lo == hi; }  // Both zeros count as one number.
  bool has_infinity() const { return !is_empty() && (std::isinf(lo) || std::isinf(hi)); }
  bool contains(double value) const { return !sorts_below(value, lo) && !sorts_below(hi, value); }
  double magnitude() const { return is_empty() ? 0 : std::fmax(std::abs(lo), std::abs(hi)); }
  Interval hull(Interval other) const { return {lower_of(lo, other.lo), higher_of(hi, other.hi)}; }
  Interval operator-() const { return {-hi, -lo}; }

  double lo = INFINITY;
  double hi = -INFINITY;
};

// Sums and products may be reassociated, distributed and factored, so their error is bounded over the whole
// formula: to first order it is at most `roundings` x epsilon x `magnitude`, in whatever order it is computed.
struct Formula {
  static Formula leaf(Interval value, const FloatFormat& format);

  Interval ideal;        // In exact arithmetic.
  double magnitude = 0;  // The same formula over absolute values.
  double peak = 1;       // No part of any rearrangement exceeds this, nor is scaled by more.
  double quantum = 0;    // Every term is a multiple of this power of two, or 0 if there is none.
  double grain = 0;      // The same for every partial product.
  double roundings = 0;
  const FloatFormat* coarsest = &kDouble;
  bool has_half_factor = false;
};

struct Real {
  static Real exactly(double value, const FloatFormat& format);
  // Values that later operations may not look into.
  static Real within(Interval values, bool may_be_nan, const FloatFormat& format);

  bool defined = false;  // If not, any bits are right.
  bool may_be_nan = false;
  Interval stored;  // Rounded to its type.
  Interval wide;    // As an operation that contracts with the last one may see it.
  Formula formula;
};

enum class Freedom : uint8_t { None, Contract, Rearrange };

// What one operation must respect, for one type.
struct FloatRules {
  const FloatFormat* format;
  Rounding rounding;
  Denormals denormals;
  Freedom freedom;
  bool keeps_nan;
  bool keeps_infinity;
  bool keeps_signed_zero;
  bool may_use_dot2;
};

// `in` governs the operand and `out` the result.
Real convert(const Real& value, const FloatRules& in, const FloatRules& out);
// A RelaxedPrecision operand, which may have been rounded to f16.
Real relax(const Real& value);
// Truncates. Has no value if that is not known.
std::optional<double> to_whole_number(const Real& value, const FloatRules& rules);

Real negate(const Real& a, const FloatRules& rules);
Real absolute(const Real& a, const FloatRules& rules);
Real round_down(const Real& a, const FloatRules& rules);
Real add(const Real& a, const Real& b, const FloatRules& rules);
Real subtract(const Real& a, const Real& b, const FloatRules& rules);
Real multiply(const Real& a, const Real& b, const FloatRules& rules);
Real multiply_add(const Real& a, const Real& b, const Real& c, const FloatRules& rules);
// Ends a formula, as NoContraction does.
Real settle(const Real& a, const FloatRules& rules);
// Through a phi, which need not keep a zero's sign either.
Real pass_on(const Real& value, const FloatRules& rules);
Real select(const Real& chosen, const Real& other, const FloatRules& rules);

// What a min or max does with one NaN.
enum class OnNan : uint8_t { EitherOperand, OtherOperand };
Real minimum(const Real& a, const Real& b, OnNan on_nan, const FloatRules& rules);
Real maximum(const Real& a, const Real& b, OnNan on_nan, const FloatRules& rules);
Real clamp(const Real& x, const Real& low, const Real& high, OnNan on_nan, const FloatRules& rules);

// Ordered comparison. Has no value if both answers are allowed.
std::optional<bool> compare(Op op, const Real& a, const Real& b, const FloatRules& rules);

}  // namespace halfwave::check
