// SPDX-License-Identifier: MIT

// Narrowing, and the repairs of stock's rounding.

#include <cfloat>

#include "prover.h"
#include "util/half_float.h"

namespace halfwave::proofs {
namespace {

constexpr unsigned kTruncate16 = FLOAT_CONTROLS_ROUNDING_MODE_RTZ_FP16,
                   kTruncate32 = FLOAT_CONTROLS_ROUNDING_MODE_RTZ_FP32;

constexpr Conditions strict(unsigned float_modes = 0) {
  return {.fp_math_ctrl = nir_fp_no_fast_math, .float_modes = float_modes};
}

Source between_halves(nir_op op, unsigned bits) {
  return [=](Program& p) {
    std::array<nir_def*, 3> x{};
    for (unsigned i = 0; i < nir_op_infos[op].num_inputs; i++) x[i] = nir_f2fN(p, p.input(16), bits);
    p.output(nir_f2fN(p, nir_build_alu_src_arr(p, op, x.data()), 16));
  };
}

// An f64 holds 53 bits, so its products of 11-bit numbers are exact. Signs play no part. None is
// denormal in f32 either, so flushing those changes nothing.
TEST(Lemma, ProductsOfHalvesAreExact) {
  std::vector<float> halves(0x7c00);
  for (std::size_t bits = 0; bits < halves.size(); bits++) halves[bits] = _mesa_half_to_float(bits);
  std::size_t inexact = 0;
  for (std::size_t i = 0; i < halves.size(); i++) {
    for (std::size_t j = i; j < halves.size(); j++) {
      const float product = halves[i] * halves[j];
      inexact += product != double{halves[i]} * halves[j] || (product > 0 && product < FLT_MIN);
    }
  }
  EXPECT_EQ(inexact, 0);
}

TEST(Narrow, KeepsEveryBit) {
  for (const nir_op op : {nir_op_fmul, nir_op_fadd, nir_op_fmin}) {
    for (const unsigned modes : {0u, kTruncate16 | kTruncate32}) {
      const unsigned by_the_lemma = op == nir_op_fmul ? FLOAT_CONTROLS_DENORM_PRESERVE_FP32 : 0;
      EXPECT_TRUE(is_proven({Rule::Narrow}, strict(modes | by_the_lemma), between_halves(op, 32)))
          << nir_op_infos[op].name;
    }
  }
}

TEST(Narrow, SumNeedsOneRoundingMode) {
  EXPECT_TRUE(needs_its_guard(Rule::Narrow, strict(kTruncate16), between_halves(nir_op_fadd, 32),
                              between_halves(nir_op_fadd, 16)));
}

Source product_and_difference(unsigned bits) {
  return [=](Program& p) {
    const std::array x = {nir_f2fN(p, p.input(16), bits), nir_f2fN(p, p.input(16), bits),
                          nir_f2fN(p, p.input(16), bits)};
    p.output(bits == 16 ? nir_ffma(p, nir_fneg(p, x[0]), x[1], x[2])
                        : nir_f2f16(p, nir_fsub(p, x[2], nir_fmul(p, x[0], x[1]))));
  };
}

TEST(Narrow, MultiplyAddIsAContraction) {
  EXPECT_TRUE(is_proven({Rule::Narrow}, {.semantics = {.real = true}}, product_and_difference(32)));
  EXPECT_TRUE(needs_its_guard(Rule::Narrow, strict(), product_and_difference(32), product_and_difference(16)));
}

TEST(Narrow, NeedsAnExactConstant) {
  const auto scaled = [](unsigned bits) {
    return [=](Program& p) { p.output(nir_f2fN(p, nir_fmul_imm(p, nir_f2fN(p, p.input(16), bits), 1.1), 16)); };
  };
  EXPECT_TRUE(needs_its_guard(Rule::Narrow, strict(), scaled(32), scaled(16)));
}

Source biased_integer(unsigned integer_bits, unsigned bits) {
  return [=](Program& p) {
    nir_def* integer = nir_ishr_imm(p, p.input(32), 32 - integer_bits);
    p.output(nir_f2fN(p, nir_fadd_imm(p, nir_i2fN(p, integer, bits), 1001), 16));
  };
}

TEST(Narrow, SmallIntegers) {
  EXPECT_TRUE(is_proven({Rule::NarrowInteger}, strict(), biased_integer(11, 32)));
  EXPECT_TRUE(needs_its_guard(Rule::NarrowInteger, strict(), biased_integer(13, 32), biased_integer(13, 16)));
}

void double_to_half(Program& p) { p.output(nir_f2f16(p, p.input(64))); }

TEST(RoundToOdd, RoundsOnce) {
  for (const unsigned modes :
       {unsigned{FLOAT_CONTROLS_ROUNDING_MODE_RTE_FP16}, kTruncate16, kTruncate16 | kTruncate32}) {
    EXPECT_TRUE(is_proven({Rule::RoundToOdd}, strict(modes), double_to_half)) << modes;
  }
}

TEST(RoundToOdd, IsNeeded) {
  EXPECT_TRUE(needs_its_guard(Rule::RoundToOdd, strict(), double_to_half,
                              [](Program& p) { p.output(nir_f2f16(p, nir_f2f32(p, p.input(64)))); }));
}

// What the refused fold would compute: the exact product, rounded once.
TEST(RoundApart, IsNeeded) {
  const auto product = [](unsigned bits) {
    return [=](Program& p) {
      nir_def* x = nir_f2fN(p, p.input(16), bits);
      p.output(nir_f2f16(p, nir_fmul(p, x, nir_f2fN(p, nir_imm_float(p, 1.1F), bits))));
    };
  };
  EXPECT_TRUE(needs_its_guard(Rule::Narrow, strict(), product(32), product(64)));
}

}  // namespace
}  // namespace halfwave::proofs
