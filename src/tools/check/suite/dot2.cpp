// SPDX-License-Identifier: MIT
// Sums of f16 products in f32. The dot2 instruction is inexact, so only mode fast may use it.
#include "tools/check/suite/case.h"

namespace halfwave::check {
namespace {

using enum Scalar;

constexpr char kDot2[] = "v_dot2*|v_dual_* *dot2acc*|v_dual_dot2acc*";
constexpr char kProducts[] = "v_fma*|v_mad*|v_mac*|v_mul_f*|v_dual_*|v_pk_mul_f16|v_pk_fma*";

void expect_no_dot2(CaseBuilder& c) {
  c.expect(kProducts);
  c.forbid(kDot2);
}

void expect_dot2(CaseBuilder& c, unsigned count) {
  c.fast&& c.chip.has_dot_products() ? c.expect(kDot2, count, UINT_MAX) : expect_no_dot2(c);
}

// Where dot2 is allowed, but needs a shuffle that may cost as much as it saves.
void allow_dot2(CaseBuilder& c) {
  c.fast&& c.chip.has_dot_products() ? c.expect(std::string(kDot2) + "|" + kProducts) : expect_no_dot2(c);
}

Value wide(Value halves) { return convert(halves, F32); }

// `count` products, of which each two come from one pair of registers.
Values products(CaseBuilder& c, unsigned count) {
  Values terms;
  while (terms.size() < count) {
    const Values v = c.inputs({F16, 2}, 2);
    for (unsigned n = 0; n < 2 && terms.size() < count; n++) terms.push_back(wide(v[0][n]) * wide(v[1][n]));
  }
  return terms;
}

Value sum_as_tree(const Values& terms, size_t begin, size_t end) {
  if (end - begin == 1) return terms[begin];
  const size_t middle = (begin + end) / 2;
  const Value left = sum_as_tree(terms, begin, middle);
  return left + sum_as_tree(terms, middle, end);
}

void add_chains(const Group& group) {
  using Sum = std::function<Value(const Values&, Value)>;
  const auto add = [&](std::string_view name, const Sum& sum) {
    for (unsigned length : {2, 3, 4, 5, 8, 16}) {
      (group / name).add(numbered("length", length), [=](CaseBuilder& c) {
        const Values terms = products(c, length);
        c.output(sum(terms, c.input(F32)));
        expect_dot2(c, length / 2);
      });
    }
  };
  add("accumulator_first", [](const Values& terms, Value sum) {
    for (Value term : terms) sum = sum + term;
    return sum;
  });
  add("reversed", [](const Values& terms, Value sum) {
    for (size_t n = terms.size(); n-- > 0;) sum = terms[n] + sum;
    return sum;
  });
  add("evens_then_odds", [](const Values& terms, Value sum) {
    for (size_t start : {0, 1}) {
      for (size_t n = start; n < terms.size(); n += 2) sum = sum + terms[n];
    }
    return sum;
  });
  add("tree", [](const Values& terms, Value sum) { return sum_as_tree(terms, 0, terms.size()) + sum; });
  add("no_accumulator", [](const Values& terms, Value) { return sum_as_tree(terms, 0, terms.size()); });
}

void add_forms(const Group& group) {
  using Form = std::function<Value(Value, Value, Value)>;
  const auto add = [&](std::string_view name, bool pays, const Form& write) {
    group.add_per_wave(name, [=](CaseBuilder& c) {
      const Values v = c.inputs({F16, 2}, 2);
      c.output(write(wide(v[0]), wide(v[1]), c.input(F32)));
      pays ? expect_dot2(c, 1) : allow_dot2(c);
    });
  };
  add("fma", true, [](Value a, Value b, Value k) { return fma(a[0], b[0], fma(a[1], b[1], k)); });
  add("swapped_factors", true, [](Value a, Value b, Value k) { return b[0] * a[0] + (a[1] * b[1] + k); });
  add("squares", true, [](Value a, Value, Value k) { return a[0] * a[0] + (a[1] * a[1] + k); });
  add("crossed_halves", false, [](Value a, Value b, Value k) { return a[0] * b[1] + (a[1] * b[0] + k); });
  add("one_half_twice", false, [](Value a, Value b, Value k) { return a[0] * b[1] + (a[1] * b[1] + k); });
  add("own_halves", false, [](Value a, Value b, Value k) { return a[0] * a[1] + (b[0] * b[1] + k); });
  add("negated_low", false, [](Value a, Value b, Value k) { return a[1] * b[1] + (k - a[0] * b[0]); });
  add("negated_high", false, [](Value a, Value b, Value k) { return a[0] * b[0] + (k - a[1] * b[1]); });
  add("negated_sum", false, [](Value a, Value b, Value k) { return k - (a[0] * b[0] + a[1] * b[1]); });
  add("negated_accumulator", false, [](Value a, Value b, Value k) { return a[0] * b[0] + (a[1] * b[1] - k); });
  add("absolute_factor", false, [](Value a, Value b, Value k) { return abs(a[0]) * b[0] + (a[1] * b[1] + k); });
  add("constant_factors", false, [](Value a, Value, Value k) { return a[0] * 3 + (a[1] * -0.25 + k); });
  add("saturated", false, [](Value a, Value b, Value k) { return clamp(a[0] * b[0] + (a[1] * b[1] + k), 0, 1); });

  for (unsigned width = 2; width <= kMaxWidth; width++) {
    group.add_per_wave("dot" + std::to_string(width), [=](CaseBuilder& c) {
      const Values v = c.inputs({F16, width}, 2);
      c.output(dot(wide(v[0]), wide(v[1])) + c.input(F32));
      expect_dot2(c, width / 2);
    });
  }
}

void add_contexts(const Group& group) {
  group.add_per_wave("loop", [](CaseBuilder& c) {
    c.output(c.while_loop(c.divergent_count(8), 8, {c.input(F32)}, [&](Value pass, const Values& sum) {
      const Value a = c.input({F16, 4}, c.invocation() + pass);
      return Values{sum[0] + dot(wide(a), wide(c.input({F16, 4}, c.invocation() + pass)))};
    })[0]);
    expect_dot2(c, 2);
  });
  group.add("shared_memory", [](CaseBuilder& c) {
    const Values v = c.inputs({F16, 4}, 2);
    c.output(dot(wide(exchange(v[0], 7)), wide(v[1])));
    expect_dot2(c, 2);
  });
  group.add("uniform_factor", [](CaseBuilder& c) {
    const Value weights = c.uniform_inputs({F16, 4}, 1)[0];
    c.output(dot(wide(c.input({F16, 4})), wide(weights)));
    allow_dot2(c);
  });
  group.add("all_uniform", [](CaseBuilder& c) {
    const Values v = c.uniform_inputs({F16, 4}, 2);
    c.output(dot(wide(v[0]), wide(v[1])));
    c.expect(std::string("s_fma*|") + kDot2 + "|" + kProducts);
  });
  group.add("unpack_half", [](CaseBuilder& c) {
    const Values v = c.inputs({F16, 2}, 2);
    c.output(dot(unpack_half(bitcast(v[0], U32)), unpack_half(bitcast(v[1], U32))) + c.input(F32));
    allow_dot2(c);
  });
  // Without dot2, halves that are read this often may be converted once.
  group.add_per_wave("outer_product", [](CaseBuilder& c) {
    const Values v = c.inputs({F16, 4}, 2);
    for (Value row : components(wide(v[0]))) c.output(fma(-row, wide(v[1]), -c.input({F32, 4})));
    expect_no_dot2(c);
  });
  group.add("partial_sum_used", [](CaseBuilder& c) {
    const Values terms = products(c, 4);
    const Value partial = terms[0] + terms[1] + terms[2];
    c.output(partial);
    c.output(partial + terms[3]);
    allow_dot2(c);
  });
  group.add_per_controls("controls", [](CaseBuilder& c, const Controls& controls) {
    const Values terms = products(c, 2);
    c.output(terms[0] + (terms[1] + c.input(F32)));
    if (controls.name == "default") return expect_dot2(c, 1);
    // dot2 has its own rounding, ignores the denormal mode and returns only +0.
    const bool is_excluded = !controls.may_reassociate() || controls.keeps_signed_zero() ||
                             controls.modes.rounding != Rounding::Undeclared ||
                             controls.modes.denormals == Denormals::Preserve;
    is_excluded ? expect_no_dot2(c) : allow_dot2(c);
  });
}

void add_near_misses(const Group& group) {
  const auto add = [&](std::string_view name, const std::function<Value(CaseBuilder&, Value, Value, Value)>& write) {
    group.add(name, [=](CaseBuilder& c) {
      const Values v = c.inputs({F16, 2}, 2);
      c.output(write(c, v[0], v[1], c.input(F32)));
      expect_no_dot2(c);
    });
  };
  add("f32_factor", [](CaseBuilder& c, Value a, Value, Value k) { return dot(wide(a), c.input({F32, 2})) + k; });
  add("constant_beyond_f16",
      [](CaseBuilder&, Value a, Value, Value k) { return wide(a)[0] * 1.1 + (wide(a)[1] * 1.3 + k); });
  add("one_product", [](CaseBuilder&, Value a, Value b, Value k) { return wide(a)[0] * wide(b)[0] + k; });
  add("precise_products", [](CaseBuilder& c, Value a, Value b, Value k) {
    c.precise = true;
    const Value terms = wide(a) * wide(b);
    c.precise = false;
    return terms[0] + (terms[1] + k);
  });
  add("precise_sums", [](CaseBuilder& c, Value a, Value b, Value k) {
    const Value terms = wide(a) * wide(b);
    c.precise = true;
    return terms[0] + (terms[1] + k);
  });
}

}  // namespace

void add_dot2_cases(const Group& group) {
  add_chains(group / "chain");
  add_forms(group / "form");
  add_contexts(group / "context");
  add_near_misses(group / "no_dot2");
}

}  // namespace halfwave::check
