// SPDX-License-Identifier: MIT
// Single packed operations: where their operands come from, and the swizzles and signs that fold into them.
#include "tools/check/suite/case.h"

namespace halfwave::check {
namespace {

using enum Scalar;

struct Operation {
  Op op;
  std::string_view packed;  // '#' stands for the type
  std::string_view scalar;
};

constexpr Operation kFloatOperations[] = {
    {Op::Add, "v_pk_add_f16", "v_add_f16*"}, {Op::Sub, "v_pk_add_f16", "v_sub*_f16*|v_add_f16*"},
    {Op::Mul, "v_pk_mul_f16", "v_mul_f16*"}, {Op::Fma, "v_pk_fma*_f16", "v_fma*_f16*"},
    {Op::Min, "v_pk_min_f16", "v_min_f16*"}, {Op::Max, "v_pk_max_f16", "v_max_f16*"},
};
constexpr Operation kIntegerOperations[] = {
    {Op::Add, "v_pk_add_?16", "v_add_*"},
    {Op::Sub, "v_pk_sub_?16", "v_sub*"},
    {Op::Mul, "v_pk_mul_lo_u16", "v_mul_*"},
    {Op::Min, "v_pk_min_#", "v_min_*"},
    {Op::Max, "v_pk_max_#", "v_max_*"},
    {Op::ShiftLeft, "v_pk_lshlrev_b16", "v_lshlrev_b16*"},
    {Op::ShiftRight, "v_pk_?shrrev_?16", "v_?shrrev_*"},
};

Value compute(Op op, Value a, Value b, Value c) {
  if (op == Op::Fma) return fma(a, b, c);
  const bool is_shift = op == Op::ShiftLeft || op == Op::ShiftRight;
  return a.builder->apply(op, {a, is_shift ? b & 15 : b});
}

void expect_either(CaseBuilder& c, const Operation& operation, Scalar t) {
  c.expect(typed(operation.packed, t).append("|").append(operation.scalar));
}

void expect_packed(CaseBuilder& c, const Operation& operation, Scalar t, unsigned count = 1) {
  c.packing_pays() ? c.expect(typed(operation.packed, t), count, UINT_MAX) : expect_either(c, operation, t);
}

void add_operation(const Group& group, const Operation& operation, Scalar t) {
  const Op op = operation.op;
  for (unsigned width = 2; width <= kMaxWidth; width++) {
    group.add("vec" + std::to_string(width), [=](CaseBuilder& c) {
      const Values v = c.inputs({t, width}, 3);
      c.output(compute(op, v[0], v[1], v[2]));
      expect_packed(c, operation, t, width / 2);
    });
  }
  group.add_per_wave("crossed_scalars", [=](CaseBuilder& c) {
    const Values v = c.inputs({t, 2}, 3);
    c.output(vec({compute(op, v[0][1], v[1][0], v[2][1]), compute(op, v[0][0], v[1][1], v[2][1])}));
    expect_packed(c, operation, t);
  });
  // One shuffle serves four packed operations.
  group.add_per_wave("across_registers", [=](CaseBuilder& c) {
    const Values v = c.inputs({t, 4}, 2);
    for (unsigned n = 0; n < 4; n++) {
      c.output(vec({compute(op, v[0][0], v[1][n], v[1][3 - n]), compute(op, v[0][3], v[1][n], v[1][3 - n])}));
    }
    expect_packed(c, operation, t, 4);
  });
  group.add("uniform_operand", [=](CaseBuilder& c) {
    const Values v = c.inputs({t, 2}, 2);
    c.output(compute(op, c.uniform_inputs({t, 2}, 1)[0], v[0], v[1]));
    expect_packed(c, operation, t);
  });
  group.add("constant_operand", [=](CaseBuilder& c) {
    const Values v = c.inputs({t, 2}, 2);
    c.output(compute(op, c.constants(t, {3, 100}), v[0], v[1]));
    expect_either(c, operation, t);
  });
  group.add_per_wave("loop_phis", [=](CaseBuilder& c) {
    const Value first = c.input({t, 2});
    const Values last = c.loop(c.divergent_count(4), 4, components(first), [&](Value pass, const Values& carried) {
      const Value next = c.input({t, 2}, c.invocation() + pass);
      return Values{compute(op, carried[0], next[0], next[1]), compute(op, carried[1], next[1], next[0])};
    });
    c.output(vec(last));
    expect_packed(c, operation, t);
  });
  group.add("branch_phis", [=](CaseBuilder& c) {
    const Values v = c.inputs({t, 2}, 3);
    c.output(vec(c.branch(less(c.input(U32) & 1, 1), components(v[2]), [&] {
      return Values{compute(op, v[0][0], v[1][1], v[2][0]), compute(op, v[0][1], v[1][0], v[2][1])};
    })));
    expect_packed(c, operation, t);
  });
  group.add("shared_memory", [=](CaseBuilder& c) {
    const Values v = c.inputs({t, 2}, 2);
    const Value theirs = exchange(v[0], 33);
    c.output(vec({compute(op, theirs[1], v[1][0], v[0][0]), compute(op, theirs[0], v[1][1], v[0][1])}));
    expect_packed(c, operation, t);
  });
  group.add("separate_loads", [=](CaseBuilder& c) {
    const Values v = c.inputs({t, 2}, 2);
    const Value low = c.input(t, c.invocation() + 1);
    const Value high = exchange(c.input(t), 2);
    c.output(vec({compute(op, low, v[0][0], v[1][0]), compute(op, high, v[0][1], v[1][1])}));
    expect_either(c, operation, t);
  });
}

// Each half of the last operand comes from either half of a register, with either sign, and needs no move.
void add_selections(const Group& group, const Operation& operation) {
  for (unsigned form = 0; form < 16; form++) {
    const auto half_name = [](unsigned bits) { return std::string((bits & 2) != 0 ? "neg" : "") + "xy"[bits & 1]; };
    group.add(half_name(form) + "_" + half_name(form >> 2), [=](CaseBuilder& c) {
      const Values v = c.inputs({F16, 2}, 3);
      const auto half = [&](unsigned bits) { return (bits & 2) != 0 ? -v[2][bits & 1] : v[2][bits & 1]; };
      const Value selected = vec({half(form), half(form >> 2)});
      c.output(operation.op == Op::Fma ? fma(v[0], v[1], selected) : c.apply(operation.op, {v[0], selected}));
      expect_packed(c, operation, F16);
      c.forbid("v_xor*|v_perm*|v_alignb*|v_pack*");
    });
  }
}

void add_reinterpretations(const Group& group) {
  for (bool swapped : {false, true}) {
    // The sign of an f32 is the sign of its high half only.
    group.add(swapped ? "f32_negate_swapped" : "f32_negate", [=](CaseBuilder& c) {
      c.program.f32_controls = {.denormals = Denormals::Preserve, .preserve_specials = true};
      const Value a = c.input({F16, 2});
      const Value halves = bitcast(-c.input(F32), F16);
      c.output(a + (swapped ? swizzle(halves, {1, 0}) : halves));
      c.expect("v_pk_add_f16|v_add_f16*|v_sub*_f16*");
    });
  }
  for (uint32_t signs : {0x8000U, 0x80000000U, 0x80008000U, 0x80004000U}) {
    group.add(numbered("xor_mask", (signs >> 14 & 3) | (signs >> 29 & 4)), [=](CaseBuilder& c) {
      const Value a = c.input({F16, 2});
      c.output(a * bitcast(bitcast(c.input({F16, 2}), U32) ^ signs, F16));
      c.expect("v_pk_mul_f16|v_mul_f16*");
    });
  }
  // Integer instructions have no negation modifier.
  group.add("float_negate_into_integers", [](CaseBuilder& c) {
    const Value a = c.input({I16, 2});
    c.output(a + bitcast(-c.input(F16), I16));
    c.expect("v_pk_add_?16|v_add_?16*");
    c.forbid("v_pk_add_?16 *neg*");
  });
}

}  // namespace

void add_pack_cases(const Group& group) {
  for (const Operation& operation : kFloatOperations) {
    const Group own = group / F16 / name_of(operation.op);
    add_operation(own, operation, F16);
    if (operation.op == Op::Sub || operation.op == Op::Max) continue;
    add_selections(own / "op_sel", operation);
    own.add_per_controls("controls", [=](CaseBuilder& c, const Controls&) {
      const Values v = c.inputs({F16, 2}, 3);
      c.output(
          vec({compute(operation.op, v[0][1], v[1][0], v[2][0]), compute(operation.op, -v[0][0], v[1][1], v[2][0])}));
      expect_either(c, operation, F16);
    });
  }
  for (Scalar t : {I16, U16}) {
    for (const Operation& operation : kIntegerOperations)
      add_operation(group / t / name_of(operation.op), operation, t);
  }
  add_reinterpretations(group / F16 / "reinterpret");
}

}  // namespace halfwave::check
