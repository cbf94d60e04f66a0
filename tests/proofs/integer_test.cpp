// SPDX-License-Identifier: MIT

// Byte vectors, multiplications and bit fields.

#include "prover.h"

namespace halfwave::proofs {
namespace {

constexpr Conditions kStrict{.fp_math_ctrl = nir_fp_no_fast_math};

TEST(Bytes, EveryOperation) {
  for (const nir_op op : {nir_op_iadd, nir_op_isub, nir_op_imul, nir_op_imin, nir_op_imax, nir_op_umin, nir_op_umax,
                          nir_op_iand, nir_op_ior, nir_op_ixor, nir_op_ishl, nir_op_ushr}) {
    const Source source = [op](Program& p) {
      nir_def* a = nir_swizzle(p, nir_unpack_32_4x8(p, p.input(32)), std::array{1u, 0u, 3u, 2u}.data(), 4);
      nir_def* b = op == nir_op_ishl || op == nir_op_ushr ? nir_imm_int(p, 11) : nir_unpack_32_4x8(p, p.input(32));
      p.output(nir_pack_32_4x8(p, nir_build_alu2(p, op, a, b)));
    };
    EXPECT_TRUE(is_proven({Rule::ByteVector}, {.chip = "navi31"}, source)) << nir_op_infos[op].name;
  }
}

TEST(Bytes, SmallOnesTakeAConstantAsAWord) {
  const auto sum = [](std::uint32_t mask, nir_op op, unsigned constant) -> Source {
    return [=](Program& p) {
      nir_def* word = nir_iand_imm(p, p.input(32), mask);
      const auto widened = [&](unsigned half) {
        return nir_unpack_32_4x8(p, nir_u2u32(p, nir_channel(p, nir_unpack_32_2x16(p, word), half)));
      };
      nir_def *low = widened(0), *high = widened(1);
      nir_def* bytes =
          nir_vec4(p, nir_channel(p, low, 0), nir_channel(p, low, 1), nir_channel(p, high, 0), nir_channel(p, high, 1));
      p.output(nir_pack_32_4x8(p, nir_build_alu2(p, op, bytes, nir_imm_intN_t(p, constant, 8))));
    };
  };
  for (const nir_op op : {nir_op_iadd, nir_op_isub}) {
    for (const unsigned constant : {1, 32, 127, 128, 129, 255})
      EXPECT_TRUE(is_proven({Rule::SmallBytes}, {.chip = "navi31"}, sum(0x7f7f7f7f, op, constant))) << constant;
  }
  EXPECT_TRUE(needs_its_guard(Rule::SmallBytes, {.chip = "navi31"}, sum(0x7f7f7fff, nir_op_iadd, 1), [](Program& p) {
    p.output(nir_iadd_imm(p, nir_iand_imm(p, p.input(32), 0x7f7f7fff), 0x01010101));
  }));
}

TEST(Bytes, TwoShiftsAreARotation) {
  const auto moved = [](std::uint32_t largest_count, bool rotates) -> Source {
    return [=](Program& p) {
      nir_def* word = p.input(32);
      nir_def* count = nir_iand_imm(p, p.uniform_input(32), largest_count);
      p.output(rotates ? nir_iand_imm(p, nir_shfr(p, word, word, nir_iadd_imm(p, count, -4)), 0x10101010)
                       : nir_ishl_imm(p, nir_iand_imm(p, nir_ushr(p, word, count), 0x01010101), 4));
    };
  };
  EXPECT_TRUE(is_proven({Rule::RotateField}, {}, moved(7, false)));
  EXPECT_TRUE(needs_its_guard(Rule::RotateField, {}, moved(8, false), moved(8, true)));
}

constexpr float kBias = 12582912;

Source dot_of_bytes(nir_op op, unsigned length, bool starts_from_a_float) {
  return [=](Program& p) {
    nir_def* sum = starts_from_a_float ? nir_imm_float(p, kBias) : nir_imm_int(p, 0);
    nir_def* a = nir_ior_imm(p, p.input(32), 0x7e7e7e7e);
    for (unsigned i = 0; i < length; i++)
      sum = nir_build_alu3(p, op, a, nir_imm_int(p, op == nir_op_sdot_4x8_iadd ? 0x80808080 : ~0U), sum);
    p.output(starts_from_a_float ? nir_fadd_imm(p, sum, -kBias) : nir_i2f32(p, sum));
  };
}

// On bytes near their limits. The next test covers every sum.
TEST(Dots, StartFromAFloatsBits) {
  Conditions conditions = kStrict;
  conditions.chip = "navi31";
  EXPECT_TRUE(is_proven({Rule::DotFromFloat}, conditions, dot_of_bytes(nir_op_sdot_4x8_iadd, 4, false)));
  EXPECT_TRUE(needs_its_guard(Rule::DotFromFloat, conditions, dot_of_bytes(nir_op_udot_4x8_uadd, 17, false),
                              dot_of_bytes(nir_op_udot_4x8_uadd, 17, true)));
}

TEST(Dots, AFloatsBitsCountUpTo22Bits) {
  const auto converted = [](unsigned bits, bool through_bits) -> Source {
    return [=](Program& p) {
      nir_def* sum = nir_ishr_imm(p, p.input(32), 32 - bits);
      p.output(through_bits ? nir_fadd_imm(p, nir_iadd(p, sum, nir_imm_float(p, kBias)), -kBias) : nir_i2f32(p, sum));
    };
  };
  EXPECT_FALSE(differ(kStrict, converted(23, false), converted(23, true)));
  EXPECT_TRUE(differ(kStrict, converted(24, false), converted(24, true)));
}

TEST(Multiply, UniformFactors) {
  EXPECT_TRUE(is_proven({Rule::UniformFactors}, {}, [](Program& p) {
    nir_def* value = p.input(32);
    nir_def* inner = nir_imul(p, p.uniform_input(32), value);
    p.output(nir_imul(p, inner, p.uniform_input(32)));
  }));
}

TEST(Multiply, ByTheOddPart) {
  EXPECT_TRUE(is_proven({Rule::MultiplyOddPart}, {}, [](Program& p) {
    p.output(nir_imul_imm(p, nir_iand_imm(p, p.input(32), 0xffffff), 0x02040810));
  }));
}

TEST(Multiply, ByShifts) {
  for (const int factor : {18, 34, 84, 144, 176, 0x40000003}) {
    EXPECT_TRUE(
        is_proven({Rule::MultiplyByShifts}, {}, [=](Program& p) { p.output(nir_imul_imm(p, p.input(32), factor)); }));
  }
}

Source signed_product(nir_op op, unsigned bits) {
  return [=](Program& p) {
    p.output(nir_build_alu2(p, op, nir_ishr_imm(p, p.input(32), 32 - bits), nir_imm_int(p, -85)));
  };
}

TEST(Multiply, In24Bits) { EXPECT_TRUE(is_proven({Rule::Multiply24}, {}, signed_product(nir_op_imul, 24))); }

TEST(Multiply, In24BitsNeedsThem) {
  EXPECT_TRUE(needs_its_guard(Rule::Multiply24, {}, signed_product(nir_op_imul, 25),
                              signed_product(nir_op_imul24_relaxed, 25)));
}

// The same field of each byte of a word.
Source fields(unsigned offset, unsigned width, bool is_signed, const std::function<nir_def*(Program&, nir_def*)>& use) {
  return [=](Program& p) {
    nir_def* word = p.input(32);
    for (unsigned at = offset; at + width <= 32; at += 8) {
      p.output(use(p, is_signed ? nir_ibfe_imm(p, word, at, width) : nir_ubfe_imm(p, word, at, width)));
    }
  };
}

TEST(Fields, EveryLayoutToF16) {
  const auto to_f16 = [](Program& p, nir_def* x) { return nir_fadd_imm(p, nir_i2f16(p, x), -3); };
  for (unsigned width = 1; width <= 8; width++) {
    for (unsigned offset = 0; offset + width <= 8; offset++) {
      for (const bool is_signed : {false, true}) {
        const Conditions conditions{.chip = "navi31",
                                    .fp_math_ctrl = nir_fp_no_fast_math,
                                    .float_modes = offset % 2 * FLOAT_CONTROLS_ROUNDING_MODE_RTZ_FP16};
        EXPECT_TRUE(is_proven({Rule::FieldInMantissa}, conditions, fields(offset, width, is_signed, to_f16)))
            << offset << " " << width << " " << is_signed;
      }
    }
  }
}

TEST(Fields, ToF32) {
  for (const unsigned offset : {0, 3}) {
    for (const int bias : {0, -8}) {
      const auto to_f32 = [=](Program& p, nir_def* x) { return nir_i2f32(p, nir_iadd_imm(p, x, bias)); };
      EXPECT_TRUE(is_proven({Rule::FieldAsByte}, kStrict, fields(offset, 4, false, to_f32))) << offset << " " << bias;
    }
  }
  EXPECT_TRUE(is_proven({Rule::FieldAsByte}, kStrict, fields(4, 4, true, [](Program& p, nir_def* x) {
                          return nir_fadd_imm(p, nir_i2f32(p, x), 1);
                        })));
}

TEST(Fields, NeedToLieInOneByte) {
  for (const unsigned bits : {16, 32}) {
    const auto converted = [=](Program& p, nir_def* x) { return nir_u2fN(p, x, bits); };
    const auto part_in_first_byte = [=](Program& p, nir_def* x) { return nir_u2fN(p, nir_iand_imm(p, x, 3), bits); };
    EXPECT_TRUE(needs_its_guard(bits == 16 ? Rule::FieldInMantissa : Rule::FieldAsByte, kStrict,
                                fields(6, 4, false, converted), fields(6, 4, false, part_in_first_byte)));
  }
}

TEST(Fields, AsIndices) {
  const auto index = [](Program& p, nir_def* x) { return nir_ishl_imm(p, x, 2); };
  for (const unsigned offset : {0, 1, 4})
    EXPECT_TRUE(is_proven({Rule::FieldShifted}, {}, fields(offset, 4, false, index)));
}

TEST(Fields, AsIndicesNeedRoomInTheByte) {
  const auto index = [](Program& p, nir_def* x) { return nir_ishl_imm(p, x, 2); };
  EXPECT_TRUE(needs_its_guard(Rule::FieldShifted, {}, fields(0, 7, false, index), [](Program& p) {
    nir_def* masked = nir_iand_imm(p, p.input(32), 0x7f7f7f7f);
    p.output(nir_ishl_imm(p, nir_extract_u8_imm(p, masked, 0), 2));
    for (const unsigned at : {6, 14, 22}) p.output(nir_ubfe_imm(p, masked, at, 9));
  }));
}

}  // namespace
}  // namespace halfwave::proofs
