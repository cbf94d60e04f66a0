// SPDX-License-Identifier: MIT
// One example for each rule of the ALUs and their operands, worked out from the ISA manuals.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "test_wave.h"

namespace halfwave::vgpu::test {
namespace {

constexpr u32 kOld = 0xaaaabbbb;

// The inputs are in v1 to v3 and in s1 to s3. The result is in v0, which starts as kOld.
struct Example {
  const char* chip;
  const char* code;
  std::array<u32, 3> inputs;
  u32 result;
};

void check(std::initializer_list<Example> examples, unsigned lanes = 64) {
  for (const Example& example : examples) {
    TestWave wave(example.chip, lanes);
    wave.vgprs[0].fill(kOld);
    for (unsigned i = 0; i < 3; ++i) wave.vgprs[i + 1].fill(wave.sgprs[i + 1] = example.inputs[i]);
    wave.execute(example.code);
    for (const unsigned lane : {0U, lanes - 1}) {
      EXPECT_EQ(fmt::format("{:#010x}", wave.vgprs[0][lane]), fmt::format("{:#010x}", example.result))
          << example.chip << ": " << example.code;
    }
  }
}

TEST(Alu, F16FmaRoundsOnce) {
  check({
      {"navi21", "v_fma_f16 v0, v1, v2, v3", {0x4100, 0x7522, 0x04ea}, 0xaaaa7a6b},
      {"navi21", "v_pk_fma_f16 v0, v1, v2, v3", {0x41004100, 0x75227522, 0x000004ea}, 0x7a6a7a6b},
      {"polaris10", "v_mad_f16 v0, v1, v2, v3", {0x4100, 0x7522, 0x04ea}, 0x00007a6a},
  });
}

TEST(Alu, EachGenerationTreatsTheOtherHalfItsOwnWay) {
  check({
      {"polaris10", "v_add_f16 v0, v1, v2", {0x3c00, 0x3c00}, 0x00004000},
      {"polaris10", "v_fma_f16 v0, v1, v1, v1", {0x3c00}, 0x00004000},
      {"vega20", "v_add_f16 v0, v1, v2", {0x3c00, 0x3c00}, 0x00004000},
      {"vega20", "v_fma_legacy_f16 v0, v1, v1, v1", {0x3c00}, 0x00004000},
      {"vega20", "v_fma_f16 v0, v1, v1, v1", {0x3c00}, 0xaaaa4000},
      {"vega20", "v_med3_i16 v0, v1, v2, v3 op_sel:[1,0,0,1]", {0xfffe0009, 5, 0x8000}, 0xfffebbbb},
      {"navi10", "v_add_f16 v0, v1, v2", {0x3c00, 0x3c00}, 0xaaaa4000},
      {"navi31", "v_add_f16 v0.h, v1.h, v2.l", {0x3c000000, 0x3c00}, 0x4000bbbb},
      {"navi31", "v_mov_b16 v0.h, v3.l; v_fmac_f16 v0.h, v1.l, v2.h", {0x4000, 0x42000000, 0x3c00}, 0x4700bbbb},
      {"navi31", "v_mov_b32 v200, v1; v_sub_f16_e64 v0.l, v200.h, -|v2.l|", {0x3c000000, 0xc000}, 0xaaaa4200},
      {"gfx1201", "v_swap_b16 v0.l, v0.h", {}, 0xbbbbaaaa},
      {"navi21", "v_swap_b32 v1, v0", {7}, 7},
  });
}

TEST(Alu, Sdwa) {
  check({
      {"navi21",
       "v_mov_b32_sdwa v0, v1 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1",
       {0x1234},
       0xaa12bbbb},
      {"navi21", "v_mov_b32_sdwa v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_0", {0x80}, 0xffff8000},
      {"navi21", "v_mov_b32_sdwa v0, v1 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:WORD_0", {0x8001}, 0x80010000},
      {"vega10", "v_add_u32_sdwa v0, sext(s1), v2 src0_sel:BYTE_3 src1_sel:WORD_1", {0xff000000, 0xffff0000}, 0xfffe},
      {"polaris10", "v_mul_f16_sdwa v0, -v1, |v2| dst_sel:WORD_1 src0_sel:WORD_1", {0x40000000, 0xc200}, 0xc600bbbb},
      {"navi21", "v_cmp_lt_u32_sdwa s[4:5], v1, v2 src0_sel:BYTE_0; v_mov_b32 v0, s5", {0xff01, 2}, 0xffffffff},
  });
}

TEST(Alu, PackedOperands) {
  check({
      {"navi21", "v_pk_add_f16 v0, v1, 1.0", {0x3c003c00}, 0x3c004000},
      {"navi21", "v_pk_add_f16 v0, v1, 1.0 op_sel_hi:[1,0]", {0x3c003c00}, 0x40004000},
      {"navi21", "v_pk_add_u16 v0, v1, 2.0", {0x00030005}, 0x40030005},
      {"navi21", "v_pk_add_u16 v0, v1, -1", {0x00030005}, 0x00020004},
      {"navi21", "v_pk_mul_f16 v0, 0x42004000, v1 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[0,1]", {0x3c003c00}, 0xc0004200},
      {"vega20", "v_pk_sub_i16 v0, v1, v2 clamp", {0x80000005, 0x00010007}, 0x8000fffe},
      {"vega20", "v_pk_ashrrev_i16 v0, v1, v2", {0x00110004, 0x80008000}, 0xc000f800},
      // v_pk_fmac_f16 v0, 2.0, v1
      {"navi21", "v_mov_b32 v0, 0; .long 0x780002f4", {0x3c003c00}, 0x00004000},
      {"navi31", "v_mov_b32 v0, 0; .long 0x780002f4", {0x3c003c00}, 0x40004000},
      {"navi21", "v_pack_b32_f16 v0, v1, -v2 op_sel:[1,0]", {0x40003c00, 0x44004200}, 0xc2004000},
      {"navi21", "s_denorm_mode 0; v_pack_b32_f16 v0, v1, v2", {0x0001, 0x8001}, 0x80000000},
      {"navi21", "v_pack_b32_f16 v0, v1, v2", {0x7c01, 1}, 0x00017c01},
      {"gfx1201", "v_pack_b32_f16 v0, v1.l, v2.l", {0x7c01, 1}, 0x00017e01},
  });
}

TEST(Alu, MixIsFusedExceptOnVega10) {
  check({
      {"vega20", "v_fma_mixlo_f16 v0, v1, v2, neg(0) op_sel_hi:[1,0,0]", {0x45af, 0x3f8ccccd}, 0xaaaa4641},
      {"vega10", "v_mad_mixlo_f16 v0, v1, v2, neg(0) op_sel_hi:[1,0,0]", {0x45af, 0x3f8ccccd}, 0xaaaa4640},
      {"vega20", "v_fma_mix_f32 v0, v1, 1.0, 0 op_sel_hi:[1,0,0]", {0x0001}, 0x33800000},
      {"vega10", "v_mad_mix_f32 v0, v1, 1.0, 0 op_sel_hi:[1,0,0]", {0x0001}, 0},
      {"navi21",
       "v_fma_mixhi_f16 v0, -|v1|, v2, v3 op_sel:[1,0,0] op_sel_hi:[1,0,0]",
       {0xc0000000, 0x3f800000},
       0xc000bbbb},
  });
}

TEST(Alu, MinAndMax) {
  check({
      {"navi21", "v_min_f32 v0, v1, v2", {0, 0x80000000}, 0x80000000},
      {"navi21", "v_max_f32 v0, v1, v2", {0x7f800001, 0xbf800000}, 0xbf800000},
      {"navi31", "v_max_f32 v0, v1, v2", {0x7f800001, 0x7fc00002}, 0x7f800001},
      {"navi21", "v_max_f32 v0, v1, v2", {1, 0}, 0},
      {"polaris10", "v_max_f32 v0, v1, v2", {1, 0}, 1},
      {"navi21", "v_med3_f32 v0, v1, v2, v3", {0x40000000, 0x3f800000, 0x7fc00000}, 0x3f800000},
      {"navi21", "v_med3_f16 v0, v1, v2, v3", {0x8000, 0, 0x8000}, 0xaaaa8000},
      {"navi21", "v_med3_u32 v0, v1, v2, v3", {0xffffffff, 0x80000000, 0}, 0x80000000},
      {"navi31", "v_minmax_i32 v0, v1, v2, v3", {5, 0xfffffffe, 1}, 1},
      {"navi31", "v_maxmin_u32 v0, v1, v2, v3", {5, 2, 9}, 5},
  });
}

TEST(Alu, OutputModifiers) {
  check({
      {"navi21", "v_add_f32 v0, v1, v1 mul:4", {0x3f800000}, 0x41000000},
      {"navi21", "v_add_f16 v0, v1, v1 mul:4", {0x3c00}, 0xaaaa4000},
      {"gfx1201", "v_add_f16 v0.l, v1.l, v1.l mul:4", {0x3c00}, 0xaaaa4800},
      {"navi21", "v_add_f32 v0, v1, v2 clamp", {0x7fc00000}, 0},
      {"navi21", "v_pk_add_f16 v0, v1, v1 clamp", {0x3c00b800}, 0x3c000000},
      {"navi21", "v_add_nc_u32 v0, v1, v2 clamp", {0xfffffffe, 5}, 0xffffffff},
      {"polaris10", "v_sub_u32 v0, vcc, v1, v2 clamp", {1, 5}, 0},
      {"navi21", "v_mad_i32_i24 v0, v1, v2, v3 clamp", {0x7fffff, 0x800000, 0}, 0x80000000},
  });
}

TEST(Alu, Conversions) {
  check({
      {"navi21", "v_cvt_pkrtz_f16_f32 v0, v1, v2", {0x3f801fff, 0x7f000000}, 0x7bff3c00},
      {"navi21", "v_cvt_i32_f32 v0, v1", {0xcf800000}, 0x80000000},
      {"navi21", "v_cvt_u32_f32 v0, v1", {0x7fc00000}, 0},
      {"navi21", "v_cvt_pk_u8_f32 v0, v1, 2, v0", {0x40200000}, 0xaa02bbbb},
      {"navi21", "v_cvt_pknorm_i16_f32 v0, v1, v2", {0xc0000000, 0x3f000000}, 0x40008001},
      {"navi21", "v_fract_f32 v0, v1", {0xb0000000}, 0x3f7fffff},
      {"navi21", "v_sin_f32 v0, v1", {0x3f400000}, 0xbf800000},
      {"navi21", "v_frexp_exp_i32_f32 v0, v1", {0x3e000000}, 0xfffffffe},
      {"gfx1201", "v_cvt_pk_fp8_f32 v0.l, v1, v2", {0x43e00000, 0xc3f00000}, 0xaaaaff7e},
      {"gfx1201", "v_cvt_f32_fp8 v0, v1 byte_sel:1", {0x0100}, 0x3b000000},
      {"vega20", "s_setreg_imm32_b32 hwreg(1, 2, 2), 3; v_cvt_f16_f32 v0, v1", {0x7f000000}, 0x7bff},
  });
}

TEST(Alu, BitsAndBytes) {
  check({
      {"navi21", "v_perm_b32 v0, v1, v2, v3", {0x77665544, 0x33228100, 0x0d080601}, 0xffff6681},
      {"navi21", "v_perm_b32 v0, v1, v2, v3", {0x87665544, 0x33228100, 0x0c0b0a09}, 0x00ff0000},
      {"navi21", "v_alignbit_b32 v0, v1, v2, 36", {0x1, 0x20}, 0x10000002},
      {"navi21", "v_alignbyte_b32 v0, v1, v2, 5", {0x11, 0x22334455}, 0x11223344},
      {"navi21", "v_bfe_i32 v0, v1, 4, 4", {0x90}, 0xfffffff9},
      {"navi21", "v_bfe_u32 v0, v1, 4, 32", {0x90}, 0},
      {"navi21", "v_ffbh_i32 v0, v1", {0xfff00000}, 12},
      {"navi21", "v_msad_u8 v0, v1, v2, v3", {0x01090305, 0x00040801, 100}, 114},
      {"navi21", "v_mad_i64_i32 v[4:5], vcc, v1, v2, -1; v_mov_b32 v0, v5", {0x80000000, 4}, 0xfffffffd},
  });
}

TEST(Alu, DotProducts) {
  check({
      {"vega20", "v_dot4_i32_i8 v0, v1, v2, v3", {0x000002ff, 0x00000305, 10}, 11},
      {"navi31", "v_dot4_i32_iu8 v0, v1, v2, v3 neg_lo:[0,1,0]", {0xff, 0xff}, 0xffffff01},
      {"navi21", "v_dot2_u32_u16 v0, v1, v1, v2 clamp", {0xffffffff, 1}, 0xffffffff},
      {"navi21", "v_dot2_f32_f16 v0, v1, v2, 1.0 op_sel:[1,0,0] neg_hi:[0,1,0]", {0x40003c00, 0x3c004200}, 0x40a00000},
      {"navi31", "v_dot2_f32_f16 v0, v1, v1, -2.0", {0x3c003c00}, 0x34000000},
      {"gfx1201", "v_dot2_f32_f16 v0, v1, v1, -2.0", {0x3c003c00}, 0},
      {"navi31", "v_dot2_bf16_bf16 v0, v1, v1, v2", {0x3fc1, 0}, 0xaaaa4011},
  });
}

TEST(Alu, DualIssueReadsBeforeItWrites) {
  check({{"navi31", "v_dual_mov_b32 v1, v0 :: v_dual_add_nc_u32 v0, v1, v2", {1, 2}, 3},
         {"gfx1201",
          "v_dual_fmamk_f32 v0, v1, 0x40400000, v2 :: v_dual_mov_b32 v5, v3",
          {0x40000000, 0x3f800000},
          0x40e00000}},
        32);
}

TEST(Alu, Scalars) {
  check({
      {"navi21", "s_add_u32 s4, s1, s2; s_addc_u32 s4, 0, 0; v_mov_b32 v0, s4", {0xffffffff, 1}, 1},
      {"navi21", "s_add_i32 s4, s1, s2; v_mov_b32 v0, src_scc", {0xffffffff, 1}, 0},
      {"navi21", "s_bfe_i32 s4, s1, 0x40004; v_mov_b32 v0, s4", {0x90}, 0xfffffff9},
      {"navi21", "s_cmpk_lt_u32 s1, 0x8000; s_cselect_b32 s4, 1, 2; v_mov_b32 v0, s4", {5}, 1},
      {"navi21", "s_cmpk_lt_i32 s1, 0x8000; s_cselect_b32 s4, 1, 2; v_mov_b32 v0, s4", {5}, 2},
      {"navi21", "s_mov_b64 s[4:5], 0x80000000; v_mov_b32 v0, s5", {}, 0},
      {"navi21", "s_andn2_saveexec_b64 s[4:5], -1; v_mov_b32 v0, 1; s_mov_b64 exec, s[4:5]", {}, kOld},
      {"navi21",
       "s_mov_b32 s4, 0; loop: s_add_u32 s4, s4, s1; s_sub_u32 s1, s1, 1; s_cbranch_scc0 loop; v_mov_b32 v0, s4",
       {4},
       10},
      {"navi31", "s_mov_b32 m0, s1; s_mov_b32 null, s2; v_add_nc_u32 v0, m0, null", {4, 5}, 4},
      {"strix1", "s_mul_f16 s4, s1, s2; v_mov_b32 v0, s4", {0x11114000, 0x4200}, 0x4600},
      {"gfx1201", "s_cmp_nlt_f32 s1, s2; v_mov_b32 v0, src_scc", {0x7fc00000}, 1},
  });
}

}  // namespace
}  // namespace halfwave::vgpu::test
