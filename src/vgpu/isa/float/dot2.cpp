// SPDX-License-Identifier: MIT
// From GFX11 the dot unit aligns its three terms to a fixed-point grid and adds them as integers, whatever the
// mode register says. The two adders below are the models that fit the published hardware captures.
#include "vgpu/isa/float/dot2.h"

#include <array>
#include <optional>

#include "vgpu/isa/float/exact.h"

namespace halfwave::vgpu {
namespace {

constexpr int kNoExponent = -1000;
constexpr int kProductGridBits = 24;
constexpr int kSumGridBits = 26;

// magnitude * 2^unit
struct Term {
  bool negative;
  i64 magnitude;
  int unit;

  int exponent() const { return magnitude == 0 ? kNoExponent : unit + std::bit_width<u64>(magnitude) - 1; }
  i64 value() const { return negative ? -magnitude : magnitude; }
};

struct Terms {
  std::array<Term, 2> products;
  Term accumulator;
  int product_grid = kNoExponent;
};

// Rounds down.
i64 regrid(i64 value, int from, int to) {
  if (value == 0) return 0;
  return from >= to ? value * (i64{1} << (from - to)) : value >> std::min(to - from, 63);
}

template <typename F>
Term term_of(F value) {
  return {value.sign() != 0, value.significand(), value.exponent() - F::kMantissaBits};
}

template <typename Factor>
Terms terms_of(const std::array<Factor, 4>& factors, Term accumulator) {
  Terms terms = {.products = {}, .accumulator = accumulator};
  for (unsigned i = 0; i < 2; ++i) {
    const Term a = term_of(factors[2 * i]);
    const Term b = term_of(factors[2 * i + 1]);
    terms.products[i] = {a.negative != b.negative, a.magnitude * b.magnitude, a.unit + b.unit};
    if (terms.products[i].magnitude == 0) continue;
    const int exponent = factors[2 * i].exponent() + factors[2 * i + 1].exponent();
    terms.product_grid = std::max(terms.product_grid, exponent - kProductGridBits);
  }
  return terms;
}

// A term that opposes the accumulator is negated by inverting its bits, and so lands one unit too far.
double add_on_gfx11(const Terms& terms) {
  const std::array all = {terms.products[0], terms.products[1], terms.accumulator};
  int grid = terms.product_grid;
  for (const Term& term : all) grid = std::max(grid, term.exponent() - kSumGridBits);
  i64 sum = 0;
  for (const Term& term : all) {
    const i64 units = regrid(term.magnitude, term.unit, grid);
    sum += term.negative == terms.accumulator.negative ? units : ~units;
  }
  return std::ldexp(static_cast<double>(terms.accumulator.negative ? -sum : sum), grid);
}

double add_on_gfx12(const Terms& terms, bool drops_tiny_accumulator) {
  i64 products = 0;
  for (const Term& term : terms.products) products += regrid(term.value(), term.unit, terms.product_grid);
  const Term& accumulator = terms.accumulator;
  const int grid = std::max(terms.product_grid, accumulator.exponent() - kSumGridBits);
  i64 sum = regrid(products, terms.product_grid, grid);
  if (!drops_tiny_accumulator || accumulator.exponent() >= grid)
    sum += regrid(accumulator.value(), accumulator.unit, grid);
  return std::ldexp(static_cast<double>(sum), grid);
}

// The result if any input is infinite or a NaN.
template <typename R, typename Factor>
std::optional<R> special_result(const std::array<Factor, 4>& factors, R c) {
  constexpr F32 kNanFactorResult = {0xffc00a3d};
  for (const Factor factor : factors) {
    if (factor.is_nan()) return propagate<R>(kNanFactorResult, {});
  }
  const double products = as_double(factors[0]) * as_double(factors[1]) + as_double(factors[2]) * as_double(factors[3]);
  if (c.is_nan() && !std::isnan(products)) return c.quieted();
  const double sum = products + as_double(c);
  return std::isfinite(sum) ? std::nullopt : std::optional(round_to<R>(sum, Rounding::Nearest));
}

template <typename R, typename Factor>
R fixed_point_dot2(u32 a, u32 b, R c, Gfx gfx) {
  const bool gfx11 = gfx < Gfx::V12;
  std::array<Factor, 4> factors = {{{a & 0xffff}, {b & 0xffff}, {a >> 16}, {b >> 16}}};
  for (Factor& factor : factors) factor = factor.flushed(gfx11 && std::is_same_v<Factor, Bf16>);
  if (const std::optional<R> special = special_result(factors, c)) return *special;

  const bool flushes = gfx11 && !std::is_same_v<R, F16>;
  const Terms terms = terms_of(factors, term_of(c.flushed(flushes)));
  const double sum = gfx11 ? add_on_gfx11(terms) : add_on_gfx12(terms, R::kWidth == 32);
  const R rounded = round_to<R>(sum, Rounding::Nearest).flushed(flushes);
  return rounded.is_zero() ? R{0} : rounded;
}

}  // namespace

F32 dot2_f32_f16(u32 a, u32 b, F32 c, Env env) {
  if (env.gfx >= Gfx::V11) return fixed_point_dot2<F32, F16>(a, b, c, env.gfx);
  // Nobody has published captures of the older chips, so they follow the manual: two fused steps.
  const Env fixed = env.with_mode(kModeRounding | kModeDenormals, 0);
  const F32 partial = fma<F32>(widen(low_half(a)), widen(low_half(b)), c, fixed);
  return fma<F32>(widen(high_half(a)), widen(high_half(b)), partial, fixed);
}

F16 dot2_f16_f16(u32 a, u32 b, F16 c, Env env) { return fixed_point_dot2<F16, F16>(a, b, c, env.gfx); }
F32 dot2_f32_bf16(u32 a, u32 b, F32 c, Env env) { return fixed_point_dot2<F32, Bf16>(a, b, c, env.gfx); }
Bf16 dot2_bf16_bf16(u32 a, u32 b, Bf16 c, Env env) { return fixed_point_dot2<Bf16, Bf16>(a, b, c, env.gfx); }

}  // namespace halfwave::vgpu
