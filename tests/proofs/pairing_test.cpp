// SPDX-License-Identifier: MIT

// The packer, sums and RelaxedPrecision.

#include <random>

#include "prover.h"

namespace halfwave::proofs {
namespace {

constexpr Conditions kStrict{.fp_math_ctrl = nir_fp_no_fast_math};
constexpr Conditions kOverReals{.semantics = {.real = true}};
constexpr Conditions kPackedOverReals{.chip = "navi10", .mode = Mode::Fast, .semantics = {.real = true}};
constexpr Conditions kFastOverReals{.chip = "navi31", .mode = Mode::Fast, .semantics = {.real = true}};

TEST(Pack, SumWithDifference) {
  EXPECT_TRUE(is_proven({Rule::PackFloat}, kStrict, [](Program& p) {
    nir_def* a = p.input(16, 2);
    nir_def* b = p.input(16, 2);
    p.output(nir_vec2(p, nir_fadd(p, p.lane(a, 0), p.lane(b, 1)), nir_fsub(p, p.lane(b, 0), p.lane(a, 1))));
  }));
}

TEST(Pack, SumWithProduct) {
  EXPECT_TRUE(is_proven({Rule::PackUnlike}, kStrict, [](Program& p) {
    nir_def* a = p.input(16, 2);
    p.output(nir_vec2(p, nir_fadd_imm(p, p.lane(a, 0), 3), nir_fmul_imm(p, p.lane(a, 1), 5)));
  }));
}

TEST(Pack, ProductNeedsMinusZeroAsItsAddend) {
  const auto product = [](bool with_plus_zero) {
    return [=](Program& p) {
      nir_def* a = p.input(16);
      p.output(with_plus_zero ? nir_ffma(p, a, nir_imm_float16(p, 5), nir_imm_float16(p, 0)) : nir_fmul_imm(p, a, 5));
    };
  };
  EXPECT_TRUE(needs_its_guard(Rule::PackUnlike, kStrict, product(false), product(true)));
}

TEST(Pack, AbsoluteValuesAreBetterApart) {
  EXPECT_TRUE(is_proven({Rule::Unpack}, kStrict, [](Program& p) {
    nir_def* a = nir_fabs(p, p.input(16, 2));
    p.output(nir_fmax(p, a, nir_fabs(p, p.input(16, 2))));
  }));
}

TEST(Pack, ThroughALoop) {
  EXPECT_TRUE(is_proven({Rule::PackPhi, Rule::PackInteger}, {}, [](Program& p) {
    nir_def* a = p.input(16, 2);
    const auto step = [&](nir_def* x, unsigned c) {
      return nir_imax(p, nir_ishr_imm(p, nir_isub(p, p.lane(a, c), x), c + 1), x);
    };
    for (nir_def* result : p.loop({p.lane(a, 1), p.lane(a, 0)}, [&](const Program::Values& x) {
           return Program::Values{step(x[0], 0), step(x[1], 1)};
         })) {
      p.output(result);
    }
  }));
}

// Two computations alike, on halves picked at random, with some operations unlike.
Source random_twins(unsigned seed, std::span<const nir_op> ops, bool negates) {
  return [=](Program& p) {
    std::mt19937 random(seed);
    std::vector<std::array<nir_def*, 2>> twins;
    for (int i = 0; i < 3; i++) {
      nir_def* vector = p.input(16, 2);
      twins.push_back({p.lane(vector, random() % 2), p.lane(vector, random() % 2)});
    }
    for (int i = 0; i < 6; i++) {
      const nir_op shared = ops[random() % ops.size()];
      const std::array sources = {twins.back(), twins[random() % twins.size()]};
      std::array<nir_def*, 2> results{};
      for (unsigned side = 0; side < 2; side++) {
        std::array x = {sources[0][side], sources[1][random() % 6 ? side : !side]};
        if (negates && random() % 3 == 0) x[1] = nir_fneg(p, x[1]);
        if (random() % 2) std::swap(x[0], x[1]);
        results[side] = nir_build_alu2(p, random() % 6 ? shared : ops[random() % ops.size()], x[0], x[1]);
      }
      twins.push_back(results);
    }
    p.output(nir_vec(p, twins.back().data(), 2));
  };
}

TEST(Pack, AnyArithmeticKeepsItsValue) {
  static constexpr std::array kOps = {nir_op_fadd, nir_op_fsub, nir_op_fmul};
  EXPECT_TRUE(are_proven(100, kOverReals, [](unsigned seed) { return random_twins(seed, kOps, true); }));
}

TEST(Pack, AnyIntegersKeepTheirBits) {
  static constexpr std::array kOps = {nir_op_iadd, nir_op_isub, nir_op_ixor, nir_op_iand, nir_op_umin};
  EXPECT_TRUE(are_proven(40, {}, [](unsigned seed) { return random_twins(seed, kOps, false); }));
}

enum class Branch { Quarter, Product, Unrelated };

// x < 0 ? branch : x, and the three other ways to compare.
Source select_on_sign(Branch branch, bool by_sign_bit = false, unsigned spelling = 0) {
  return [=](Program& p) {
    nir_def* x = p.input(16, 2);
    nir_def* other = branch == Branch::Quarter ? nir_imm_float16(p, 0.25) : p.input(16, 2);
    nir_def* chosen = branch == Branch::Unrelated ? other : nir_fmul(p, x, other);
    const auto half = [&](unsigned c) {
      std::array sides = {p.lane(x, c), nir_imm_float16(p, 0)};
      if (spelling & 1) std::swap(sides[0], sides[1]);
      const nir_op op = by_sign_bit ? nir_op_ilt : spelling & 2 ? nir_op_fge : nir_op_flt;
      return nir_bcsel(p, nir_build_alu2(p, op, sides[0], sides[1]), p.lane(chosen, c), p.lane(x, c));
    };
    p.output(nir_vec2(p, half(0), half(1)));
  };
}

TEST(SignSelect, BetweenMultiples) {
  for (unsigned spelling = 0; spelling < 4; spelling++) {
    for (const Branch branch : {Branch::Quarter, Branch::Product}) {
      EXPECT_TRUE(is_proven({Rule::PackSignSelect}, {}, select_on_sign(branch, false, spelling))) << spelling;
    }
    EXPECT_TRUE(is_proven({Rule::PackSignSelect}, {.mode = Mode::Fast, .semantics = {.finite_inputs = true}},
                          select_on_sign(Branch::Product, false, spelling)));
  }
}

TEST(SignSelect, NeedsMultiples) {
  EXPECT_TRUE(needs_its_guard(Rule::PackSignSelect, {.semantics = {.finite_inputs = true}},
                              select_on_sign(Branch::Unrelated), select_on_sign(Branch::Unrelated, true)));
}

TEST(SignSelect, TheSignBitAloneNeedsAFiniteFactor) {
  EXPECT_TRUE(differ({}, select_on_sign(Branch::Product), select_on_sign(Branch::Product, true)));
}

Source convert_pair(nir_op op) {
  return [=](Program& p) {
    nir_def* low = nir_build_alu1(p, op, p.input(32));
    p.output(nir_vec2(p, low, nir_build_alu1(p, op, p.input(32))));
  };
}

TEST(Truncate, IsOneOfTheAllowedRoundings) {
  EXPECT_TRUE(is_proven({Rule::PackTruncate}, {.mode = Mode::Fast, .semantics = {.conversions_truncate = true}},
                        convert_pair(nir_op_f2f16)));
}

TEST(Truncate, NeedsTheRoundingToBeOpen) {
  EXPECT_TRUE(needs_its_guard(Rule::PackTruncate,
                              {.mode = Mode::Fast, .float_modes = FLOAT_CONTROLS_ROUNDING_MODE_RTE_FP16},
                              convert_pair(nir_op_f2f16), convert_pair(nir_op_f2f16_rtz)));
}

// Adds the products of two vectors' lanes, in a random order and spelling.
nir_def* add_products(Program& p, nir_def* total, nir_def* a, nir_def* b, unsigned seed) {
  std::mt19937 random(seed);
  std::array order = {0u, 1u, 2u, 3u};
  std::ranges::shuffle(order, random);
  for (const unsigned c : order) {
    std::array x = {nir_f2fN(p, p.lane(a, c), total->bit_size), nir_f2fN(p, p.lane(b, c), total->bit_size)};
    if (random() % 2) std::swap(x[0], x[1]);
    if (random() % 3 == 0) x = {nir_fneg(p, x[0]), nir_fneg(p, x[1])};
    total = random() % 2 ? nir_ffma(p, x[0], x[1], total) : nir_fsub(p, total, nir_fmul(p, nir_fneg(p, x[0]), x[1]));
  }
  return total;
}

Source dot_product(unsigned bits, bool in_loop, unsigned seed) {
  return [=](Program& p) {
    const std::array x = {p.input(16, 4), p.input(16, 4), p.input(bits)};
    const auto step = [&](const Program::Values& total) {
      return Program::Values{add_products(p, add_products(p, total[0], x[0], x[1], seed), x[1], x[1], seed + 1)};
    };
    p.output((in_loop ? p.loop({nir_fadd_imm(p, x[2], 1)}, step) : step({x[2]}))[0]);
  };
}

TEST(Sums, OfADotProductInModeSafe) {
  EXPECT_TRUE(is_proven({Rule::SumInPairs}, kOverReals, [](Program& p) {
    nir_def* a = p.input(16, 4);
    p.output(nir_fdot(p, nir_fneg(p, a), p.input(16, 4)));
  }));
}

TEST(Sums, AnyOrderAndSpelling) {
  for (unsigned seed = 0; seed < 20; seed++) {
    EXPECT_TRUE(is_proven({Rule::SumInPairs}, kPackedOverReals, dot_product(16, false, seed))) << seed;
    EXPECT_TRUE(is_proven({Rule::Dot2}, kFastOverReals, dot_product(32, false, seed))) << seed;
  }
}

TEST(Sums, CarriedRoundALoop) {
  EXPECT_TRUE(is_proven({Rule::SumInPairs, Rule::WideAccumulator}, kPackedOverReals, dot_product(16, true, 1)));
  EXPECT_TRUE(is_proven({Rule::Dot2, Rule::WideAccumulator}, kFastOverReals, dot_product(16, true, 1)));
}

Source sum_of_four(unsigned bits, bool in_pairs) {
  return [=](Program& p) {
    nir_def* vector = p.input(16, 4);
    const auto x = [&](unsigned c) { return nir_f2fN(p, p.lane(vector, c), bits); };
    p.output(in_pairs ? nir_fadd(p, nir_fadd(p, x(0), x(2)), nir_fadd(p, x(1), x(3)))
                      : nir_fadd(p, nir_fadd(p, nir_fadd(p, x(0), x(1)), x(2)), x(3)));
  };
}

TEST(Sums, NeedReassociation) {
  const Conditions precise{.mode = Mode::Fast, .fp_math_ctrl = nir_fp_exact, .semantics = {.finite_inputs = true}};
  EXPECT_TRUE(needs_its_guard(Rule::SumInPairs, precise, sum_of_four(16, false), sum_of_four(16, true)));
  EXPECT_TRUE(needs_its_guard(Rule::Dot2, precise, sum_of_four(32, false), sum_of_four(32, true)));
}

TEST(Sums, KeepTheirWrittenOrderInModeSafe) {
  EXPECT_TRUE(needs_its_guard(Rule::SumInPairs, {.semantics = {.finite_inputs = true}}, sum_of_four(16, false),
                              sum_of_four(16, true)));
}

TEST(Sums, KeepADifferenceTogether) {
  const auto differences = [](bool apart) {
    return [=](Program& p) {
      nir_def* vector = p.input(16, 4);
      const auto x = [&](unsigned c) { return p.lane(vector, c); };
      p.output(apart ? nir_fsub(p, nir_fadd(p, x(0), x(2)), nir_fadd(p, x(1), x(3)))
                     : nir_fadd(p, nir_fsub(p, x(0), x(1)), nir_fsub(p, x(2), x(3))));
    };
  };
  EXPECT_TRUE(needs_its_guard(Rule::SumInPairs, {.mode = Mode::Fast, .semantics = {.finite_inputs = true}},
                              differences(false), differences(true)));
}

// As SPIR-V is translated: each operation between conversions of its own.
Source relaxed_polynomial(int degree) {
  return [=](Program& p) {
    const auto relaxed = [&](nir_op op, nir_def* a, nir_def* b) {
      return nir_f2f32(p, nir_build_alu2(p, op, nir_f2fmp(p, a), nir_f2fmp(p, b)));
    };
    nir_def* x = p.input(32, 2);
    nir_def* total = x;
    for (int i = 0; i < degree; i++) total = relaxed(nir_op_fadd, relaxed(nir_op_fmul, total, x), x);
    p.output(total);
  };
}

TEST(Relax, ChangesOnlyThePrecision) {
  const Conditions conditions{.mode = Mode::Fast, .semantics = {.real = true}};
  EXPECT_TRUE(is_proven({Rule::Relax}, conditions, relaxed_polynomial(6)));
  EXPECT_TRUE(is_proven({}, conditions, relaxed_polynomial(1)));
}

}  // namespace
}  // namespace halfwave::proofs
