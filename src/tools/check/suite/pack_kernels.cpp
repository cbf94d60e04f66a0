// SPDX-License-Identifier: MIT
// Packing decisions that span several operations: unlike pairs, reductions, selects and small kernels.
#include "tools/check/suite/case.h"

namespace halfwave::check {
namespace {

using enum Scalar;

constexpr char kPacked[] = "v_pk_*";
constexpr char kHalfArithmetic[] = "v_*_f16*";
constexpr char kShuffles[] = "v_perm*|v_alignb*|v_pack*";

// At most `most` f16 instructions, some of them packed, where packing pays.
void expect_packed(CaseBuilder& c, unsigned most) {
  if (!c.packing_pays()) return c.expect(kHalfArithmetic);
  c.expect(kPacked);
  c.expect(kHalfArithmetic, 1, most);
}

void add_unlike_pairs(const Group& group) {
  using Pair = std::function<Value(Value, Value, Value)>;
  const auto add = [&](std::string_view name, unsigned most, const Pair& write) {
    const auto body = [=](CaseBuilder& c, bool is_plain) {
      const Values v = c.inputs({F16, 2}, 3);
      c.output(write(v[0], v[1], v[2]));
      is_plain ? expect_packed(c, most) : c.expect(kHalfArithmetic);
    };
    group.add_per_wave(name, [=](CaseBuilder& c) { body(c, true); });
    group.add_per_controls(name,
                           [=](CaseBuilder& c, const Controls& controls) { body(c, controls.name == "default"); });
  };
  add("add_sub", 1, [](Value a, Value b, Value) { return vec({a[0] + b[0], a[1] - b[1]}); });
  add("complex_multiply", 2,
      [](Value a, Value b, Value) { return vec({a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]}); });

  // The missing addend must be -0, and the missing factor 1. Either costs a shuffle, so scalar code may tie.
  const auto add_padded = [&](std::string_view name, const Pair& write) {
    group.add_per_controls(name, [=](CaseBuilder& c, const Controls&) {
      const Values v = c.inputs({F16, 2}, 3);
      for (unsigned n = 0; n < 4; n++) c.output(write(c.input({F16, 2}), v[1], v[2]));
      c.expect(kHalfArithmetic);
    });
  };
  add_padded("mul_fma", [](Value a, Value b, Value k) { return vec({a[0] * b[0], fma(a[1], b[1], k[1])}); });
  add_padded("add_fma", [](Value a, Value b, Value k) { return vec({a[0] + k[0], fma(a[1], b[1], k[1])}); });
  add_padded("add_mul", [](Value a, Value b, Value k) { return vec({a[0] + k[0], a[1] * b[1]}); });

