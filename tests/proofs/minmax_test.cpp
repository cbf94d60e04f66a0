// SPDX-License-Identifier: MIT

#include <random>

#include "prover.h"

namespace halfwave::proofs {
namespace {

constexpr Conditions kKeepsNan{.fp_math_ctrl = nir_fp_preserve_nan};
constexpr Conditions kKeepsZeros{.fp_math_ctrl = nir_fp_preserve_signed_zero};

struct Type {
  nir_op min, max, bound;
  unsigned bits;
};

constexpr Type kF16{nir_op_fmin, nir_op_fmax, nir_op_fclamp_bound_amd, 16};
constexpr Type kF32{nir_op_fmin, nir_op_fmax, nir_op_fclamp_bound_amd, 32};
constexpr std::array kTypes = {kF16,
                               kF32,
                               Type{nir_op_imin, nir_op_imax, nir_op_iclamp_bound_amd, 16},
                               Type{nir_op_imin, nir_op_imax, nir_op_iclamp_bound_amd, 32},
                               Type{nir_op_umin, nir_op_umax, nir_op_uclamp_bound_amd, 16},
                               Type{nir_op_umin, nir_op_umax, nir_op_uclamp_bound_amd, 32}};

std::array<nir_def*, 3> three_inputs(Program& p, unsigned bits) {
  return {p.input(bits), p.input(bits), p.input(bits)};
}

// Four bits of `spelling` swap the operands of one operation each, and the fifth gives the dual form.
Source median(Type type, unsigned spelling = 0) {
  if (spelling & 16) std::swap(type.min, type.max);
  return [=](Program& p) {
    const auto op = [&](nir_op which, unsigned bit, nir_def* x, nir_def* y) {
      return spelling >> bit & 1 ? nir_build_alu2(p, which, y, x) : nir_build_alu2(p, which, x, y);
    };
    const auto [a, b, c] = three_inputs(p, type.bits);
    p.output(op(type.max, 0, op(type.min, 1, a, b), op(type.min, 2, op(type.max, 3, a, b), c)));
  };
}

Source clamp(Type type, bool promised) {
  return [=](Program& p) {
    const auto [x, low, high] = three_inputs(p, type.bits);
    nir_def* bound = promised ? nir_build_alu2(p, type.bound, high, low) : high;
    p.output(nir_build_alu2(p, type.min, nir_build_alu2(p, type.max, x, low), bound));
  };
}

Source three_input(nir_op op, unsigned bits) {
  return [=](Program& p) {
    const auto [a, b, c] = three_inputs(p, bits);
    p.output(nir_build_alu3(p, op, a, b, c));
  };
}

Source binary(unsigned bits, bool by_selection) {
  return [=](Program& p) {
    nir_def* a = p.input(bits);
    nir_def* b = p.input(bits);
    p.output(by_selection ? nir_bcsel(p, nir_flt(p, a, b), a, b) : nir_fmin(p, a, b));
  };
}

void minimum_of_three(Program& p) {
  const auto [a, b, c] = three_inputs(p, 32);
  p.output(nir_fmin(p, a, nir_fmin(p, b, c)));
}

TEST(Median, EverySpelling) {
  for (unsigned spelling = 0; spelling < 32; spelling++) {
    EXPECT_TRUE(is_proven({Rule::Median}, kKeepsZeros, median(kF16, spelling))) << spelling;
  }
}

TEST(Median, EveryType) {
  for (const Type& type : kTypes) EXPECT_TRUE(is_proven({Rule::Median}, {}, median(type))) << type.bits;
}

TEST(Median, NeedsNanToBeIgnored) {
  EXPECT_TRUE(needs_its_guard(Rule::Median, kKeepsNan, median(kF16), three_input(nir_op_fmed3_amd, 16)));
}

TEST(Clamp, EveryType) {
  for (const Type& type : kTypes) EXPECT_TRUE(is_proven({Rule::Clamp}, {}, clamp(type, true))) << type.bits;
}

TEST(Clamp, NeedsOrderedBounds) {
  EXPECT_TRUE(needs_its_guard(Rule::Clamp, {}, clamp(kF16, false), three_input(nir_op_fmed3_amd, 16)));
}

TEST(Clamp, NeedsBoundsThatAreNumbersAndNotTwoZeros) {
  for (const Conditions& conditions : {kKeepsNan, kKeepsZeros}) {
    EXPECT_TRUE(needs_its_guard(Rule::Clamp, conditions, clamp(kF16, true), three_input(nir_op_fmed3_amd, 16)));
  }
}

TEST(Clamp, BetweenConstantsTakesNanToTheLowerOne) {
  const auto constants = [](Program& p) {
    return std::array{p.input(16), nir_imm_float16(p, 2), nir_imm_float16(p, 3)};
  };
  EXPECT_TRUE(is_proven({Rule::Clamp}, kKeepsNan, [&](Program& p) {
    const auto [x, low, high] = constants(p);
    p.output(nir_fmin(p, nir_fmax(p, x, low), high));
  }));
  EXPECT_TRUE(needs_its_guard(
      Rule::Clamp, kKeepsNan,
      [&](Program& p) {
        const auto [x, low, high] = constants(p);
        p.output(nir_fmax(p, nir_fmin(p, x, high), low));
      },
      [&](Program& p) {
        const auto [x, low, high] = constants(p);
        p.output(nir_fmed3_amd(p, x, low, high));
      }));
}

TEST(Min3, HoldsUnderEveryControl) {
  EXPECT_TRUE(is_proven({Rule::Min3Max3}, {.fp_math_ctrl = nir_fp_no_fast_math}, minimum_of_three));
}

TEST(Min3, NeedsAChipThatFlushes) {
  const Conditions conditions{.chip = "polaris10",
                              .float_modes = FLOAT_CONTROLS_DENORM_FLUSH_TO_ZERO_FP32,
                              .semantics = {.three_inputs_keep_denormals = true}};
  EXPECT_TRUE(needs_its_guard(Rule::Min3Max3, conditions, minimum_of_three, three_input(nir_op_fmin3_amd, 32)));
}

TEST(Selection, IsAMinimum) { EXPECT_TRUE(is_proven({Rule::SelectAsMinMax}, {}, binary(16, true))); }

TEST(Selection, NeedsNanAndZeroSignsToBeIgnored) {
  for (const Conditions& conditions : {kKeepsNan, kKeepsZeros}) {
    EXPECT_TRUE(needs_its_guard(Rule::SelectAsMinMax, conditions, binary(16, true), binary(16, false)));
  }
}

TEST(Selection, NeedsDenormalsToBeKept) {
  EXPECT_TRUE(needs_its_guard(Rule::SelectAsMinMax, {}, binary(32, true), binary(32, false)));
}

TEST(Network, LosesWhatIsRedundant) {
  EXPECT_TRUE(is_proven({Rule::ShorterNetwork}, {}, [](Program& p) {
    const auto [a, b, c] = three_inputs(p, 32);
    p.output(nir_imin(p, nir_imax(p, a, b), nir_imax(p, nir_imax(p, a, c), b)));
  }));
}

Source random_network(unsigned seed) {
  return [seed](Program& p) {
    std::mt19937 random(seed);
    const auto [a, b, c] = three_inputs(p, 16);
    std::vector values = {a, b, c, nir_imm_float16(p, random() % 2 ? 0.0F : -2.0F), nir_imm_float16(p, 1.5)};
    for (int i = 0; i < 7; i++) {
      nir_def* x = values[values.size() - 1 - random() % 3];
      nir_def* y = values[random() % values.size()];
      if (random() % 5 == 0) y = nir_fneg(p, y);
      switch (random() % 6) {
        case 0: values.push_back(nir_bcsel(p, nir_flt(p, x, y), x, y)); break;
        case 1: values.push_back(nir_bcsel(p, nir_fge(p, x, y), x, y)); break;
        default: values.push_back(nir_build_alu2(p, random() % 2 ? nir_op_fmin : nir_op_fmax, x, y));
      }
    }
    p.output(values.back());
    p.output(values[5 + random() % 6]);
  };
}

TEST(Network, AnyKeepsItsMeaning) {
  constexpr std::array<unsigned, 3> kControls = {nir_fp_fast_math, nir_fp_preserve_nan, nir_fp_preserve_sz_inf_nan};
  for (unsigned seed = 0; seed < 60; seed++) {
    const Conditions conditions{.chip = seed % 2 ? "vega20" : "navi31", .fp_math_ctrl = kControls[seed % 3]};
    EXPECT_TRUE(is_proven({}, conditions, random_network(seed))) << "seed " << seed;
  }
}

}  // namespace
}  // namespace halfwave::proofs
