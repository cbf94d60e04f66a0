// SPDX-License-Identifier: MIT
// EXEC, and the instructions that read other lanes.
#include <gtest/gtest.h>

#include "test_wave.h"

namespace halfwave::vgpu::test {
namespace {

constexpr u32 kUntouched = 999;

// v1 holds 100 plus the lane's number.
void expect_lanes(const char* chip, u64 exec, const char* code, u32 (*expected)(u32 lane)) {
  TestWave wave(chip);
  wave.vgprs[0].fill(kUntouched);
  wave.fill(1, [](u32 lane) { return 100 + lane; });
  wave.set_pair(kExec, exec);
  wave.execute(code);
  for (u32 lane = 0; lane < kMaxLanes; ++lane)
    ASSERT_EQ(wave.vgprs[0][lane], expected(lane)) << code << ", lane " << lane;
}

constexpr u64 kAll = ~u64{0};
constexpr u64 kOdd = 0xaaaaaaaaaaaaaaaa;

TEST(Lanes, InactiveOnesKeepTheirRegistersAndCompareFalse) {
  expect_lanes("navi21", kOdd, "v_mov_b32 v0, v1", [](u32 lane) { return lane % 2 != 0 ? 100 + lane : kUntouched; });
  expect_lanes("navi21", kOdd, "v_cmp_eq_u32 vcc, v1, v1; s_mov_b64 exec, -1; v_cndmask_b32 v0, 0, 1, vcc",
               [](u32 lane) { return lane % 2; });
  expect_lanes("vega20", kAll, "v_cmpx_gt_u32 vcc, 140, v1; v_mov_b32 v0, vcc_hi",
               [](u32 lane) { return lane < 40 ? 0xff : kUntouched; });
}

TEST(Lanes, Wave32LeavesTheUpperHalfOfAMaskAlone) {
  TestWave wave("navi21", 32);
  wave.sgprs[kVcc + 1] = kUntouched;
  wave.execute("v_cmp_eq_u32 vcc_lo, v1, v1");
  EXPECT_EQ(wave.pair(kVcc), join(0xffffffff, kUntouched));
}

TEST(Lanes, Dpp) {
  expect_lanes("navi21", kAll, "v_mov_b32 v0, v1 quad_perm:[3,2,1,0]", [](u32 lane) { return 100 + (lane ^ 3); });
  expect_lanes("navi21", kAll, "v_mov_b32 v0, v1 row_shr:2",
               [](u32 lane) { return lane % 16 < 2 ? kUntouched : 98 + lane; });
  expect_lanes("navi21", kAll, "v_mov_b32 v0, v1 row_shl:1 bound_ctrl:1",
               [](u32 lane) { return lane % 16 == 15 ? 0 : 101 + lane; });
  expect_lanes("navi21", kAll, "v_mov_b32 v0, v1 row_share:3 row_mask:0x2 bank_mask:0x1",
               [](u32 lane) { return lane / 4 == 4 ? 119 : kUntouched; });
  expect_lanes("vega20", kAll, "v_mov_b32 v0, v1 row_bcast:15 row_mask:0xa",
               [](u32 lane) { return lane / 16 % 2 != 0 ? 99 + lane / 16 * 16 : kUntouched; });
  expect_lanes("navi21", kOdd, "v_mov_b32 v0, v1 row_xmask:1", [](u32) { return kUntouched; });
  expect_lanes("navi31", kOdd, "v_add3_u32_e64_dpp v0, v1, v2, v2 dpp8:[0,0,0,0,0,0,0,0] fi:1",
               [](u32 lane) { return lane % 2 != 0 ? 100 + lane / 8 * 8 : kUntouched; });
}

TEST(Lanes, Permutes) {
  expect_lanes("navi21", kAll, "v_permlanex16_b32 v0, v1, 0, -1",
               [](u32 lane) { return 100 + ((lane & 48) ^ 16) + (lane % 16 < 8 ? 0 : 15); });
  expect_lanes("navi31", kAll, "v_permlane64_b32 v0, v1", [](u32 lane) { return 100 + (lane ^ 32); });
  expect_lanes("polaris10", kAll, "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,16)",
               [](u32 lane) { return 100 + (lane ^ 16); });
  expect_lanes("navi21", kOdd, "v_readfirstlane_b32 s0, v1; v_writelane_b32 v0, s0, 62",
               [](u32 lane) { return lane == 62 ? 101 : kUntouched; });
  expect_lanes("navi21", kAll, "v_mbcnt_lo_u32_b32 v0, -1, 0; v_mbcnt_hi_u32_b32 v0, -1, v0",
               [](u32 lane) { return lane; });
}

TEST(Lanes, BpermuteStaysWithinHalfAWaveOnGfx10AndGfx11) {
  const char* code = "ds_bpermute_b32 v0, v2, v1 offset:4";
  for (const char* chip : {"vega20", "gfx1201"}) expect_lanes(chip, kAll, code, [](u32) { return 101U; });
  for (const char* chip : {"navi21", "navi31"})
    expect_lanes(chip, kAll, code, [](u32 lane) { return 101 + (lane & 32); });
}

TEST(Lanes, BothHalvesSeeASharedVgpr) {
  TestWave wave("navi21");
  wave.private_vgprs = 8;
  wave.fill(1, [](u32 lane) { return 100 + lane; });
  wave.execute("s_mov_b32 exec_lo, 0; v_mov_b32 v8, v1; s_mov_b64 exec, -1; v_mov_b32 v0, v8");
  EXPECT_EQ(wave.vgprs[0][5], 137U);
}

}  // namespace
}  // namespace halfwave::vgpu::test