  group.add("min_max", [](CaseBuilder& c) {
    const Values v = c.inputs({F16, 2}, 2);
    c.output(vec({min(v[0][0], v[1][0]), max(v[0][1], v[1][1])}));
    c.expect(kHalfArithmetic, 2, 3);
  });
  group.add("precise_with_plain", [](CaseBuilder& c) {
    c.program.f16_controls.rounding = Rounding::NearestEven;
    const Values v = c.inputs({F16, 2}, 3);
    const Value plain = v[0][0] * v[1][0] + v[2][0];
    c.precise = true;
    c.output(vec({plain, v[0][1] * v[1][1] + v[2][1]}));
    c.expect("v_pk_mul_f16|v_mul_f16*");
  });
  // Each packed operation has one precise half, so the two must not fuse.
  group.add_per_wave("precise_in_turn", [](CaseBuilder& c) {
    c.program.f16_controls.rounding = Rounding::NearestEven;
    const Value across_registers = c.input({F16, 4});
    for (Value k : c.inputs({F16, 2}, 4)) {
      Values sums;
      for (unsigned n = 0; n < 2; n++) {
        c.precise = n == 0;
        const Value product = across_registers[3 * n] * k[n];
        c.precise = n == 1;
        sums.push_back(product + k[1 - n]);
      }
      c.output(vec(sums));
    }
    c.expect(c.packing_pays() ? "v_pk_mul_f16" : "v_pk_mul_f16|v_mul_f16*");
    c.forbid("v_*fma*");
  });
  group.add("one_half_saturated", [](CaseBuilder& c) {
    const Values v = c.inputs({F16, 2}, 2);
    c.output(vec({clamp(v[0][0] * v[1][0], 0, 1), v[0][1] * v[1][1]}));
    c.expect("v_pk_mul_f16|v_mul_f16*");
  });
  group.add("dependent_halves", [](CaseBuilder& c) {
    const Values v = c.inputs({F16, 2}, 2);
    const Value first = max(v[0][0], v[1][0]);
    c.output(vec({first, max(v[0][1], floor(first))}));
    c.expect("v_max_f16*", 2, 2);
  });
}

Value reduce(CaseBuilder& c, Op op, Scalar t, unsigned count) {
  Values terms;
  while (terms.size() < count) {
    for (Value term : components(c.input({t, std::min<unsigned>(kMaxWidth, count - terms.size())})))
      terms.push_back(term);
  }
  Value result = terms[0];
  for (size_t n = 1; n < terms.size(); n++) result = c.apply(op, {result, terms[n]});
  return result;
}

void add_reductions(const Group& group) {
  for (unsigned count : {6, 7, 8, 16}) {
    (group / F16 / "reduce").add_per_wave(numbered("sum_of", count), [=](CaseBuilder& c) {
      c.output(reduce(c, Op::Add, F16, count));
      c.fast ? expect_packed(c, (count + 1) / 2) : c.expect(kHalfArithmetic);
    });
    for (Scalar t : {F16, I16, U16}) {
      for (Op op : {Op::Min, Op::Max}) {
        // min3 takes two more operands at a time too.
        (group / t / "reduce").add(numbered(std::string(name_of(op)) + "_of", count), [=](CaseBuilder& c) {
          c.output(reduce(c, op, t, count));
          c.expect("v_min*|v_max*|v_pk_min*|v_pk_max*", 1, c.packing_pays() ? (count + 1) / 2 : count - 1);
        });
      }
    }
    (group / I16 / "reduce").add(numbered("sum_of", count), [=](CaseBuilder& c) {
      c.output(reduce(c, Op::Add, I16, count));
      c.expect("v_pk_add_?16|v_add*|v_sad_u16|v_dot2_u32_u16", 1,
               c.packing_pays() && count % 2 == 0 ? count / 2 : count);
    });
  }
  // The loop may keep the sum as a pair, or in f32, and finish it afterwards.
  (group / F16 / "reduce").add_per_wave("carried_dot", [](CaseBuilder& c) {
    // A first value that comes straight from memory would stay as it is, so that the loop need not wait for it.
    const Value first = c.input(F16) * 0.5;
    c.output(c.while_loop(c.divergent_count(4), 4, {first}, [&](Value pass, const Values& sum) {
      const Value a = c.input({F16, 4}, c.invocation() + pass);
      return Values{sum[0] + dot(a, c.input({F16, 4}, c.invocation() + pass))};
    })[0]);
    c.fast&& c.packing_pays() ? c.expect("v_pk_fma*|v_dot2*|v_dual_dot2*", 1, 2) : c.expect(kHalfArithmetic);
  });
  (group / F16 / "reduce").add_per_controls("sum", [](CaseBuilder& c, const Controls& controls) {
    c.output(reduce(c, Op::Add, F16, 8));
    c.fast&& controls.may_reassociate() ? c.expect(kHalfArithmetic) : c.expect("v_add_f16*", 7, 7);
  });
  // Its terms have no written order.
  (group / F16 / "reduce").add_per_wave("lone_dot", [](CaseBuilder& c) {
    const Values v = c.inputs({F16, 4}, 2);
    c.output(dot(v[0], v[1]));
    c.packing_pays() ? c.expect("v_pk_fma*|v_dot2*|v_dual_dot2*", 1, 2) : c.expect(kHalfArithmetic);
  });
  (group / F16 / "reduce").add_per_controls("dot", [](CaseBuilder& c, const Controls&) {
    const Values v = c.inputs({F16, 4}, 4);
    const Values left = components(v[0] * v[1]);
    c.output(left[0] + left[1] - left[2] + left[3] + dot(v[2], v[3]));
    c.expect(kHalfArithmetic);
  });
}

void add_selects(const Group& group) {
  group.add_per_controls("by_sign", [](CaseBuilder& c, const Controls& controls) {
    const Values v = c.inputs({F16, 2}, 2);
    c.output(select(less(v[0], 0), v[0] * v[1], v[0]));
    // The sign bit alone misjudges -0 and negative NaNs.
    if (controls.keeps_nan() || controls.keeps_signed_zero()) return c.expect("v_cmp*");
    controls.name == "default" && c.packing_pays() ? c.forbid("v_cmp*") : c.expect(kHalfArithmetic);
    c.expect("v_pk_mul_f16|v_mul_f16*");
  });
  // Zero must not meet the factor, which may be infinite.
  for (Op comparison : {Op::Less, Op::LessEqual}) {
    (group / "by_sign_guards_zero").add(name_of(comparison), [=](CaseBuilder& c) {
      const Values v = c.inputs({F16, 2}, 2);
      const Value product = v[0] * v[1];
      const Value test = comparison == Op::Less ? less(0, v[0]) : less_equal(v[0], 0);
      c.output(comparison == Op::Less ? select(test, product, v[0]) : select(test, v[0], product));
      c.expect("v_pk_mul_f16|v_mul_f16*");
    });
  }
  group.add_per_controls("by_sign_of_other", [](CaseBuilder& c, const Controls&) {
    const Values v = c.inputs({F16, 2}, 3);
    c.output(select(less(v[0], 0), v[1], v[2]));
    c.expect("v_cndmask*|v_bfi_b32");
  });
  for (Scalar t : {F16, I16}) {
    (group / "one_condition").add(name_of(t), [=](CaseBuilder& c) {
      const Values v = c.inputs({t, 2}, 3);
      c.output(select(less(v[0][0], v[0][1]), v[1] + v[2], v[2]));
      c.expect("v_cndmask*", 1, c.packing_pays() ? 1 : 2);
    });
    (group / "two_conditions").add(name_of(t), [=](CaseBuilder& c) {
      const Values v = c.inputs({t, 2}, 4);
      c.output(select(less(v[0], v[1]), v[2], v[3]) * v[0]);
      c.expect("v_cndmask*|v_bfi_b32");
    });
  }
}

void add_kernels(const Group& group) {
  group.add_per_wave("matrix_times_vector", [](CaseBuilder& c) {
    const Values columns = c.inputs({F16, 4}, 4);
    const Value v = c.input({F16, 4});
    c.output(columns[0] * v[0] + columns[1] * v[1] + columns[2] * v[2] + columns[3] * v[3]);
    expect_packed(c, 8);
  });
  group.add_per_wave("vector_times_matrix", [](CaseBuilder& c) {
    const Values columns = c.inputs({F16, 4}, 4);
    const Value v = c.input({F16, 4});
    c.output(vec({dot(v, columns[0]), dot(v, columns[1]), dot(v, columns[2]), dot(v, columns[3])}));
    expect_packed(c, 12);
  });
  group.add_per_wave("cross_product", [](CaseBuilder& c) {
    const Values v = c.inputs({F16, 4}, 2);
    const Value cross =
        swizzle(v[0], {1, 2, 0}) * swizzle(v[1], {2, 0, 1}) - swizzle(v[1], {1, 2, 0}) * swizzle(v[0], {2, 0, 1});
    c.output(vec({cross, v[0][3]}));
    c.expect(kHalfArithmetic, 4, 7);
  });
  // The inner loop of a tiled matrix multiplication, with scalar accumulators.
  group.add_per_wave("tile_product", [](CaseBuilder& c) {
    const Values zeros(8, c.constant(F16, 0));
    const Values sums = c.while_loop(c.constant(U32, 3), 3, zeros, [&](Value pass, Values next) {
      const Value a = exchange(c.input({F16, 4}, c.invocation() + pass), 1);
      for (unsigned column = 0; column < 4; column++) {
        const Value b = c.input({F16, 2}, c.invocation() + pass);
        for (unsigned row = 0; row < 2; row++) {
          Value& sum = next[2 * column + row];
          sum = fma(a[2 * row], b[0], fma(a[2 * row + 1], b[1], sum));
        }
      }
      return next;
    });
    for (Value sum : sums) c.output(sum);
    c.packing_pays() ? c.expect("v_pk_fma*", 8, 8) : c.expect(kHalfArithmetic);
  });
  group.add_per_wave("better_unpacked", [](CaseBuilder& c) {
    const Values v = c.inputs({F16, 4}, 2);
    const auto pair = [&](unsigned n) { return vec({v[0][n], v[1][n]}); };
    c.output(vec({pair(0) * pair(1) + pair(2), pair(0) * pair(3) + pair(1)}));
    c.expect(kHalfArithmetic, 2, 4);
    c.expect(kShuffles, 0, 2);
  });
  // Packed instructions have no abs modifier.
  group.add_per_wave("max_of_abs", [](CaseBuilder& c) {
    const Values v = c.inputs({F16, 2}, 2);
    c.output(max(abs(v[0]), abs(v[1])));
    c.expect(kHalfArithmetic, 1, 2);
  });
  group.add_per_wave("polynomial", [](CaseBuilder& c) {
    const Values v = c.inputs({F16, 3}, 2);
    c.output(fma(fma(fma(v[0], 0.25, -0.5), v[0], v[1]), v[0], 1));
    expect_packed(c, 6);
  });
  group.add("all_uniform", [](CaseBuilder& c) {
    const Values v = c.uniform_inputs({F16, 2}, 3);
    c.output(vec({v[0][0] * v[1][1] + v[2][0], v[0][1] * v[1][0] - v[2][1]}));
    c.expect("?_*_f16*");
  });
}

}  // namespace

void add_pack_kernel_cases(const Group& group) {
  add_unlike_pairs(group / F16 / "unlike");
  add_reductions(group);
  add_selects(group / F16 / "select");
  add_kernels(group / F16 / "kernel");
}

}  // namespace halfwave::check
