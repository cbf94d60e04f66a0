// SPDX-License-Identifier: MIT
// Byte and word extracts and inserts, byte vectors, and half-register moves.
#include <algorithm>

#include "tools/check/suite/case.h"

namespace halfwave::check {
namespace {

using enum Scalar;

constexpr char kFieldExtracts[] = "v_bfe_*|v_lshrrev_*|v_ashrrev_*|v_and_b32|v_perm_b32|v_cvt_?32_?16|v_mov_b16";
constexpr char kAnyVector[] = "v_*";

struct Field {
  std::string_view name;
  unsigned offset;
  unsigned bits;
  std::string_view select;
};
constexpr Field kFields[] = {{"byte0", 0, 8, "BYTE_0"},  {"byte1", 8, 8, "BYTE_1"},  {"byte2", 16, 8, "BYTE_2"},
                             {"byte3", 24, 8, "BYTE_3"}, {"word0", 0, 16, "WORD_0"}, {"word1", 16, 16, "WORD_1"}};

// The field is read by the instruction that uses it, where the chip has SDWA.
void expect_folded(CaseBuilder& c, std::string_view mnemonic, const Field& field) {
  const std::string stem(mnemonic);
  c.expect(c.chip.has_sdwa() ? stem + "_sdwa *src?_sel:" + std::string(field.select) + "*" : stem + "*");
}

void add_extracts(const Group& group, Scalar t, const Field& field) {
  const auto add = [&](std::string_view name, Op op, std::string_view mnemonic, bool by_shift) {
    group.add(name, [=](CaseBuilder& c) {
      const Values v = c.inputs(t, 2);
      const Value shifted = t == U32 ? (v[1] >> field.offset) & static_cast<double>(low_bits(field.bits))
                                     : (v[1] << (32 - field.offset - field.bits)) >> (32 - field.bits);
      c.output(c.apply(op, {v[0], by_shift ? shifted : extract_bits(v[1], field.offset, field.bits)}));
      expect_folded(c, typed(mnemonic, t), field);
    });
  };
  add("add", Op::Add, "v_add_u32", true);
  add("max", Op::Max, "v_max_#", false);
  add("xor", Op::Xor, "v_xor_b32", false);
  group.add("to_f32", [=](CaseBuilder& c) {
    c.output(convert(extract_bits(c.input(t), field.offset, field.bits), F32));
    t == U32&& field.bits == 8 ? c.expect("v_cvt_f32_ubyte*|v_cvt_f32_u32_sdwa")
                               : expect_folded(c, "v_cvt_f32_?32", field);
  });
  // Selection comes before the modifiers, so an extract of a negated float cannot fold past the negation.
  group.add("of_negated_float", [=](CaseBuilder& c) {
    const Value a = c.input(t);
    c.output(a + extract_bits(bitcast(-c.input(F32), t), field.offset, field.bits));
    expect_folded(c, "v_add_u32", field);
  });
}

void add_inserts(const Group& group, const Field& field) {
  group.add("into_zero", [=](CaseBuilder& c) {
    const Values v = c.inputs(U32, 2);
    c.output(((v[0] ^ v[1]) & static_cast<double>(low_bits(field.bits))) << field.offset);
    const bool folds = c.chip.has_sdwa() && field.offset > 0;
    c.expect(folds ? "v_xor_b32_sdwa *dst_sel:" + std::string(field.select) + "*" : "v_xor_b32*");
  });
  group.add("into_word", [=](CaseBuilder& c) {
    const Values v = c.inputs(U32, 3);
    c.output(insert_bits(v[0], v[1] + v[2], field.offset, field.bits));
    c.expect("v_bfi_b32|v_perm_b32|v_*_sdwa|v_and_or_b32|v_lshl_or_b32|v_*_b16|v_add_u16");
  });
}

void add_half_modifiers(const Group& group) {
  for (unsigned form = 0; form < 8; form++) {
    std::string name = (form & 1) != 0 ? "neg_" : "";
    name.append((form & 2) != 0 ? "abs_" : "").append((form & 4) != 0 ? "high" : "low");
    group.add(name, [=](CaseBuilder& c) {
      const Values v = c.inputs({F16, 2}, 2);
      Value factor = v[1][form >> 2];
      if ((form & 2) != 0) factor = abs(factor);
      c.output(v[0][1] * ((form & 1) != 0 ? -factor : factor));
      c.expect("v_mul_f16*|v_pk_mul_f16", 1, 1);
      c.forbid("v_xor*|v_and*|v_lshrrev*");
    });
  }
}

void add_byte_vectors(const Group& group, Scalar t) {
  for (Op op : {Op::Add, Op::Sub, Op::Mul, Op::Min, Op::Max, Op::And, Op::ShiftLeft, Op::ShiftRight}) {
    const auto compute = [=](CaseBuilder& c, Value a, Value b) {
      return op == Op::ShiftLeft || op == Op::ShiftRight ? c.apply(op, {a, 3}) : c.apply(op, {a, b});
    };
    const Group own = group / name_of(op);
    for (unsigned width = 2; width <= kMaxWidth; width++) {
      own.add("vec" + std::to_string(width), [=](CaseBuilder& c) {
        const Values v = c.inputs({t, width}, 2);
        c.output(compute(c, v[0], v[1]));
        // Addressing takes up to four more.
        const bool has_target = width == 4 && t == U8 && (op == Op::Add || op == Op::Max) && c.chip.has_packed_math();
        c.expect(kAnyVector, 1, has_target ? 5 + 4 : UINT_MAX);
      });
    }
    own.add_per_wave("swizzled", [=](CaseBuilder& c) {
      const Values v = c.inputs({t, 4}, 2);
      c.output(compute(c, swizzle(v[0], {2, 0, 3, 1}), swizzle(v[1], {3, 3, 0, 1})));
      c.expect("v_*_sdwa|v_perm_b32|v_pk_*|v_bfe*|v_lshrrev*");
    });
    own.add("uniform_operand", [=](CaseBuilder& c) {
      const Value a = c.input({t, 4});
      c.output(compute(c, a, c.uniform_inputs({t, 4}, 1)[0]));
      c.expect(kAnyVector);
    });
    own.add("loop", [=](CaseBuilder& c) {
      c.output(c.loop(c.divergent_count(4), 4, {c.input({t, 4})}, [&](Value pass, const Values& carried) {
        return Values{compute(c, carried[0], c.input({t, 4}, c.invocation() + pass))};
      })[0]);
      c.expect(kAnyVector);
    });
  }
  for (Scalar wider : {I16, U32}) {
    (group / "convert").add(std::string("to_").append(name_of(wider)), [=](CaseBuilder& c) {
      c.output(convert(c.input({t, 4}), wider));
      c.expect(std::string("v_*_sdwa|") + kFieldExtracts);
    });
    (group / "convert").add(std::string("from_").append(name_of(wider)), [=](CaseBuilder& c) {
      c.output(convert(c.input({wider, 4}), t));
      c.expect("v_*_sdwa|v_perm_b32");
    });
  }
}

// v_mul_lo_u32 runs at a quarter of the rate, so small or constant factors avoid it.
void add_products(const Group& group) {
  for (unsigned bits : {8, 16, 24, 25}) {
    group.add(numbered("signed_bits", bits), [=](CaseBuilder& c) {
      const Values v = c.inputs(I32, 2);
      c.output(extract_bits(v[0], 0, bits) * extract_bits(v[1], 7, 12));
      c.output(extract_bits(v[0], 3, 12) * extract_bits(v[1], 7, bits));
      c.expect(bits <= 24 ? "v_mul_i32_i24*" : "v_mul_lo_u32");
    });
  }
  for (unsigned factor : {18, 34, 144, 210}) {
    group.add("times_" + std::to_string(factor), [=](CaseBuilder& c) {
      c.output(c.input(U32) * factor);
      c.expect(factor == 210 ? "v_mul_lo_u32|v_lshl*" : "v_lshl*");
    });
  }
  group.add("uniform_factors", [](CaseBuilder& c) {
    const Values uniform = c.uniform_inputs(U32, 2);
    c.output(c.input(U32) * uniform[0] * uniform[1]);
    c.expect("v_mul_lo_u32", 1, 1);
  });
}

// Every order of four halves takes at most one instruction per register.
void add_half_moves(const Group& group) {
  std::vector<uint64_t> order = {0, 1, 2, 3};
  while (std::ranges::next_permutation(order).found) {
    std::string name;
    for (uint64_t component : order) name += "xyzw"[component];
    group.add(name, [=](CaseBuilder& c) {
      c.output(swizzle(c.input({U16, 4}), order));
      c.expect("v_perm_b32|v_alignb*|v_pack*|v_swap*|v_mov*|v_*_sdwa|v_pk_*", 1,
               c.chip.has_packed_math() ? 3 : UINT_MAX);
      if (c.chip.has_packed_math()) c.forbid("v_xor_b32_sdwa");
    });
  }
  // A move must not flush, though v_pack_b32_f16 would.
  group.add_per_controls("f16", [](CaseBuilder& c, const Controls&) {
    const Values v = c.inputs({F16, 2}, 2);
    c.output(vec({v[0][1], v[1][0], v[1][1], v[0][0]}));
    c.output(v[0] + v[1]);
    c.expect("v_perm_b32|v_alignb*|v_pack*|v_swap*|v_mov*|v_*_sdwa");
  });
}

}  // namespace

void add_byte_cases(const Group& group) {
  for (const Field& field : kFields) {
    for (Scalar t : {U32, I32}) add_extracts(group / "extract" / t / field.name, t, field);
    add_inserts(group / "insert" / field.name, field);
  }
  add_half_modifiers(group / "half_modifiers");
  for (Scalar t : {U8, I8}) add_byte_vectors(group / "vector" / t, t);
  add_half_moves(group / "half_move");
  add_products(group / "product");
}

}  // namespace halfwave::check
