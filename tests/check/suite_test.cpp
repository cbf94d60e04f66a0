// SPDX-License-Identifier: MIT
#include <gtest/gtest.h>

#include <algorithm>

#include "support/shard.h"
#include "tools/check/reference/mismatch.h"
#include "tools/check/suite/runner.h"

namespace halfwave::check {
namespace {

Target target(const std::string& family, bool fast = false) {
  return {identify_chip("(RADV " + family + ")").value(), fast};
}

TEST(Suite, HasAThousandDistinctCases) {
  const std::vector<Case> cases = all_cases();
  EXPECT_GE(cases.size(), 1000U);
  EXPECT_EQ(std::ranges::adjacent_find(cases, {}, &Case::name), cases.end());
}

TEST(Suite, EveryCaseExpectsAnInstructionAndKeepsItsProgram) {
  for (const Case& test : all_cases()) {
    const Program program = test.build(target("NAVI21")).program;
    ASSERT_EQ(why_malformed(program), std::nullopt) << test.name;
    for (const char* family : {"POLARIS10", "VEGA10", "NAVI10", "NAVI21", "NAVI31", "GFX1201"}) {
      for (bool fast : {false, true}) {
        const CaseBuilder built = test.build(target(family, fast));
        ASSERT_TRUE(built.program == program) << test.name << " on " << family;
        ASSERT_TRUE(std::ranges::any_of(built.expectations, &Expectation::least)) << test.name << " on " << family;
      }
    }
  }
}

TEST(Suite, NoCasePassesWithoutRunning) {
  for (const Case& test : all_cases()) {
    Program program = test.build(target("NAVI21")).program;
    program.invocations = std::min(program.invocations, 256U);
    const Records inputs = draw_inputs(program);
    const std::vector<Allowed> allowed = evaluate(program, inputs, kFastContract).value();
    EXPECT_GE(count_defined(allowed) * 4, allowed.size()) << test.name << " leaves most results undefined";
    EXPECT_TRUE(describe_mismatch(inputs, Records(output_layout(program), program.invocations), allowed)) << test.name;
  }
}

TEST(Suite, ShardsDivideTheSelection) {
  const size_t whole = select_cases({"halfwave.med3.f16.median"}).size();
  EXPECT_EQ(whole, 17U);
  size_t parts = 0;
  for (const char* shard : {"1/3", "2/3", "3/3"})
    parts += support::Shard::parse(shard).of(select_cases({"*.f16.median"})).size();
  EXPECT_EQ(parts, whole);
  for (const char* bad : {"", "1", "0/3", "4/3", "1/0", "1/", "/2", "1/2x", "-1/2"}) {
    EXPECT_THROW(support::Shard::parse(bad), std::runtime_error) << bad;
  }
}

TEST(Chip, ComesFromTheDeviceName) {
  EXPECT_EQ(identify_chip("AMD Radeon RX 6700 XT (RADV NAVI22)").value().name, "navi22");
  EXPECT_EQ(identify_chip("AMD Radeon Graphics (RADV RAVEN2)").value().gfx, Gfx::V9);
  EXPECT_FALSE(identify_chip("AMD Radeon RX 5700 (RADV NAVI10)").value().has_dot_products());
  EXPECT_FALSE(identify_chip("AMD Radeon R9 (RADV HAWAII)"));
  EXPECT_FALSE(identify_chip("llvmpipe (LLVM 15.0.6, 256 bits)"));
}

TEST(Instructions, AreCountedAcrossEncodings) {
  const std::string code =
      "BB0:\n"
      "\tv_med3_num_f16 v0.l, v1.l, v2.l, v3.l   ; d6320000\n"
      "\tv_add_nc_u32_sdwa v0, v1, v2 src1_sel:BYTE_1 ; 4a0004f9\n"
      "\tv_min_f32_e32 v0, v1, v2 ; v_med3_f16\n";
  EXPECT_EQ(find_instructions(code, "v_med3_f16").size(), 1U);
  EXPECT_EQ(find_instructions(code, "v_med3_f16|v_min_f32").size(), 2U);
  EXPECT_EQ(find_instructions(code, "v_add_u32_sdwa *BYTE_1*").size(), 1U);
  EXPECT_EQ(find_instructions(code, "v_add_u32|BB*").size(), 0U);
  EXPECT_EQ(describe_unmet(code, {{"v_min*"}}), std::nullopt);
  EXPECT_EQ(describe_unmet(code, {{"v_min*", 0, 0}}),
            "expected no v_min*, found 1\nthe code has 1 v_add_u32_sdwa, 1 v_med3_f16, 1 v_min_f32");
}

}  // namespace
}  // namespace halfwave::check
