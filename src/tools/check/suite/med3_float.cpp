// SPDX-License-Identifier: MIT
// What only float medians have: modifiers, NaNs, signed zeros and denormals.
#include "tools/check/suite/med3.h"

namespace halfwave::check {
namespace {

constexpr std::string_view kModifierNames[] = {"plain", "neg", "abs", "negabs"};

Value modified(Value value, unsigned modifier) {
  if ((modifier & 2) != 0) value = abs(value);
  return (modifier & 1) != 0 ? -value : value;
}

void add_modifiers(const Group& group, Scalar t) {
  // Any two operands meet in every pair of modifiers.
  for (unsigned first = 0; first < 4; first++) {
    for (unsigned second = 0; second < 4; second++) {
      const unsigned third = (first + second + 1) % 4;
      std::string name(kModifierNames[first]);
      name.append("_").append(kModifierNames[second]).append("_").append(kModifierNames[third]);
      group.add(name, [=](CaseBuilder& c) {
        const Values v = components(c.input({t, 4}));
        c.output(median(glsl_min_max(), modified(v[0], first), modified(v[1], second), modified(v[3], third)));
        // With one -|x| and two |x|, the signs alone tell which operand is the least.
        const bool has_known_least = first >= 2 && second >= 2 && third >= 2;
        has_known_least ? c.expect(kAnyMinMax, 1, 1) : expect_med3(c, t);
      });
    }
  }
  group.add("negated_result", [=](CaseBuilder& c) {
    const Values v = c.inputs(t, 3);
    c.output(-median(glsl_min_max(), v[0], v[1], v[2]));
    expect_med3(c, t);
  });
  group.add("max_as_negated_min", [=](CaseBuilder& c) {
    const Values v = c.inputs(t, 3);
    c.output(median({min, [](Value a, Value b) { return -min(-a, -b); }}, v[0], v[1], v[2]));
    expect_med3(c, t);
  });
  for (unsigned modifier = 1; modifier < 4; modifier++) {
    (group / "mismatch").add(kModifierNames[modifier], [=](CaseBuilder& c) {
      const Values v = c.inputs(t, 3);
      c.output(max(min(modified(v[0], modifier), v[1]), min(max(v[0], v[1]), v[2])));
      c.expect(kAnyMinMax, 2, 4);
    });
  }
}

// GFX8's med3 does not flush, and no capture shows how it orders zeros before GFX10.
bool allows_med3(const CaseBuilder& c, const Controls& controls) {
  if (controls.modes.denormals == Denormals::Flush && c.chip.gfx == Gfx::V8) return false;
  return !controls.keeps_nan() && (!controls.keeps_signed_zero() || c.chip.gfx >= Gfx::V10);
}

void add_controls(const Group& group, Scalar t) {
  group.add_per_controls("median", [=](CaseBuilder& c, const Controls& controls) {
    const Values v = c.inputs(t, 3);
    c.output(median(glsl_min_max(), v[0], v[1], v[2]));
    allows_med3(c, controls) ? expect_med3(c, t) : c.expect(kAnyMinMax);
  });
  group.add_per_controls("compare_select", [=](CaseBuilder& c, const Controls& controls) {
    const Values v = c.inputs(t, 3);
    c.output(median(compare_and_select(Op::Less), v[0], v[1], v[2]));
    // A select passes on a NaN or a zero's sign that a min would not.
    if (controls.keeps_nan() || controls.keeps_signed_zero()) return c.expect("v_cndmask*");
    c.expect(std::string("v_cndmask*|") + kAnyMinMax);
  });
  group.add_per_controls("clamp", [=](CaseBuilder& c, const Controls& controls) {
    const Values v = c.inputs(t, 3);
    c.output(clamp(v[0], v[1], v[2]));
    // The bounds +0 and -0 are in order for a clamp, but not for med3.
    c.fast&& allows_med3(c, controls) && !controls.keeps_signed_zero() ? expect_clamp(c, t) : c.expect(kAnyMinMax);
  });
  group.add_per_controls("select_as_min", [=](CaseBuilder& c, const Controls&) {
    const Values v = c.inputs(t, 2);
    for (Op comparison : {Op::Less, Op::LessEqual}) {
      const MinMax ops = compare_and_select(comparison);
      for (Value result : {ops.min(v[0], c.constant(t, 0)), ops.max(min(v[0], 1), v[1]), ops.min(-v[0], -v[1])})
        c.output(result);
    }
    c.expect(kAnyMinMax);
  });
  group.add_per_controls("saturate_from_negative_zero", [=](CaseBuilder& c, const Controls&) {
    c.output(clamp(c.input(t), -0.0, 1));
    c.expect(std::string("v_* *clamp*|") + kAnyMinMax);
  });
  // With a NaN, med3 returns the least of the other two; this network may return the greater.
  group.add_per_controls("nan_aware_median", [=](CaseBuilder& c, const Controls& controls) {
    const Values v = c.inputs(t, 3);
    c.output(median(nan_aware_min_max(), v[0], v[1], v[2]));
    controls.fast_math && !controls.keeps_nan() ? c.expect(kAnyMinMax) : expect_no_med3(c);
  });
}

void add_nan_aware_clamps(const Group& group, Scalar t) {
  for (bool preserve : {false, true}) {
    const auto add = [&](std::string_view name, const CaseBody& body) {
      (group / name).add(preserve ? "specials_preserve" : "default", [=](CaseBuilder& c) {
        c.program.f16_controls.preserve_specials = c.program.f32_controls.preserve_specials = preserve;
        body(c);
      });
    };
    // A NaN gives the lower bound, as it does in med3.
    add("min_of_max", [=](CaseBuilder& c) {
      c.output(nmin(nmax(c.input(t), 2), 4));
      expect_clamp(c, t);
    });
    add("max_of_min", [=](CaseBuilder& c) {
      c.output(nmax(nmin(c.input(t), 4), 2));
      expect_no_med3(c);
    });
    add("negated", [=](CaseBuilder& c) {
      c.output(-nmin(nmax(c.input(t), 2), 4));
      c.expect(kAnyMinMax);
    });
    add("zero_bounds", [=](CaseBuilder& c) {
      const Value x = c.input(t);
      c.output(nmin(nmax(x, -0.0), 2));
      c.output(nmin(nmax(x, -2), 0.0));
      c.expect(kAnyMinMax);
    });
    add("nclamp_constant", [=](CaseBuilder& c) {
      c.output(c.apply(Op::NClamp, {c.input(t), -2, 4}));
      expect_clamp(c, t);
    });
    // A NaN bound is no bound.
    add("nclamp_variable", [=](CaseBuilder& c) {
      const Values v = c.inputs(t, 3);
      c.output(c.apply(Op::NClamp, {v[0], v[1], v[2]}));
      expect_no_med3(c);
    });
    add("min3", [=](CaseBuilder& c) {
      const Values v = c.inputs(t, 3);
      c.output(nmin(nmin(v[0], v[1]), v[2]));
      c.expect(kAnyMinMax, 1, 2);
    });
    add("sort3", [=](CaseBuilder& c) {
      for (Value sorted : run_network(nan_aware_min_max(), sorting_network(3), c.inputs(t, 3))) c.output(sorted);
      c.expect(kAnyMinMax);
    });
    // Without NaNs this is just the first operand.
    add("absorbed_operand", [=](CaseBuilder& c) {
      const Values v = c.inputs(t, 2);
      c.output(nmax(nmin(v[0], v[1]), v[0]));
      c.expect(kAnyMinMax);
    });
  }
}

}  // namespace

void add_med3_float_cases(const Group& group) {
  for (Scalar t : {Scalar::F32, Scalar::F16}) {
    add_modifiers(group / t / "modifiers", t);
    add_controls(group / t / "controls", t);
    add_nan_aware_clamps(group / t / "nan_aware", t);
  }
}

}  // namespace halfwave::check
