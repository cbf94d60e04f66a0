// SPDX-License-Identifier: MIT

#include "floats.h"

#include <bit>

#include "util/half_float.h"

namespace halfwave::proofs {
namespace {

z3::sort float_sort(z3::context& z, unsigned bits) {
  return bits == 16 ? z.fpa_sort(5, 11) : bits == 32 ? z.fpa_sort(8, 24) : z.fpa_sort(11, 53);
}

unsigned width(const z3::expr& value) { return value.get_sort().fpa_ebits() + value.get_sort().fpa_sbits(); }

z3::expr convert(const z3::expr& rounding, const z3::expr& value, const z3::sort& sort) {
  return {value.ctx(), Z3_mk_fpa_to_fp_float(value.ctx(), rounding, value, sort)};
}

z3::expr is_negative(const z3::expr& value) { return {value.ctx(), Z3_mk_fpa_is_negative(value.ctx(), value)}; }

// As the hardware sorts, with -0 first. One NaN gives the other operand.
z3::expr pick(const z3::expr& a, const z3::expr& b, bool smaller) {
  const z3::expr first_is_less = a < b || (a.mk_is_zero() && b.mk_is_zero() && is_negative(a));
  return z3::ite(a.mk_is_nan(), b, z3::ite(b.mk_is_nan(), a, z3::ite(first_is_less, smaller ? a : b, smaller ? b : a)));
}

z3::expr as_real(const z3::expr& value) {
  if (!value.is_bv()) return value;
  z3::context& z = value.ctx();
  const z3::expr bits = value.simplify();
  if (!bits.is_numeral()) return z3::function("number", value.get_sort(), z.real_sort())(bits);
  const unsigned word = bits.get_numeral_uint();
  const float number = value.get_sort().bv_size() == 16 ? _mesa_half_to_float(word) : std::bit_cast<float>(word);
  return z.real_val(std::to_string(number).c_str());
}

// Putting commutative operands in one order spares Z3 proving that for a multiplier.
std::pair<z3::expr, z3::expr> in_order(const z3::expr& a, const z3::expr& b) {
  return a.id() < b.id() ? std::pair(a, b) : std::pair(b, a);
}

}  // namespace

z3::expr as_bits(const z3::expr& value) { return value.is_fpa() ? value.mk_to_ieee_bv() : value; }

z3::expr as_float(const z3::expr& value) {
  return value.is_bv() ? value.mk_from_ieee_bv(float_sort(value.ctx(), value.get_sort().bv_size())).simplify() : value;
}

z3::expr Floats::rounding(unsigned bits) const {
  return {z_, nir_is_rounding_mode_rtz(modes_, bits) ? Z3_mk_fpa_rtz(z_) : Z3_mk_fpa_rne(z_)};
}

z3::expr Floats::flushed(const z3::expr& value) const {
  const unsigned bits = width(value);
  if (bits == 32 ? nir_is_denorm_preserve(modes_, 32) : !nir_is_denorm_flush_to_zero(modes_, bits)) return value;
  const z3::expr zero(z_, Z3_mk_fpa_zero(z_, value.get_sort(), false));
  return z3::ite(value.mk_is_subnormal(), z3::ite(is_negative(value), -zero, zero), value);
}

z3::expr Floats::add(const z3::expr& a, const z3::expr& b, unsigned bits) const {
  const auto [first, second] = in_order(a.simplify(), b.simplify());
  return {z_, Z3_mk_fpa_add(z_, rounding(bits), first, second)};
}

// For f16, through an f32 product, which Lemma.ProductsOfHalvesAreExact shows to be exact.
z3::expr Floats::multiply_add(const z3::expr& a, const z3::expr& b, const std::optional<z3::expr>& c,
                              unsigned bits) const {
  const auto widened = [&](const z3::expr& x) { return bits == 16 ? convert(rounding(32), x, float_sort(z_, 32)) : x; };
  const auto [first, second] = in_order(widened(a).simplify(), widened(b).simplify());
  if (bits == 32 && c) return {z_, Z3_mk_fpa_fma(z_, rounding(32), first, second, *c)};
  z3::expr result(z_, Z3_mk_fpa_mul(z_, rounding(32), first, second));
  if (c) {
    const z3::sort holds_every_sum = z_.fpa_sort(8, 84);
    result = z3::expr(z_, Z3_mk_fpa_add(z_, rounding(16), convert(rounding(32), result, holds_every_sum),
                                        convert(rounding(32), *c, holds_every_sum)));
  }
  return bits == 16 ? convert(rounding(16), result, float_sort(z_, 16)) : result;
}

std::optional<z3::expr> Floats::apply_to_reals(nir_op op, std::span<const z3::expr> sources) const {
  const auto x = [&](unsigned index) { return as_real(sources[index]); };
  switch (op) {
    case nir_op_f2f16:
    case nir_op_f2fmp:
    case nir_op_f2f32: return x(0);
    case nir_op_fneg: return -x(0);
    case nir_op_fabs: return z3::abs(x(0));
    case nir_op_fadd: return x(0) + x(1);
    case nir_op_fsub: return x(0) - x(1);
    case nir_op_fmul: return x(0) * x(1);
    case nir_op_ffma: return x(0) * x(1) + x(2);
    case nir_op_f16dot2_fadd: return x(0) * x(2) + x(1) * x(3) + x(4);
    default: return std::nullopt;
  }
}

std::optional<z3::expr> Floats::apply(nir_op op, unsigned bits, std::span<const z3::expr> sources) const {
  if (semantics_.real) return apply_to_reals(op, sources);
  const bool is_raw = semantics_.three_inputs_keep_denormals && nir_op_infos[op].num_inputs == 3;
  const auto x = [&](unsigned index) { return is_raw ? as_float(sources[index]) : flushed(as_float(sources[index])); };
  const z3::expr truncation(z_, Z3_mk_fpa_rtz(z_));
  switch (op) {
    case nir_op_fneg: return -as_float(sources[0]);
    case nir_op_fabs: return z3::abs(as_float(sources[0]));
    case nir_op_fadd: return flushed(add(x(0), x(1), bits));
    case nir_op_fsub: return flushed(add(x(0), -x(1), bits));
    case nir_op_fmul:
      // NIR spells the negation of one half this way.
      if (const z3::expr one = z_.bv_val(0x3c00, 16); bits == 16 && z3::eq(z3::abs(x(1)).simplify(), as_float(one))) {
        return z3::ite(is_negative(x(1)), -x(0), x(0)).simplify();
      }
      return flushed(multiply_add(x(0), x(1), std::nullopt, bits));
    case nir_op_ffma: return flushed(multiply_add(x(0), x(1), x(2), bits));
    case nir_op_fmin: return pick(x(0), x(1), true);
    case nir_op_fmax: return pick(x(0), x(1), false);
    case nir_op_fmin3_amd: return pick(pick(x(0), x(1), true), x(2), true);
    case nir_op_fmax3_amd: return pick(pick(x(0), x(1), false), x(2), false);
    case nir_op_fmed3_amd: {
      const z3::expr low = pick(x(0), x(1), true), high = pick(x(0), x(1), false);
      return z3::ite(x(0).mk_is_nan() || x(1).mk_is_nan() || x(2).mk_is_nan(), pick(low, x(2), true),
                     pick(low, pick(high, x(2), true), false));
    }
    case nir_op_flt: return x(0) < x(1);
    case nir_op_fge: return x(0) >= x(1);
    case nir_op_f2f16_rtz: return flushed(convert(truncation, x(0), float_sort(z_, 16)));
    case nir_op_f2f16:
      return flushed(convert(semantics_.conversions_truncate ? truncation : rounding(16), x(0), float_sort(z_, 16)));
    case nir_op_f2f32:
    case nir_op_f2f64: return flushed(convert(rounding(32), x(0), float_sort(z_, bits)));
    case nir_op_u2f16:
    case nir_op_u2f32:
      return z3::expr(z_, Z3_mk_fpa_to_fp_unsigned(z_, rounding(bits), sources[0], float_sort(z_, bits)));
    case nir_op_i2f16:
    case nir_op_i2f32:
      return z3::expr(z_, Z3_mk_fpa_to_fp_signed(z_, rounding(bits), sources[0], float_sort(z_, bits)));
    default: return std::nullopt;
  }
}

z3::expr are_same(const z3::expr& a, const z3::expr& b, bool keeps_zero_sign) {
  if (a.is_real() || b.is_real()) return as_real(a) == as_real(b);
  if (!a.is_fpa() && !b.is_fpa()) return a == b;
  const z3::expr x = as_float(a), y = as_float(b);
  const z3::expr identical(a.ctx(), Z3_mk_eq(a.ctx(), x, y));
  return keeps_zero_sign ? identical : identical || (x.mk_is_zero() && y.mk_is_zero());
}

}  // namespace halfwave::proofs
