// SPDX-License-Identifier: MIT
// Loads, stores and conversions of f16, and the two ways in which mode fast trades f32 for it.
#include "tools/check/suite/case.h"

namespace halfwave::check {
namespace {

using enum Scalar;

constexpr char kTruncatingPair[] = "v_cvt_pk*rtz*";
constexpr char kWiden[] = "v_cvt_f32_f16*|v_fma_mix_f32";
constexpr char kNarrow[] = "v_cvt_f16_f32*|v_cvt_pk*rtz*|v_fma_mix??_f16";

// As many vectors as hold `count` elements.
Values elements(CaseBuilder& c, Scalar t, unsigned count) {
  return c.inputs({t, std::min(count, kMaxWidth)}, (count + kMaxWidth - 1) / kMaxWidth);
}

void add_sizes(const Group& group, unsigned count) {
  const std::string name = numbered("elements", count);
  (group / "copy").add(name, [=](CaseBuilder& c) {
    for (Value v : elements(c, F16, count)) c.output(v);
    c.expect("buffer_store*");
    c.forbid("v_perm*|v_pack*|v_*_sdwa|v_*_f16");
  });
  (group / "add").add(name, [=](CaseBuilder& c) {
    const Values left = elements(c, F16, count);
    const Values right = elements(c, F16, count);
    for (size_t n = 0; n < left.size(); n++) c.output(left[n] + right[n]);
    c.expect("v_pk_add_f16|v_add_f16*", 1, c.packing_pays() ? (count + 1) / 2 : count);
  });
  for (Scalar t : {F32, F64}) {
    (group / "widen" / t).add(name, [=](CaseBuilder& c) {
      for (Value v : elements(c, F16, count)) c.output(convert(v, t));
      c.expect(kWiden, count, count);
    });
    (group / "narrow" / t).add(name, [=](CaseBuilder& c) {
      for (Value v : elements(c, t, count)) c.output(convert(v, F16));
      if (t == F32 && c.fast && c.chip.has_packed_math()) return c.expect(kTruncatingPair, count / 2, count);
      c.expect(kNarrow);
      if (!c.fast) c.forbid(kTruncatingPair);
    });
  }
}

void add_conversions(const Group& group) {
  group.add_per_controls("narrow", [](CaseBuilder& c, const Controls& controls) {
    c.output(convert(c.input({F32, 4}), F16));
    c.expect(kNarrow);
    if (controls.modes.rounding == Rounding::NearestEven) c.forbid(kTruncatingPair);
  });
  // The hardware goes by way of f32, which must neither round twice nor overflow.
  const auto add_from_f64 = [&](std::string_view name, FloatControls controls) {
    (group / "narrow_f64").add(name, [=](CaseBuilder& c) {
      c.program.f16_controls = controls;
      c.output(convert(c.input({F64, 2}), F16));
      c.expect(kNarrow);
    });
  };
  add_from_f64("rte", {.rounding = Rounding::NearestEven});
  add_from_f64("rtz", {.rounding = Rounding::TowardZero});
  add_from_f64("ieee", {Rounding::NearestEven, Denormals::Preserve, true});
  add_from_f64("rtz_flush", {Rounding::TowardZero, Denormals::Flush, true});
  group.add_per_controls("there_and_back", [](CaseBuilder& c, const Controls&) {
    const Value half = c.input(F16);
    c.output(convert(convert(half, F32), F16));
    c.output(convert(convert(c.input(F32), F16), F32));
    c.expect("buffer_store*");
  });
  group.add_per_controls("widen", [](CaseBuilder& c, const Controls&) {
    c.output(convert(c.input({F16, 2}), F32));
    c.expect(kWiden);
  });
  group.add_per_controls("mixed_fma", [](CaseBuilder& c, const Controls&) {
    const Values v = c.inputs({F16, 2}, 2);
    c.output(fma(convert(v[0][1], F32), -convert(v[1][0], F32), c.input(F32)));
    c.expect(c.chip.has_fused_mix() ? "v_fma_mix_f32|v_fma*_f32" : "v_fma*|v_mad*|v_mac*|v_mul_f32*");
  });
  group.add("pack_half", [](CaseBuilder& c) {
    c.output(pack_half(c.input({F32, 2})));
    c.expect(kNarrow);
  });
  group.add("unpack_half", [](CaseBuilder& c) {
    c.output(unpack_half(c.input(U32)));
    c.expect(kWiden, 2, 2);
  });
  group.add("uniform", [](CaseBuilder& c) {
    c.output(convert(c.uniform_inputs({F32, 2}, 1)[0], F16));
    c.expect(std::string("s_cvt_*f16*|") + kNarrow);
  });
  for (Scalar t : {I8, U8, I16, U16, I32, U32}) {
    (group / "from_integer").add(name_of(t), [=](CaseBuilder& c) {
      c.program.f16_controls = {Rounding::NearestEven, Denormals::Preserve, true};
      c.output(convert(c.input({t, 2}), F16));
      c.expect("v_cvt_*f16*|v_fma_mix??_f16|v_pk_add_f16");
    });
    (group / "to_integer").add(name_of(t), [=](CaseBuilder& c) {
      c.output(convert(c.input({F16, 2}), t));
      c.expect("v_cvt_*f16*|v_fma_mix_f32");
    });
  }
}

void add_unary(const Group& group) {
  const auto add = [&](std::string_view name, std::string_view instructions, const std::function<Value(Value)>& write) {
    for (bool flush : {false, true}) {
      (group / name).add(flush ? "denorm_flush" : "denorm_preserve", [=](CaseBuilder& c) {
        c.program.f16_controls = {Rounding::NearestEven, flush ? Denormals::Flush : Denormals::Preserve, true};
        c.output(write(c.input({F16, 2})));
        c.expect(std::string(instructions));
      });
    }
  };
  add("neg", "v_*_f16*|v_xor*", [](Value x) { return -x; });
  add("neg_high", "v_*_f16*|v_xor*", [](Value x) { return vec({x[0], -x[1]}); });
  add("abs", "v_*_f16*|v_and*", abs);
  add("floor", "v_floor_f16*", floor);
  add("saturate", "v_* *clamp*|v_med3_f16", [](Value x) { return clamp(x, 0, 1); });
  add("relu", "v_pk_max_f16|v_max_f16*", [](Value x) { return nmax(x, 0); });
  add("square", "v_pk_mul_f16|v_mul_f16*", [](Value x) { return x * x; });
  add("halve", "v_pk_mul_f16|v_mul_f16*", [](Value x) { return x * 0.5; });
  add("add_constant", "v_pk_add_f16|v_add_f16*", [](Value x) { return x + x.builder->constants(F16, {1, -0.333}); });
}

void add_relaxed_precision(const Group& group) {
  const auto polynomial = [](CaseBuilder& c, unsigned width) {
    const Values v = c.inputs({F32, width}, 2);
    c.relaxed = true;
    // The clamp keeps the powers within f16's range.
    const Value x = clamp(v[0], -1, 1);
    Value result = v[1];
    for (unsigned n = 0; n < 12; n++) result = result * x + v[1];
    c.output(result);
  };
  const auto expect_f32 = [](CaseBuilder& c) {
    c.expect("v_*_f32");
    c.forbid("v_*_f16*");
  };
  for (unsigned width = 1; width <= kMaxWidth; width++) {
    group.add_per_wave("polynomial_vec" + std::to_string(width), [=](CaseBuilder& c) {
      polynomial(c, width);
      if (!c.fast) return expect_f32(c);
      const bool pays = width % 2 == 0 && c.chip.has_packed_math() && c.chip.gfx < Gfx::V11;
      c.expect(pays ? "v_pk_fma*" : "v_*_f32|v_*_f16");
    });
  }
  group.add_per_controls("controls", [=](CaseBuilder& c, const Controls& controls) {
    polynomial(c, 2);
    c.fast && !controls.precise ? c.expect("v_*_f32|v_*_f16") : expect_f32(c);
  });
  group.add("beside_full_precision", [](CaseBuilder& c) {
    const Values v = c.inputs({F32, 2}, 3);
    const Value full = v[0] * v[1];
    c.output(full);
    c.relaxed = true;
    const Value coarse = max(full * v[2] + v[0], v[1]) * v[2];
    c.relaxed = false;
    c.output(coarse + v[1]);
    c.expect("v_mul_f32|v_dual_mul_f32");
  });
}

}  // namespace

void add_half_cases(const Group& group) {
  for (unsigned count : {2, 3, 4, 8, 16}) add_sizes(group, count);
  add_conversions(group / "convert");
  add_unary(group / "unary");
  add_relaxed_precision(group / "relaxed_precision");
}

}  // namespace halfwave::check
