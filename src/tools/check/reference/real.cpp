// SPDX-License-Identifier: MIT
#include "tools/check/reference/real.h"

#include <algorithm>
#include <bit>

namespace halfwave::check {
namespace {

constexpr Interval kZeros{-0.0, 0.0};
// v_dot2_f32_f16 truncates each of its three terms, and may take one more unit from each.
constexpr double kDot2Roundings = 3;

double lowest_set_bit(double value) {
  if (value == 0) return INFINITY;
  const auto bits = std::bit_cast<uint64_t>(std::abs(value));
  const bool is_power_of_two = (bits & low_bits(52)) == 0;
  return std::abs(value) - (is_power_of_two ? 0 : std::bit_cast<double>(bits & (bits - 1)));
}

bool has_denormal(Interval values, const FloatFormat& format) {
  return values.lo < format.min_normal && values.hi > -format.min_normal && values.magnitude() != 0;
}

Interval maybe_flushed(Interval values, const FloatRules& rules) {
  const bool may_flush = rules.denormals != Denormals::Preserve && has_denormal(values, *rules.format);
  return may_flush ? values.hull(kZeros) : values;
}

Interval maybe_either_zero(Interval values, const FloatRules& rules) {
  return !rules.keeps_signed_zero && values.lo <= 0 && values.hi >= 0 ? values.hull(kZeros) : values;
}

// The results that correct rounding allows.
Interval rounded(Interval exact, const FloatRules& rules) {
  if (exact.is_empty()) return exact;
  const FloatFormat& format = *rules.format;
  const auto round = [&](double value, Direction undeclared) {
    if (rules.rounding == Rounding::Undeclared) return format.round(value, undeclared);
    return format.round(value,
                        rules.rounding == Rounding::NearestEven ? Direction::NearestEven : Direction::TowardZero);
  };
  Interval result{round(exact.lo, Direction::Down), round(exact.hi, Direction::Up)};
  // Vulkan does not say whether a result is flushed before or after it is rounded.
  if (rules.denormals != Denormals::Preserve && has_denormal(exact, format)) result = result.hull(kZeros);
  if (rules.denormals == Denormals::Flush) {
    if (result.lo < 0 && result.lo > -format.min_normal) result.lo = -0.0;
    if (result.hi > 0 && result.hi < format.min_normal) result.hi = 0.0;
  }
  return maybe_either_zero(result, rules);
}

bool is_finite(const Real& value) { return !value.may_be_nan && !value.wide.has_infinity(); }

// A NaN or an infinity that need not be kept leaves the result undefined.
bool is_usable(const Real& value, const FloatRules& rules) {
  return value.defined && (rules.keeps_nan || !value.may_be_nan) &&
         (rules.keeps_infinity || !value.wide.has_infinity());
}

// An operand, as the operation may see it.
Real read(const Real& value, const FloatRules& rules) {
  if (!is_usable(value, rules)) return {};
  Real seen = value;
  if (rules.freedom == Freedom::None) seen.wide = seen.stored;
  const bool may_flush = rules.denormals != Denormals::Preserve && has_denormal(seen.wide, *rules.format);
  if (may_flush) seen.wide = seen.wide.hull(kZeros);
  if (rules.freedom != Freedom::Rearrange || (may_flush && seen.formula.roundings == 0)) {
    seen.formula = Formula::leaf(seen.wide, *rules.format);
    seen.formula.has_half_factor = value.formula.has_half_factor;
    if (seen.formula.has_half_factor)
      seen.formula.magnitude = std::max(seen.formula.magnitude, value.formula.magnitude);
  }
  return seen;
}

// The result of an operation that rounds `exact` once.
Real round_once(Interval exact, bool may_be_nan, const FloatRules& rules) {
  Real result{true, may_be_nan, rounded(exact, rules), {}, {}};
  result.wide = rules.freedom == Freedom::None ? result.stored : result.stored.hull(exact);
  result.formula = Formula::leaf(result.wide, *rules.format);
  return is_usable(result, rules) ? result : Real{};
}

// Rounds to odd, so that rounding the sum again to f16 or f32 gives what rounding the exact sum would.
double sticky_sum(double a, double b) {
  const double sum = a + b;
  if (!std::isfinite(sum)) return sum;
  const double b_part = sum - a;
  const double lost = (a - (sum - b_part)) + (b - b_part);
  if (lost == 0 || (std::bit_cast<uint64_t>(sum) & 1) != 0) return sum;
  return std::nextafter(sum, lost > 0 ? INFINITY : -INFINITY);
}

struct Exact {
  Interval values;
  bool may_be_nan = false;
};

// Both operations are monotonic in each operand, so their extremes lie at the corners.
template <typename Operation>
Exact at_corners(Interval a, Interval b, Operation operation) {
  Exact exact;
  if (a.is_empty() || b.is_empty()) return exact;
  for (double x : {a.lo, a.hi}) {
    for (double y : {b.lo, b.hi}) {
      const double value = operation(x, y);
      exact.may_be_nan |= std::isnan(value);
      exact.values = exact.values.hull(Interval::point(value));
      if (std::bit_cast<uint64_t>(b.lo) == std::bit_cast<uint64_t>(b.hi)) break;
    }
    if (std::bit_cast<uint64_t>(a.lo) == std::bit_cast<uint64_t>(a.hi)) break;
  }
  // An invalid operation may also lie inside the ranges, and numbers of any size beside it.
  if ((a.has_infinity() || b.has_infinity()) && !(a.is_point() && b.is_point())) return {{-INFINITY, INFINITY}, true};
  return exact;
}

Exact exact_sum(Interval a, Interval b) { return at_corners(a, b, sticky_sum); }
Exact exact_product(Interval a, Interval b) {
  return at_corners(a, b, [](double x, double y) { return x * y; });
}

Formula merged(const Formula& a, const Formula& b) {
  Formula formula = a;
  formula.magnitude = std::max(a.magnitude, b.magnitude);
  formula.peak = std::max(a.peak, b.peak);
  formula.quantum = std::min(a.quantum, b.quantum);
  formula.grain = std::min(a.grain, b.grain);
  formula.roundings = std::max(a.roundings, b.roundings);
  formula.coarsest = a.coarsest->precision < b.coarsest->precision ? a.coarsest : b.coarsest;
  formula.has_half_factor = a.has_half_factor || b.has_half_factor;
  return formula;
}

Formula sum_of(const Formula& a, const Formula& b, const FloatRules& rules) {
  Formula sum = merged(a, b);
  sum.ideal = exact_sum(a.ideal, b.ideal).values;
  sum.magnitude = a.magnitude + b.magnitude;
  sum.peak = a.peak + b.peak;
  sum.roundings = a.roundings + b.roundings + 1;
  if (rules.may_use_dot2 && (sum.has_half_factor || rules.format == &kHalf)) {
    // Its error is far below an f16 rounding, but even a sum of small numbers is no longer exact.
    if (rules.format != &kHalf) sum.roundings += kDot2Roundings;
    sum.quantum = 0;
  }
  return sum;
}

Formula product_of(const Formula& a, const Formula& b) {
  Formula product = merged(a, b);
  product.ideal = exact_product(a.ideal, b.ideal).values;
  product.magnitude = a.magnitude * b.magnitude;
  product.peak = a.peak * b.peak;
  product.quantum = a.magnitude == 0 || b.magnitude == 0 ? INFINITY : a.quantum * b.quantum;
  product.grain = a.grain * b.grain;
  product.roundings = a.roundings + b.roundings + 1;
  return product;
}

// Every result of every arrangement of the formula.
Real any_arrangement(const Formula& formula, FloatRules rules) {
  const FloatFormat& format = *formula.coarsest;
  const bool declared = &format == rules.format;  // Not so for RelaxedPrecision.
  const double epsilon = declared && rules.rounding == Rounding::NearestEven ? format.epsilon / 2 : format.epsilon;
  const double smallest = declared && rules.denormals == Denormals::Preserve ? format.min_denormal : format.min_normal;

  // The last rounding is applied below. (1 + epsilon)^n - 1 <= n epsilon / (1 - n epsilon).
  const double first_order = (formula.roundings - (declared ? 1 : 0)) * epsilon;
  if (first_order >= 0.5) return {};
  const double relative = first_order / (1 - first_order);
  if (formula.peak * (1 + relative) > format.max) return {};

  const bool may_underflow = formula.grain < smallest;
  const bool fits = formula.quantum > 0 && formula.magnitude * format.epsilon <= formula.quantum * 2;
  double error = fits && !may_underflow ? 0 : relative * formula.magnitude;
  if (may_underflow) error += formula.roundings * smallest * formula.peak * (1 + relative);

  rules.keeps_signed_zero = false;  // a - b may become -(b - a).
  Real result = round_once({formula.ideal.lo - error, formula.ideal.hi + error}, false, rules);
  result.formula = formula;
  return result;
}

Real combine(const Real& a, const Real& b, const Exact& exact, const Formula& formula, const FloatRules& rules) {
  if (!a.defined || !b.defined) return {};
  if (formula.roundings > 1 && rules.freedom == Freedom::Rearrange) {
    return is_finite(a) && is_finite(b) ? any_arrangement(formula, rules) : Real{};
  }
  Real result = round_once(exact.values, exact.may_be_nan || a.may_be_nan || b.may_be_nan, rules);
  if (rules.freedom == Freedom::Rearrange) result.formula = formula;
  return result;
}

Real negated(Real value) {
  value.stored = -value.stored;
  value.wide = -value.wide;
  value.formula.ideal = -value.formula.ideal;
  return value;
}

// The result of an operation that needs no rounding of its own.
Real unrounded(Real value, const FloatRules& rules) {
  if (!value.defined) return {};
  // Rounding commutes with sign changes, min and max, so a contraction changes nothing that is stored.
  value.stored = rounded(maybe_flushed(value.stored, rules), rules);
  value.wide = value.wide.hull(value.stored);
  return rules.freedom == Freedom::None ? settle(value, rules) : value;
}

Interval magnitudes(Interval values) {
  if (values.is_empty()) return values;
  return {values.lo <= 0 && values.hi >= 0 ? 0 : std::min(std::abs(values.lo), std::abs(values.hi)),
          values.magnitude()};
}

}  // namespace

Formula Formula::leaf(Interval value, const FloatFormat& format) {
  const double magnitude = value.magnitude();
  const double quantum = value.is_point() && std::isfinite(value.lo) ? lowest_set_bit(value.lo) : 0;
  return {value, magnitude, std::max(1.0, magnitude), quantum, std::min(1.0, quantum), 0, &format, false};
}

Real Real::within(Interval values, bool may_be_nan, const FloatFormat& format) {
  return {true, may_be_nan, values, values, Formula::leaf(values, format)};
}

Real Real::exactly(double value, const FloatFormat& format) {
  return within(Interval::point(value), std::isnan(value), format);
}

Real settle(const Real& a, const FloatRules& rules) {
  return a.defined ? Real::within(a.stored, a.may_be_nan, *rules.format) : a;
}

Real pass_on(const Real& value, const FloatRules& rules) {
  Real result = value;
  result.stored = maybe_either_zero(value.stored, rules);
  result.wide = maybe_either_zero(value.wide, rules);
  return result;
}

Real select(const Real& chosen, const Real& other, const FloatRules& rules) {
  // Both are arguments, so both may be assumed finite.
  if (!(rules.keeps_nan && rules.keeps_infinity) && !is_usable(other, rules)) return {};
  return pass_on(chosen, rules);
}

Real convert(const Real& value, const FloatRules& in, const FloatRules& out) {
  const Real source = read(value, in);
  if (!source.defined) return {};
  Real result = round_once(source.wide, source.may_be_nan, out);
  if (out.may_use_dot2 && in.format == &kHalf) {
    // dot2 aligns its terms as if a denormal factor were the smallest normal number.
    result.formula.has_half_factor = true;
    if (result.formula.magnitude > 0) result.formula.magnitude = std::max(result.formula.magnitude, kHalf.min_normal);
  }
  return result;
}

Real relax(const Real& value) {
  if (!value.defined || !is_finite(value)) return {};
  Formula formula = value.formula;
  formula.coarsest = &kHalf;
  formula.roundings++;
  return any_arrangement(
      formula, {&kSingle, Rounding::Undeclared, Denormals::Undeclared, Freedom::Rearrange, false, false, false, false});
}

std::optional<double> to_whole_number(const Real& value, const FloatRules& rules) {
  const Real source = read(value, rules);
  if (!source.defined || !is_finite(source) || std::trunc(source.wide.lo) != std::trunc(source.wide.hi)) return {};
  return std::trunc(source.wide.lo);
}

Real negate(const Real& a, const FloatRules& rules) { return unrounded(negated(read(a, rules)), rules); }

Real absolute(const Real& a, const FloatRules& rules) {
  Real value = read(a, rules);
  value.stored = magnitudes(value.stored);
  value.wide = magnitudes(value.wide);
  value.formula.ideal = magnitudes(value.formula.ideal);
  return unrounded(value, rules);
}

Real round_down(const Real& a, const FloatRules& rules) {
  FloatRules own = rules;
  own.denormals = Denormals::Undeclared;  // Floor need not respect DenormPreserve.
  const Real value = read(a, own);
  if (!value.defined) return {};
  return round_once({std::floor(value.wide.lo), std::floor(value.wide.hi)}, value.may_be_nan, own);
}

Real add(const Real& a, const Real& b, const FloatRules& rules) {
  const Real x = read(a, rules);
  const Real y = read(b, rules);
  // x - x may become 0, whatever x is.
  if (rules.freedom == Freedom::Rearrange && !is_finite(x) && !is_finite(y)) return {};
  return combine(x, y, exact_sum(x.wide, y.wide), sum_of(x.formula, y.formula, rules), rules);
}

Real subtract(const Real& a, const Real& b, const FloatRules& rules) { return add(a, negated(b), rules); }

Real multiply(const Real& a, const Real& b, const FloatRules& rules) {
  const Real x = read(a, rules);
  const Real y = read(b, rules);
  return combine(x, y, exact_product(x.wide, y.wide), product_of(x.formula, y.formula), rules);
}

Real multiply_add(const Real& a, const Real& b, const Real& c, const FloatRules& rules) {
  const Real unfused = add(multiply(a, b, rules), c, rules);
  if (!unfused.defined || rules.freedom != Freedom::None) return unfused;
  // GLSL's fma may be fused or not, even when it is precise.
  const Exact product = exact_product(read(a, rules).wide, read(b, rules).wide);
  const Exact sum = exact_sum(product.values, read(c, rules).wide);
  const Real fused = round_once(sum.values, unfused.may_be_nan || sum.may_be_nan, rules);
  if (!fused.defined) return {};
  return Real::within(fused.stored.hull(unfused.stored), fused.may_be_nan, *rules.format);
}

Real minimum(const Real& a, const Real& b, OnNan on_nan, const FloatRules& rules) {
  const Real x = read(a, rules);
  const Real y = read(b, rules);
  if (!x.defined || !y.defined) return {};
  const auto least = [&](Interval p, Interval q) {
    Interval values;
    if (!p.is_empty() && !q.is_empty()) values = {lower_of(p.lo, q.lo), lower_of(p.hi, q.hi)};
    if (y.may_be_nan) values = values.hull(p);
    return x.may_be_nan ? values.hull(q) : values;
  };
  Real result = x;
  result.may_be_nan = on_nan == OnNan::OtherOperand ? x.may_be_nan && y.may_be_nan : x.may_be_nan || y.may_be_nan;
  result.stored = least(maybe_flushed(x.stored, rules), maybe_flushed(y.stored, rules));
  result.wide = least(x.wide, y.wide);
  // A compiler that knows which operand wins may go on to rearrange it.
  if (x.may_be_nan || y.may_be_nan || x.wide.hi >= y.wide.lo) {
    const bool y_wins = !x.may_be_nan && !y.may_be_nan && y.wide.hi < x.wide.lo;
    result.formula = y_wins ? y.formula : merged(x.formula, y.formula);
    if (!y_wins) result.formula.ideal = least(x.formula.ideal, y.formula.ideal);
  }
  return unrounded(result, rules);
}

Real maximum(const Real& a, const Real& b, OnNan on_nan, const FloatRules& rules) {
  return negated(minimum(negated(a), negated(b), on_nan, rules));
}

Real clamp(const Real& x, const Real& low, const Real& high, OnNan on_nan, const FloatRules& rules) {
  const Interval lows = read(low, rules).wide;
  const Interval highs = read(high, rules).wide;
  const bool may_be_reversed = rules.keeps_signed_zero ? sorts_below(highs.lo, lows.hi) : highs.lo < lows.hi;
  if (may_be_reversed) return {};
  return minimum(maximum(x, low, on_nan, rules), high, on_nan, rules);
}

std::optional<bool> compare(Op op, const Real& a, const Real& b, const FloatRules& rules) {
  const Real x = read(a, rules);
  const Real y = read(b, rules);
  if (!x.defined || !y.defined) return {};
  if (x.wide.is_empty() || y.wide.is_empty()) return false;
  Interval left = x.wide;
  Interval right = y.wide;
  if (x.formula.roundings + y.formula.roundings > 0) {
    // Terms may move across the comparison.
    const Real difference = subtract(a, b, rules);
    if (!difference.defined) return {};
    left = difference.wide;
    right = kZeros;
  }
  const bool always = op == Op::Equal ? left.is_point() && right.is_point() && left.lo == right.lo
                                      : left.hi < right.lo || (op == Op::LessEqual && left.hi == right.lo);
  const bool never =
      left.lo > right.hi || (op == Op::Less && left.lo == right.hi) || (op == Op::Equal && left.hi < right.lo);
  if (never) return false;
  if (always && !x.may_be_nan && !y.may_be_nan) return true;
  return {};
}

}  // namespace halfwave::check
