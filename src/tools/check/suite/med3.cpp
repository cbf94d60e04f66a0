// SPDX-License-Identifier: MIT
// Medians, clamps and sorting networks, in every type that has a med3.
#include "tools/check/suite/med3.h"

namespace halfwave::check {
namespace {

using enum Scalar;

bool has_med3(const CaseBuilder& c, Scalar scalar) { return bit_size(scalar) == 32 || c.chip.gfx >= Gfx::V9; }

constexpr char kSelect[] = "v_cndmask*";

// In mode safe a comparison keeps its answer for NaN.
bool heeds_nan(const CaseBuilder& c, Scalar scalar) { return is_float(scalar) && !c.fast; }

// A select must not flush, and by default an f32 min does.
void keep_denormals(CaseBuilder& c) { c.program.f32_controls.denormals = Denormals::Preserve; }

Value median_of(const Values& v) { return median(glsl_min_max(), v[0], v[1], v[2]); }

void add_spellings(const Group& group, Scalar t) {
  const auto add = [&](const Group& to, std::string_view name, const MinMax& ops, unsigned order,
                       bool selects = false) {
    to.add(name, [=](CaseBuilder& c) {
      if (selects) keep_denormals(c);
      const Values v = components(c.input({t, 4}));
      c.output(median(ops, v[0], v[1], v[2], order));
      selects&& heeds_nan(c, t) ? c.expect(kSelect) : expect_med3(c, t);
    });
  };
  for (unsigned order = 0; order < kMedianOrders; order++) {
    add(group / "median", numbered("order", order), glsl_min_max(), order);
    add(group / "dual", numbered("order", order), glsl_min_max().dual(), order);
  }
  for (Op comparison : {Op::Less, Op::LessEqual}) {
    add(group / "compare_select" / "median", name_of(comparison), compare_and_select(comparison), 0, true);
    add(group / "compare_select" / "dual", name_of(comparison), compare_and_select(comparison).dual(), 5, true);
  }
  (group / "median").add("greatest_of_pair_minima", [=](CaseBuilder& c) {
    const Values v = c.inputs(t, 3);
    c.output(max(max(min(v[0], v[1]), min(v[1], v[2])), min(v[2], v[0])));
    expect_med3(c, t);
  });
  (group / "builtin").add("mid3", [=](CaseBuilder& c) {
    const Values v = c.inputs(t, 3);
    c.output(c.apply(Op::Mid3, {v[0], v[1], v[2]}));
    expect_med3(c, t);
  });
  for (Op op : {Op::Min3, Op::Max3}) {
    (group / "builtin").add(name_of(op), [=](CaseBuilder& c) {
      const Values v = c.inputs(t, 3);
      c.output(c.apply(op, {v[0], v[1], v[2]}));
      c.expect(has_med3(c, t) ? typed(op == Op::Min3 ? "v_min3_#" : "v_max3_#", t) : kAnyMinMax);
    });
  }
}

void add_clamps(const Group& group, Scalar t) {
  const double low = t == U16 || t == U32 ? 100 : -100;
  const struct {
    std::string_view name;
    double low, high;
  } bounds[] = {{"inline", 2, 4}, {"one_literal", 2, 1000}, {"two_literals", low, 1000}};
  for (const auto& bound : bounds) {
    const auto add = [&](std::string_view name, const std::function<Value(Value, Value, Value)>& write) {
      (group / bound.name).add(name, [=](CaseBuilder& c) {
        if (name == "compare_select" && bound.low < 0) keep_denormals(c);
        c.output(write(c.input(t), c.constant(t, bound.low), c.constant(t, bound.high)));
        if (name == "compare_select" && heeds_nan(c, t)) return c.expect(kSelect);
        // Before GFX10 a med3 takes no literal, so it is no cheaper than a min and a max that do.
        const bool has_free_bounds = bound.high == 4 || (bound.low == 2 && c.chip.gfx >= Gfx::V10);
        has_free_bounds ? expect_clamp(c, t) : c.expect(kAnyMinMax, 1, 2);
      });
    };
    add("clamp", clamp);
    add("min_of_max", [](Value x, Value lo, Value hi) { return min(max(x, lo), hi); });
    add("max_of_min", [](Value x, Value lo, Value hi) { return max(lo, min(hi, x)); });
    add("compare_select", [](Value x, Value lo, Value hi) {
      const Value raised = select(less_equal(x, lo), lo, x);
      return select(less_equal(hi, raised), hi, raised);
    });
  }
  group.add_per_wave("variable", [=](CaseBuilder& c) {
    const Values v = components(c.input({t, 4}));
    c.output(clamp(v[3], v[0], v[1]));
    c.fast ? expect_clamp(c, t) : c.expect(kAnyMinMax, 1, 2);
  });
  group.add("uniform_bound", [=](CaseBuilder& c) {
    const Values v = c.inputs(t, 2);
    c.output(clamp(v[0], v[1], c.uniform_inputs(t, 1)[0]));
    c.fast ? expect_clamp(c, t) : c.expect(kAnyMinMax, 1, 2);
  });
  // Bounds that may be reversed are put in order, where that is free or shared.
  for (Op outer : {Op::Min, Op::Max}) {
    const auto bounded = [outer](CaseBuilder& c, Value x, const Values& limits) {
      return c.apply(outer, {c.apply(outer == Op::Min ? Op::Max : Op::Min, {x, limits[0]}), limits[1]});
    };
    const Group ordered = group / "ordered" / name_of(outer);
    ordered.add("uniform", [=](CaseBuilder& c) {
      const Value x = c.input(t);
      c.output(bounded(c, x, c.uniform_inputs(t, 2)));
      !is_float(t) && bit_size(t) == 32 && c.chip.gfx >= Gfx::V10 ? expect_clamp(c, t) : c.expect(kAnyMinMax, 1, 2);
    });
    ordered.add("shared", [=](CaseBuilder& c) {
      const Values limits = c.inputs(t, 2);
      for (Value x : c.inputs(t, 4)) c.output(convert(bounded(c, x, limits), is_float(t) ? F32 : I32));
      c.chip.gfx < Gfx::V11 ? expect_med3(c, t, 4) : c.expect(kAnyMinMax, 2, 8);
    });
    ordered.add("loop", [=](CaseBuilder& c) {
      const Values limits = c.inputs(t, 2);
      c.output(c.loop(c.divergent_count(4), 4, {c.input(t)}, [&](Value pass, const Values& carried) {
        return Values{bounded(c, carried[0] + c.input(t, c.invocation() + pass), limits)};
      })[0]);
      // The loop's own count has a min too.
      c.chip.gfx < Gfx::V11 ? expect_med3(c, t) : c.expect(kAnyMinMax, 2, 3);
    });
  }
  // Whatever med3 makes of reversed bounds, the guard must hold.
  group.add("guarded", [=](CaseBuilder& c) {
    const Values v = c.inputs(t, 3);
    c.output(min(clamp(v[0], v[1], v[2]), v[2]));
    c.expect("v_min*|v_pk_min*|v_maxmin*");
  });
}

void add_networks(const Group& group, Scalar t) {
  group.add("sort3", [=](CaseBuilder& c) {
    for (Value sorted : run_network(glsl_min_max(), sorting_network(3), c.inputs(t, 3))) c.output(sorted);
    // From GFX11, in wave64, three slow instructions only tie with six fast ones.
    c.expect(kAnyMinMax, 3, has_med3(c, t) && c.chip.gfx < Gfx::V11 ? 3 : 6);
  });
  for (unsigned count : {4, 5}) {
    group.add("sort" + std::to_string(count), [=](CaseBuilder& c) {
      const Network network = sorting_network(count);
      for (Value sorted : run_network(glsl_min_max(), network, c.inputs(t, count))) c.output(sorted);
      c.expect(kAnyMinMax, count, 2 * network.size());
    });
  }
  group.add_per_wave("median_of_nine", [=](CaseBuilder& c) {
    c.output(run_network(glsl_min_max(), median_of_nine_network(), c.inputs(t, 9))[4]);
    has_med3(c, t) ? c.expect(kAnyMinMax, 1, 13) : c.expect(kAnyMinMax);
  });
}

void add_contexts(const Group& group, Scalar t) {
  for (unsigned width = 2; width <= kMaxWidth; width++) {
    group.add("vec" + std::to_string(width), [=](CaseBuilder& c) {
      c.output(median_of(c.inputs({t, width}, 3)));
      expect_med3(c, t, width);
    });
  }
  for (unsigned uniform = 1; uniform <= 3; uniform++) {
    group.add("uniform_" + std::to_string(uniform) + "_of_3", [=](CaseBuilder& c) {
      Values v = c.uniform_inputs(t, uniform);
      while (v.size() < 3) v.push_back(c.input(t));
      c.output(median_of(v));
      if (uniform == 1) return expect_med3(c, t);
      if (uniform == 2) return c.expect(kAnyMinMax);
      if (is_float(t) && !c.chip.has_scalar_floats()) return c.expect(kAnyMinMax);
      c.expect("s_min*|s_max*");
      c.forbid(kAnyMinMax);
    });
  }
  group.add_per_wave("loop", [=](CaseBuilder& c) {
    const Values last = c.loop(c.divergent_count(4), 4, c.inputs(t, 2), [&](Value pass, const Values& window) {
      return Values{window[1], median_of({window[0], window[1], c.input(t, c.invocation() + pass)})};
    });
    c.output(last[1]);
    expect_med3(c, t);
  });
  group.add("branch", [=](CaseBuilder& c) {
    const Values v = c.inputs(t, 4);
    c.output(c.branch(less(v[3], v[0]), {v[3]}, [&] { return Values{median_of(v)}; })[0]);
    expect_med3(c, t);
  });
  group.add("shared_memory", [=](CaseBuilder& c) {
    const Value own = c.input(t);
    c.output(median_of({own, exchange(own, 1), exchange(own, 35)}));
    expect_med3(c, t);
  });
  group.add("inner_results_used", [=](CaseBuilder& c) {
    const Values v = c.inputs(t, 3);
    for (Value result : {median_of(v), min(v[0], v[1]), max(v[0], v[1])}) c.output(result);
    c.expect(kAnyMinMax, 3, 4);
  });
}

void add_near_misses(const Group& group, Scalar t) {
  const auto add = [&](std::string_view name, const std::function<Value(const Values&)>& write) {
    group.add(name, [=](CaseBuilder& c) {
      c.output(write(c.inputs(t, 4)));
      expect_no_med3(c);
    });
  };
  // These bounds may be reversed, and to order them saves nothing.
  add("min_of_max", [](const Values& v) { return min(max(v[0], v[1]), v[2]); });
  add("max_of_min", [](const Values& v) { return max(min(v[0], v[1]), v[2]); });
  add("fourth_operand", [](const Values& v) { return max(min(v[0], v[1]), min(max(v[0], v[3]), v[2])); });
  add("inner_min", [](const Values& v) { return max(min(v[0], v[1]), min(min(v[0], v[3]), v[2])); });
  group.add("reversed_constants", [=](CaseBuilder& c) {
    const Values v = c.inputs(t, 2);
    c.output(max(min(max(v[0], 4), 2), v[1]));
    c.expect("v_max*");
  });
}

void add_other_types(const Group& group) {
  for (const auto& pair : {std::pair{I32, U32}, {U32, I32}, {I16, U16}, {U16, I16}}) {
    const Scalar inner = pair.first;
    const Scalar outer = pair.second;
    const Group mixed = group / inner / "mixed_signedness";
    mixed.add("median", [=](CaseBuilder& c) {
      const Values v = c.inputs(inner, 3);
      c.output(max(bitcast(min(v[0], v[1]), outer), bitcast(min(max(v[0], v[1]), v[2]), outer)));
      expect_no_med3(c);
    });
    mixed.add("clamp", [=](CaseBuilder& c) {
      c.output(min(bitcast(max(c.input(inner), 2), outer), 0x8004));
      c.expect(kAnyMinMax);
    });
    mixed.add("compare_select", [=](CaseBuilder& c) {
      const Values v = c.inputs(inner, 3);
      const Value high = select(less(bitcast(v[0], outer), bitcast(v[1], outer)), v[1], v[0]);
      c.output(max(min(v[0], v[1]), min(high, v[2])));
      expect_no_med3(c);
    });
  }
  for (Scalar t : {I8, U8}) {
    (group / t).add("median", [=](CaseBuilder& c) {
      c.output(median_of(c.inputs(t, 3)));
      c.expect(kAnyMinMax);
    });
  }
  (group / F64).add("median", [](CaseBuilder& c) {
    c.output(median_of(c.inputs(F64, 3)));
    expect_no_med3(c);
  });
  (group / F64).add("clamp", [](CaseBuilder& c) {
    c.output(clamp(c.input(F64), 2, 4));
    expect_no_med3(c);
  });
}

}  // namespace

void expect_med3(CaseBuilder& c, Scalar scalar, unsigned count) {
  if (!has_med3(c, scalar)) return c.expect(kAnyMinMax);
  c.expect(typed("v_med3_#", scalar), count, count);
}

void expect_clamp(CaseBuilder& c, Scalar scalar) {
  c.chip.gfx < Gfx::V11 ? expect_med3(c, scalar) : c.expect(kAnyMinMax, 1, 2);
}

void expect_no_med3(CaseBuilder& c) {
  c.expect(kAnyMinMax);
  c.forbid("v_med3*");
}

void add_med3_cases(const Group& group) {
  for (Scalar t : {F32, F16, I32, U32, I16, U16}) {
    add_spellings(group / t, t);
    add_clamps(group / t / "clamp", t);
    add_networks(group / t / "network", t);
    add_contexts(group / t / "context", t);
    add_near_misses(group / t / "no_median", t);
  }
  add_other_types(group);
}

}  // namespace halfwave::check
