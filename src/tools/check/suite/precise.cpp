// SPDX-License-Identifier: MIT
// Nothing may fold across a NoContraction operation. Stock RADV folds one into the f16 conversion that follows it,
// so the `rounds_twice` cases fail in mode off on chips with a fused mix.
#include "tools/check/suite/case.h"

namespace halfwave::check {
namespace {

using enum Scalar;

constexpr char kMixToHalf[] = "v_*_mixlo_f16|v_*_mixhi_f16";

void round_to_nearest(CaseBuilder& c) {
  c.program.f16_controls.rounding = c.program.f32_controls.rounding = Rounding::NearestEven;
}

void expect_two_roundings(CaseBuilder& c) {
  c.expect("v_*mul_f32*|v_*add_f32*|v_*sub*_f32*|v_fma_mix_f32|v_ma[cd]*_f32");
  // From GFX11, ACO spells a plain conversion as a mix too.
  c.expect(c.chip.gfx < Gfx::V11 ? "v_cvt_f16_f32*" : std::string("v_cvt_f16_f32*|") + kMixToHalf);
}

// Each constant brings some f16 inputs within an f32 rounding of a tie between two f16 values.
void add_double_roundings(const Group& group) {
  const auto add = [&](std::string_view name, const std::function<Value(Value)>& write) {
    const auto body = [=](CaseBuilder& c, unsigned width) {
      round_to_nearest(c);
      const Value x = convert(c.input({F16, width}), F32);
      c.precise = true;
      c.output(convert(write(x), F16));
      expect_two_roundings(c);
    };
    (group / name).add("scalar", [=](CaseBuilder& c) { body(c, 1); });
    (group / name).add_per_wave("vec2", [=](CaseBuilder& c) { body(c, 2); });
    (group / name).add("fast_math", [=](CaseBuilder& c) {
      c.program.fast_math = kIgnoreSpecials | kRearrange;
      body(c, 1);
    });
  };
  add("mul", [](Value x) { return x * 1.1; });
  add("add", [](Value x) { return x + (0x1p-11 + 0x1p-30); });
  add("sub", [](Value x) { return (0x1p-11 + 0x1p-30) - x; });
  add("mul_add", [](Value x) { return x * 1.5 + 0x1p-30; });
  add("negated_mul", [](Value x) { return -(x * 1.1); });
  add("saturated_mul", [](Value x) { return clamp(x * 1.1, 0, 1); });
}

void add_contractions(const Group& group, Type type) {
  const auto add = [&](std::string_view name, bool precise_product, bool precise_sum) {
    group.add(name, [=](CaseBuilder& c) {
      round_to_nearest(c);
      const Values v = c.inputs(type, 3);
      c.precise = precise_product;
      const Value product = v[0] * v[1];
      c.precise = precise_sum;
      c.output(product + v[2]);
      // The unfused v_mad and v_mac round twice too.
      c.expect("v_*mul_f*|v_mad_f32|v_mac_f32");
      c.forbid("v_*fma*");
    });
  };
  add("both", true, true);
  add("product_only", true, false);
  add("sum_only", false, true);

  group.add("keeps_order", [=](CaseBuilder& c) {
    round_to_nearest(c);
    const Values v = c.inputs(type, 2);
    c.precise = true;
    c.output((v[0] + 1024) - 1024);
    c.output((v[0] + v[1]) - v[0]);
    c.expect("v_*add_f*|v_*sub*_f*", 2, UINT_MAX);
  });
  group.add("is_not_factored", [=](CaseBuilder& c) {
    round_to_nearest(c);
    const Values v = c.inputs(type, 3);
    c.precise = true;
    c.output(v[0] * v[1] + v[0] * v[2]);
    c.expect("v_*mul_f*");
    c.forbid("v_*fma*");
  });
}

void add_conversions(const Group& group) {
  group.add("f16_product_widened", [](CaseBuilder& c) {
    round_to_nearest(c);
    const Values v = c.inputs({F16, 2}, 2);
    c.precise = true;
    c.output(convert(v[0] * v[1], F32) + c.input({F32, 2}));
    c.expect("v_pk_mul_f16|v_mul_f16*");
  });
  group.add("narrowed_operand", [](CaseBuilder& c) {
    round_to_nearest(c);
    const Value x = convert(c.input({F32, 2}), F16);
    c.precise = true;
    c.output(x * c.input({F16, 2}));
    c.expect(std::string("v_cvt_f16_f32*|") + kMixToHalf);
  });
  group.add("f32_operands", [](CaseBuilder& c) {
    round_to_nearest(c);
    const Value x = c.input({F32, 2});
    c.precise = true;
    c.output(convert(x + c.input({F32, 2}) * 0x1p-26, F16));
    expect_two_roundings(c);
  });
  group.add("in_loop", [](CaseBuilder& c) {
    round_to_nearest(c);
    c.precise = true;
    c.output(c.loop(c.constant(U32, 2), 2, {c.input({F16, 2})},
                    [](Value, const Values& x) { return Values{convert(convert(x[0], F32) * 1.1, F16)}; })[0]);
    expect_two_roundings(c);
  });
  // Without the decoration, the fold is allowed and is kept.
  group.add("absent", [](CaseBuilder& c) {
    c.output(convert(convert(c.input(F16), F32) * 1.1, F16));
    c.expect(c.chip.has_fused_mix() ? kMixToHalf : "v_cvt_f16_f32*|v_cvt_pk*");
  });
}

}  // namespace

void add_precise_cases(const Group& group) {
  add_double_roundings(group / "rounds_twice");
  for (Type type : {Type(F16), Type(F16, 2), Type(F32)}) add_contractions(group / "no_contraction" / type, type);
  add_conversions(group / "conversion");
}

}  // namespace halfwave::check
