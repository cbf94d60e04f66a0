// SPDX-License-Identifier: MIT

#include <random>

#include "prover.h"

namespace halfwave::proofs {
namespace {

constexpr Conditions kFast{.mode = Mode::Fast};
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
  for (const Type& type : kTypes) EXPECT_TRUE(is_proven({Rule::Clamp}, kFast, clamp(type, true))) << type.bits;
}

// In either order of the operations, several values share the work of ordering the bounds.
TEST(Clamp, BetweenBoundsInEitherOrder) {
  for (Type type : kTypes) {
    for (int order = 0; order < 2; order++, std::swap(type.min, type.max)) {
      EXPECT_TRUE(is_proven({Rule::Clamp}, {},
                            [&](Program& p) {
                              nir_def* first = p.input(type.bits);
                              nir_def* second = p.input(type.bits);
                              for (int i = 0; i < 3; i++) {
                                p.output(nir_build_alu2(
                                    p, type.min, nir_build_alu2(p, type.max, p.input(type.bits), first), second));
                              }
                            }))
          << nir_op_infos[type.min].name << type.bits;
    }
  }
}

// Ordering the bounds first would be legal, so this looks at the meaning alone.
TEST(Clamp, NeedsOrderedBounds) {
  EXPECT_TRUE(differ(kFast, clamp(kF16, false), three_input(nir_op_fmed3_amd, 16)));
  EXPECT_TRUE(is_proven({}, kFast, clamp(kF16, false)));
}

TEST(Clamp, NeedsBoundsThatAreNumbersAndNotTwoZeros) {
  for (Conditions conditions : {kKeepsNan, kKeepsZeros}) {
    conditions.mode = Mode::Fast;
    EXPECT_TRUE(differ(conditions, clamp(kF16, true), three_input(nir_op_fmed3_amd, 16)));
    EXPECT_TRUE(is_proven({}, conditions, clamp(kF16, true)));
  }
}

TEST(Clamp, PromisesNothingToAMinimumAfterIt) {
  const Type type = kTypes.back();
  EXPECT_TRUE(is_proven({}, {.mode = Mode::Fast, .bounds_may_be_reversed = true}, [&](Program& p) {
    const auto [x, low, high] = three_inputs(p, type.bits);
    nir_def* clamped = nir_umin(p, nir_umax(p, x, low), nir_build_alu2(p, type.bound, high, low));
    p.output(nir_umin(p, clamped, high));
  }));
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

TEST(Selection, IsAMinimum) { EXPECT_TRUE(is_proven({Rule::SelectAsMinMax}, kFast, binary(16, true))); }

TEST(Selection, KeepsItsAnswerForNanInModeSafe) {
  EXPECT_TRUE(needs_its_guard(Rule::SelectAsMinMax, {}, binary(16, true), binary(16, false)));
}

TEST(Selection, ThatDropsNanIsAMinimumInModeSafe) {
  EXPECT_TRUE(is_proven({Rule::SelectAsMinMax}, {}, [](Program& p) {
    nir_def* x = p.input(16);
    nir_def* limit = nir_imm_float16(p, 3);
    p.output(nir_bcsel(p, nir_flt(p, x, limit), x, limit));
  }));
}

TEST(Selection, NeedsNanAndZeroSignsToBeIgnored) {
  for (Conditions conditions : {kKeepsNan, kKeepsZeros}) {
    conditions.mode = Mode::Fast;
    EXPECT_TRUE(needs_its_guard(Rule::SelectAsMinMax, conditions, binary(16, true), binary(16, false)));
  }
}

TEST(Selection, NeedsDenormalsToBeKept) {
  EXPECT_TRUE(needs_its_guard(Rule::SelectAsMinMax, kFast, binary(32, true), binary(32, false)));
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
  for (const Conditions& conditions : {Conditions{.chip = "vega20"}, Conditions{.chip = "navi31"}, kFast, kKeepsNan,
                                       Conditions{.chip = "gfx1201", .fp_math_ctrl = nir_fp_preserve_sz_inf_nan}}) {
    EXPECT_TRUE(are_proven(15, conditions, random_network)) << conditions.chip;
  }
}

}  // namespace
}  // namespace halfwave::proofs
