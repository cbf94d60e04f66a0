// SPDX-License-Identifier: MIT
// Addresses, in all 32 bits and for every value of their inputs. The proof covers the guard and both of its sides.

#include <random>

#include "prover.h"

namespace halfwave::proofs {
namespace {

constexpr unsigned kSteps = 4;

nir_def* lane_id(Program& p) { return nir_iand_imm(p, p.input(32), 63); }

// `address(column)` for each step of an unrolled loop over `start + 8 * lane + 512 * step`.
Source unrolled(const std::function<nir_def*(Program&)>& start,
                const std::function<nir_def*(Program&, nir_def*)>& address) {
  return [=](Program& p) {
    nir_def* lane = nir_ishl_imm(p, lane_id(p), 3);
    nir_def* first = nir_iadd(p, start(p), lane);
    for (unsigned step = 0; step < kSteps; step++) p.access(address(p, nir_iadd_imm(p, first, 512 * step)));
  };
}

nir_def* any_offset(Program& p) { return p.uniform_input(32); }

TEST(Addresses, AShiftThatIsUndoneNeedsNoGuard) {
  const Source source =
      unrolled(any_offset, [](Program& p, nir_def* column) { return nir_ishl_imm(p, nir_ushr_imm(p, column, 2), 4); });
  EXPECT_TRUE(is_proven({Rule::SplitAddress}, {}, source));
}

TEST(Addresses, MasksNeedNoGuard) {
  for (const unsigned mask : {31U, ~3U, 0x18U, 0x55U}) {
    const Source source = unrolled(
        any_offset, [=](Program& p, nir_def* column) { return nir_imul_imm(p, nir_iand_imm(p, column, mask), 6); });
    EXPECT_TRUE(is_proven({Rule::SplitAddress}, {}, source)) << mask;
  }
}

nir_def* block_of_18_bytes(Program& p, nir_def* column) { return nir_imul_imm(p, nir_ushr_imm(p, column, 5), 18); }

TEST(Addresses, BlocksAreGuardedAgainstAWrap) {
  const Source source = unrolled(any_offset, block_of_18_bytes);
  EXPECT_TRUE(is_proven({Rule::GuardAddresses}, {}, source));
  EXPECT_TRUE(differ({}, source, [](Program& p) {
    nir_def* lane = nir_ishl_imm(p, lane_id(p), 3);
    nir_def* first = block_of_18_bytes(p, nir_iadd(p, any_offset(p), lane));
    for (unsigned step = 0; step < kSteps; step++) p.access(nir_iadd_imm(p, first, 288 * step));
  }));
}

// `start + lane < limit`, where the start is a multiple of `unit`.
Source bounds_check(unsigned unit, bool moves_start) {
  return [=](Program& p) {
    nir_def* lane = lane_id(p);
    nir_def* start = nir_iand_imm(p, any_offset(p), ~(unit - 1));
    nir_def* limit = any_offset(p);
    nir_def* is_inside =
        moves_start ? nir_ult(p, lane, nir_usub_sat(p, limit, start)) : nir_ult(p, nir_iadd(p, start, lane), limit);
    p.output(nir_bcsel(p, is_inside, lane, limit));
  };
}

TEST(Addresses, AStartLeavesItsComparisonIfTheSumCannotWrap) {
  EXPECT_TRUE(is_proven({Rule::CompareWithRest}, {}, bounds_check(64, false)));
  EXPECT_TRUE(needs_its_guard(Rule::CompareWithRest, {}, bounds_check(32, false), bounds_check(32, true)));
}

TEST(Addresses, OneMorePassIsACarry) {
  for (const bool is_more_if_true : {false, true}) {
    EXPECT_TRUE(is_proven({Rule::AddAsCarry}, {}, [=](Program& p) {
      nir_def* has_rest = nir_ine_imm(p, p.input(32), 0);
      nir_def* passes = any_offset(p);
      nir_def* more = nir_iadd_imm(p, passes, 1);
      p.output(is_more_if_true ? nir_bcsel(p, has_rest, more, passes) : nir_bcsel(p, has_rest, passes, more));
    }));
  }
}

TEST(Addresses, AnUnknownLanePartIsTestedInEveryLane) {
  EXPECT_TRUE(
      is_proven({Rule::GuardAddresses}, {}, unrolled([](Program& p) { return p.input(32); }, block_of_18_bytes)));
}

TEST(Addresses, RowsAreGuardedAgainstPartBlocks) {
  const auto row = [](Program& p) {
    nir_def* number = p.uniform_input(32);
    return nir_imul(p, number, p.uniform_input(32));
  };
  const auto within_superblock = [](Program& p, nir_def* column) {
    nir_def* block = nir_ushr_imm(p, column, 5);
    nir_def* start = nir_imul_imm(p, nir_ushr_imm(p, block, 3), 144);
    return nir_iadd(p, start, nir_ishl_imm(p, nir_iand_imm(p, block, 7), 4));
  };
  EXPECT_TRUE(is_proven({Rule::GuardAddresses}, {}, unrolled(row, within_superblock)));
}

TEST(Addresses, InductionVariables) {
  EXPECT_TRUE(is_proven({Rule::SplitAddress, Rule::GuardAddresses}, {}, [](Program& p) {
    nir_def* lane = nir_ishl_imm(p, lane_id(p), 3);
    p.loop({nir_iadd(p, any_offset(p), lane)}, [&](const Program::Values& column) {
      for (unsigned step = 0; step < kSteps; step++)
        p.access(block_of_18_bytes(p, nir_iadd_imm(p, column[0], 512 * step)));
      return Program::Values{nir_iadd_imm(p, column[0], 512 * kSteps)};
    });
  }));
}

Source random_addresses(unsigned seed) {
  return [seed](Program& p) {
    std::mt19937 random(seed);
    const auto pick = [&](std::initializer_list<unsigned> choices) {
      return choices.begin()[random() % choices.size()];
    };
    const std::array values = {lane_id(p), p.uniform_input(32), p.input(32)};
    nir_def* start = nir_ishl_imm(p, values[0], pick({0, 2, 3, 5}));
    nir_def* other = nir_ishl_imm(p, values[pick({1, 1, 2})], pick({0, 0, 3, 8}));
    start = nir_build_alu2(p, random() % 5 ? nir_op_iadd : nir_op_isub, start, other);
    const unsigned distance = pick({4, 32, 36, 512, -64U}), shape = random();
    for (unsigned step = 0; step < 2; step++) {
      random.seed(shape);
      nir_def* x = nir_iadd_imm(p, start, distance * step + pick({0, 0, 2}));
      for (int levels = 0; levels < 2; levels++) {
        nir_def* block = nir_ishl_imm(p, nir_ushr_imm(p, x, pick({0, 1, 3, 5})), pick({0, 1, 4}));
        x = levels == 0 ? nir_iadd(p, block, nir_iand_imm(p, x, pick({0, 0, 3, 31, 0x18, 0x55})))
                        : nir_iand_imm(p, block, pick({~0U, ~0U, ~3U, 31}));
      }
      p.access(x);
    }
  };
}

TEST(Addresses, RandomShiftsAndMasks) { EXPECT_TRUE(are_proven(60, {}, random_addresses)); }

}  // namespace
}  // namespace halfwave::proofs
