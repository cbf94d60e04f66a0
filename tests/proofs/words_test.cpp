// SPDX-License-Identifier: MIT
// Sums of small integers, packed words and decision trees.

#include "prover.h"

namespace halfwave::proofs {
namespace {

using Term = std::function<nir_def*(Program&, nir_def*, nir_def*)>;

nir_def* field(Program& p, nir_def* word, unsigned offset, unsigned bits, bool is_signed) {
  return is_signed ? nir_ibfe_imm(p, word, offset, bits) : nir_ubfe_imm(p, word, offset, bits);
}

// Over the first `count` fields of two words.
Source sum_of(unsigned bits, unsigned signed_words, unsigned count, const Term& term) {
  return [=](Program& p) {
    nir_def* a = p.input(32);
    nir_def* b = p.input(32);
    nir_def* sum = p.input(32);
    for (unsigned offset = 0; offset < count * bits; offset += bits) {
      nir_def* x = field(p, a, offset, bits, signed_words > 0);
      sum = nir_iadd(p, sum, term(p, x, field(p, b, offset, bits, signed_words > 1)));
    }
    p.output(sum);
  };
}

nir_def* product(Program& p, nir_def* a, nir_def* b) { return nir_imul(p, a, b); }

TEST(Integers, DotProductsOfEveryWidthAndSign) {
  for (const unsigned bits : {4, 8, 16}) {
    for (const unsigned signed_words : {0, 2}) {
      for (const char* chip : {"navi21", "navi31"})
        EXPECT_TRUE(is_proven({Rule::IntegerDot}, {.chip = chip}, sum_of(bits, signed_words, 32 / bits, product)))
            << bits << chip;
    }
  }
  for (const unsigned bits : {4, 8})
    EXPECT_TRUE(is_proven({Rule::IntegerDot}, {.chip = "navi31"}, sum_of(bits, 1, 32 / bits, product)));
}

TEST(Integers, WeightsBecomeAConstantOperand) {
  for (const int weight : {1, -1, 77, -128, 255}) {
    const Term weighted = [=](Program& p, nir_def* a, nir_def*) { return nir_imul_imm(p, a, weight); };
    EXPECT_TRUE(is_proven({Rule::IntegerDot}, {.chip = "navi31"}, sum_of(8, 2, 2, weighted))) << weight;
  }
}

TEST(Integers, ASignedFieldIsAFlippedOneMinusAConstant) {
  const Term first = [](Program&, nir_def* a, nir_def*) { return a; };
  EXPECT_TRUE(is_proven({Rule::IntegerDot}, {.chip = "navi10"}, sum_of(8, 2, 4, first)));
}

TEST(Integers, DistancesInEverySpelling) {
  const std::array<Term, 3> spellings = {
      [](Program& p, nir_def* a, nir_def* b) { return nir_iabs(p, nir_isub(p, a, b)); },
      [](Program& p, nir_def* a, nir_def* b) { return nir_isub(p, nir_imax(p, a, b), nir_imin(p, b, a)); },
      [](Program& p, nir_def* a, nir_def* b) {
        return nir_bcsel(p, nir_ilt(p, a, b), nir_isub(p, b, a), nir_isub(p, a, b));
      }};
  for (const Term& spelling : spellings) {
    for (const unsigned signed_words : {0, 2}) {
      EXPECT_TRUE(is_proven({Rule::SumOfDistances}, {.chip = "navi31"}, sum_of(16, signed_words, 2, spelling)));
    }
  }
  EXPECT_TRUE(is_proven({Rule::SumOfDistances}, {.chip = "navi31"}, sum_of(8, 0, 2, spellings[0])));
}

TEST(Integers, ADifferenceThatWrapsIsNoDistance) {
  const auto distance = [](bool is_formed) -> Source {
    return [=](Program& p) {
      nir_def* a = p.input(32);
      nir_def* b = p.input(32);
      p.output(is_formed ? nir_sad_1x32_amd(p, a, b, nir_imm_int(p, 0)) : nir_iabs(p, nir_isub(p, a, b)));
    };
  };
  EXPECT_TRUE(needs_its_guard(Rule::SumOfDistances, {}, distance(false), distance(true)));
}

// Ors together part(n) << n * bits.
Source word_of(unsigned bits, const std::function<nir_def*(Program&, unsigned, std::span<nir_def* const>)>& part) {
  return [=](Program& p) {
    std::array<nir_def*, 4> inputs{};
    for (nir_def*& input : inputs) input = p.input(32);
    nir_def* word = part(p, 0, inputs);
    for (unsigned n = 1; n < 32 / bits; n++) word = nir_ior(p, word, nir_ishl_imm(p, part(p, n, inputs), n * bits));
    p.output(word);
  };
}

TEST(Integers, AveragesOfBytes) {
  EXPECT_TRUE(is_proven({Rule::AverageBytes}, {}, word_of(8, [](Program& p, unsigned n, auto x) {
                          nir_def* sum =
                              nir_iadd(p, field(p, x[0], 8 * n, 8, false), field(p, x[1], 24 - 8 * n, 8, false));
                          return nir_ushr_imm(p, nir_iadd_imm(p, sum, n % 2), 1);
                        })));
  const auto carry_free = [](std::uint32_t mask) -> Source {
    return [=](Program& p) {
      nir_def* a = p.input(32);
      nir_def* b = p.input(32);
      p.output(nir_isub(p, nir_ior(p, a, b), nir_ushr_imm(p, nir_iand_imm(p, nir_ixor(p, a, b), mask), 1)));
    };
  };
  EXPECT_TRUE(is_proven({Rule::AverageBytes}, {}, carry_free(0xfefefefe)));
  EXPECT_TRUE(needs_its_guard(Rule::AverageBytes, {}, carry_free(0xfefefffe), carry_free(0xfefefefe)));
}

TEST(Integers, SaturatingPacks) {
  const auto clamped = [](unsigned bits, int low, int high, std::uint32_t mask) {
    return word_of(bits, [=](Program& p, unsigned n, auto x) {
      return nir_iand_imm(p, nir_imin_imm(p, nir_imax_imm(p, x[n], low), high), mask);
    });
  };
  EXPECT_TRUE(is_proven({Rule::SaturatingPack}, {}, clamped(8, 0, 255, ~0U)));
  EXPECT_TRUE(is_proven({Rule::SaturatingPack}, {}, clamped(16, INT16_MIN, INT16_MAX, 0xffff)));
  EXPECT_TRUE(is_proven({Rule::SaturatingPack}, {},
                        word_of(16, [](Program& p, unsigned n, auto x) { return nir_umin_imm(p, x[n], 0xffff); })));
  EXPECT_TRUE(needs_its_guard(Rule::SaturatingPack, {}, clamped(16, INT16_MIN, INT16_MAX, ~0U),
                              clamped(16, INT16_MIN, INT16_MAX, 0xffff)));
}

TEST(Integers, AFieldOfAHalf) {
  for (const bool is_signed : {false, true}) {
    EXPECT_TRUE(is_proven({Rule::NarrowField}, {}, [=](Program& p) {
      nir_def* half = nir_u2u16(p, p.input(32));
      p.output(is_signed ? nir_i2i32(p, nir_ishr_imm(p, half, 3))
                         : nir_u2u32(p, nir_iand_imm(p, nir_ushr_imm(p, half, 4), 15)));
    }));
  }
}

TEST(Integers, ASignIsCopiedWhereNothingFlushes) {
  EXPECT_TRUE(is_proven({Rule::CopySign}, {.semantics = {.finite_inputs = true}}, [](Program& p) {
    nir_def* magnitude = nir_fabs(p, p.input(16));
    p.output(nir_ior(p, magnitude, nir_iand_imm(p, p.input(16), 0x8000)));
  }));
}

TEST(Integers, AccumulatorsThatAreOnlySummed) {
  EXPECT_TRUE(is_proven({Rule::MergeAccumulators}, {}, [](Program& p) {
    nir_def* a = p.input(32);
    nir_def* b = p.input(32);
    const Program::Values sums = p.loop({p.input(32), p.input(32)}, [&](const Program::Values& carried) {
      Program::Values next;
      for (unsigned n = 0; n < 2; n++)
        next.push_back(
            nir_iadd(p, carried[n], product(p, field(p, a, 16 * n, 16, false), field(p, b, 16 * n, 16, false))));
      return next;
    });
    p.output(nir_iadd(p, sums[0], sums[1]));
  }));
}

TEST(DecisionTrees, AMedianOfEachOrder) {
  for (const nir_op less : {nir_op_ilt, nir_op_ult}) {
    EXPECT_TRUE(is_proven({Rule::DecisionTree, Rule::Median}, {}, [=](Program& p) {
      nir_def* a = p.input(32);
      nir_def* b = p.input(32);
      nir_def* c = p.input(32);
      const auto if_above = [&](nir_def* x, nir_def* y, nir_def* then, nir_def* otherwise) {
        return nir_bcsel(p, nir_build_alu2(p, less, y, x), then, otherwise);
      };
      p.output(if_above(a, b, if_above(b, c, b, if_above(a, c, c, a)), if_above(a, c, a, if_above(b, c, c, b))));
    }));
  }
}

}  // namespace
}  // namespace halfwave::proofs
