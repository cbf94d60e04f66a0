// SPDX-License-Identifier: MIT

// Selects the NIR opcodes that Halfwave adds, and v_perm. ACO's optimizer then folds modifiers, constants and op_sel
// into them.

#include <algorithm>
#include <array>

#include "aco_builder.h"
#include "compiler/aco/selection.h"
#include "halfwave/aco_hooks.h"

namespace halfwave {
namespace {

using aco::aco_opcode;

struct Selection {
  nir_op op;
  aco_opcode for_32_bits;
  aco_opcode for_16_bits = for_32_bits;
};

constexpr auto kSelections = std::to_array<Selection>({
    {nir_op_fmin3_amd, aco_opcode::v_min3_f32, aco_opcode::v_min3_f16},
    {nir_op_fmax3_amd, aco_opcode::v_max3_f32, aco_opcode::v_max3_f16},
    {nir_op_fmed3_amd, aco_opcode::v_med3_f32, aco_opcode::v_med3_f16},
    {nir_op_imin3_amd, aco_opcode::v_min3_i32, aco_opcode::v_min3_i16},
    {nir_op_imax3_amd, aco_opcode::v_max3_i32, aco_opcode::v_max3_i16},
    {nir_op_imed3_amd, aco_opcode::v_med3_i32, aco_opcode::v_med3_i16},
    {nir_op_umin3_amd, aco_opcode::v_min3_u32, aco_opcode::v_min3_u16},
    {nir_op_umax3_amd, aco_opcode::v_max3_u32, aco_opcode::v_max3_u16},
    {nir_op_umed3_amd, aco_opcode::v_med3_u32, aco_opcode::v_med3_u16},
    {nir_op_udot_8x4_amd, aco_opcode::v_dot8_u32_u4},
    {nir_op_sudot_8x4_amd, aco_opcode::v_dot8_i32_iu4},
    {nir_op_sdot_8x4_amd, aco_opcode::v_dot8_i32_i4},
    {nir_op_sad_4x8_amd, aco_opcode::v_sad_u8},
    {nir_op_sad_2x16_amd, aco_opcode::v_sad_u16},
    {nir_op_sad_1x32_amd, aco_opcode::v_sad_u32},
    {nir_op_imad_1x16_amd, aco_opcode::v_mad_i32_i16},
    {nir_op_umad_1x16_amd, aco_opcode::v_mad_u32_u16},
    {nir_op_average_4x8_amd, aco_opcode::v_lerp_u8},
    {nir_op_saturate_2x8_amd, aco_opcode::v_sat_pk_u8_i16},
    {nir_op_insert_f2u8_amd, aco_opcode::v_cvt_pk_u8_f32},
});

const Selection* find_selection(nir_op op) {
  const auto* found = std::ranges::find(kSelections, op, &Selection::op);
  return found == kSelections.end() ? nullptr : found;
}

aco::Temp read_source(aco::isel_context* ctx, const nir_alu_src& src) {
  const aco::Temp vector = aco::get_ssa_temp(ctx, src.src.ssa);
  const unsigned bytes = src.src.ssa->bit_size / 8;
  if (vector.type() == aco::RegType::vgpr) {
    return aco::emit_extract_vector(ctx, vector, src.swizzle[0], aco::RegClass::get(aco::RegType::vgpr, bytes));
  }
  const unsigned offset = src.swizzle[0] * bytes;
  aco::Temp dword = aco::emit_extract_vector(ctx, vector, offset / 4, aco::s1);
  if (offset % 4 != 0) {
    aco::Builder bld(ctx->program, ctx->block);
    dword = bld.pseudo(aco_opcode::p_extract, bld.def(aco::s1), bld.def(aco::s1, aco::scc), dword, aco::Operand::c32(1),
                       aco::Operand::c32(16), aco::Operand::zero());
  }
  return dword;
}

aco::Temp vector_source(aco::isel_context* ctx, const nir_alu_src& src) {
  return aco::as_vgpr(ctx, read_source(ctx, src));
}

// With room for one scalar source, ACO gives it to the first. The selector varies more, so it gets it.
bool select_permute(aco::isel_context* ctx, nir_alu_instr* alu) {
  if (ctx->program->halfwave->chip.max_scalar_sources() > 1 || !nir_src_is_const(alu->src[2].src)) return false;

  const aco::Temp high = vector_source(ctx, alu->src[0]), low = vector_source(ctx, alu->src[1]);
  aco::Builder bld(ctx->program, ctx->block);
  const aco::Temp selector = bld.copy(bld.def(aco::s1), aco::Operand::c32(nir_alu_src_as_uint(alu->src[2])));
  bld.vop3(aco_opcode::v_perm_b32, aco::Definition(aco::get_ssa_temp(ctx, &alu->def)), high, low, selector);
  return true;
}

// From GFX11 on there is one signed form, whose neg_lo says which factors have a sign.
void emit_dot8(aco::Builder& bld, nir_op op, aco_opcode opcode, aco::Definition result,
               const std::array<aco::Temp, 3>& sources) {
  constexpr unsigned kWholeRegisters = 0x7;
  const bool marks_signs = op != nir_op_udot_8x4_amd && bld.program->gfx_level >= GFX11;
  aco::Instruction* dot = bld.vop3p(marks_signs ? aco_opcode::v_dot8_i32_iu4 : opcode, result, sources[0], sources[1],
                                    sources[2], 0, kWholeRegisters);
  dot->valu().neg_lo[0] = marks_signs;
  dot->valu().neg_lo[1] = marks_signs && op == nir_op_sdot_8x4_amd;
}

}  // namespace

bool needs_vgpr(const nir_alu_instr* alu) { return find_selection(alu->op) != nullptr; }

bool machine::select_three_inputs(aco::isel_context* ctx, nir_alu_instr* alu) {
  if (alu->op == nir_op_byte_perm_amd) return select_permute(ctx, alu);
  const Selection* selection = find_selection(alu->op);
  if (!selection) return false;

  assert(alu->def.num_components == 1);
  assert(alu->def.bit_size == 32 || (alu->def.bit_size == 16 && ctx->program->gfx_level >= GFX9));
  std::array<aco::Temp, 3> sources;
  // Every chip can read one scalar source. The optimizer puts back any others that fit.
  bool has_scalar = false;
  for (unsigned i = 0; i < nir_op_infos[alu->op].num_inputs; i++) {
    sources[i] = has_scalar ? vector_source(ctx, alu->src[i]) : read_source(ctx, alu->src[i]);
    has_scalar |= sources[i].type() == aco::RegType::sgpr;
  }

  aco::Builder bld(ctx->program, ctx->block);
  bld.is_no_contract = nir_alu_instr_no_contract(alu);
  bld.is_no_reassoc = nir_alu_instr_no_reassoc(alu);
  bld.is_sz_preserve = nir_alu_instr_is_signed_zero_preserve(alu);
  bld.is_inf_preserve = nir_alu_instr_is_inf_preserve(alu);
  bld.is_nan_preserve = nir_alu_instr_is_nan_preserve(alu);
  const aco_opcode opcode = alu->def.bit_size == 32 ? selection->for_32_bits : selection->for_16_bits;
  const aco::Definition result(aco::get_ssa_temp(ctx, &alu->def));
  switch (aco::instr_info.format[static_cast<int>(opcode)]) {
    case aco::Format::VOP1: bld.vop1(opcode, result, sources[0]); break;
    case aco::Format::VOP3P: emit_dot8(bld, alu->op, opcode, result, sources); break;
    default: bld.vop3(opcode, result, sources[0], sources[1], sources[2]);
  }
  return true;
}

}  // namespace halfwave
