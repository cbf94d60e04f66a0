// SPDX-License-Identifier: MIT
#include "compiler/analysis/float_rules.h"
#include "compiler/nir/fields.h"
#include "compiler/nir/integers/integers.h"
#include "compiler/nir/integers/polynomial.h"

namespace halfwave {
namespace {

// ACO takes an absolute value by a multiplication, so only a width that keeps its denormals may have a mask instead.
constexpr Refusal kFlushes{"the absolute value flushes denormals, and a mask would not",
                           "mask the sign bit as an integer"};

// In each half or word of `lane`, nothing but the sign of another.
bool is_sign_of_another(Lane lane, std::uint32_t signs) {
  return lane.op() == nir_op_iand && lane.source(1).is_constant() && lane.source(1).as_uint() == signs;
}

nir_def* copy_sign(const PassContext& context, const FloatRules& floats, nir_builder* b, Lane lane) {
  for (unsigned side = 0; side < 2; side++) {
    const Lane magnitude = lane.source(side), sign = lane.source(1 - side);
    const bool is_pair = magnitude.op() == nir_op_pack_32_2x16_split;
    const Lane low = is_pair ? magnitude.source(0) : magnitude, high = is_pair ? magnitude.source(1) : magnitude;
    const std::uint32_t signs = is_pair ? 0x80008000 : 1u << (lane.bits() - 1);
    if (low.op() != nir_op_fabs || high.op() != nir_op_fabs || !is_sign_of_another(sign, signs)) continue;
    if (!floats.keeps_denormals(low.bits())) {
      context.missed(Rule::CopySign, lane.instr(), kFlushes);
      return nullptr;
    }
    nir_def* value = low.source(0).read(b);
    if (is_pair) value = nir_pack_32_2x16_split(b, value, high.source(0).read(b));
    nir_def* mask = nir_imm_intN_t(b, signs, lane.bits());
    context.made(Rule::CopySign, lane.instr());
    return nir_bitfield_select(b, mask, sign.source(0).read(b), value);
  }
  return nullptr;
}

// ACO reads a shift's count from a half as it is.
bool is_shift_count(const nir_def* def) {
  nir_foreach_use (use, def) {
    nir_def* reader = nir_instr_def(nir_src_parent_instr(use));
    const nir_op op = reader ? Lane{reader}.op() : nir_op_mov;
    if ((op == nir_op_ishl || op == nir_op_ushr || op == nir_op_ishr) && reader->bit_size < def->bit_size) return true;
  }
  return false;
}

// NIR joins the shifts and masks of one width itself.
bool widens_computed_bits(Lane lane) {
  if (!integers::is_conversion(lane) || lane.bits() != 32 || is_shift_count(lane.def)) return false;
  const nir_op op = lane.source(0).op();
  return op == nir_op_iand || op == nir_op_ushr || op == nir_op_ishr;
}

nir_def* extract_field(const PassContext& context, const LaneMap<unsigned>& reads, nir_builder* b, Lane lane) {
  const std::optional<Field> field = find_field(context, reads, lane, true);
  if (!field || field->shift != 0 || field->word.bits() < 16 ||
      (reads.at(lane.source(0)) > 1 && !context.settings.eager))
    return nullptr;
  context.made(Rule::NarrowField, lane.instr());
  nir_def* word = field->word.read(b);
  if (word->bit_size == 16) word = nir_pack_32_2x16_split(b, word, nir_undef(b, 1, 16));
  return field->is_signed ? nir_ibfe_imm(b, word, field->offset, field->width)
                          : nir_ubfe_imm(b, word, field->offset, field->width);
}

}  // namespace

bool select_bits(const PassContext& context) {
  const FloatRules floats(context.nir, context.impl);
  std::optional<LaneMap<unsigned>> reads;
  bool progress = false;
  for_each_alu_lane(context.impl, [&](Lane first) {
    const bool joins = (first.op() == nir_op_ior || first.op() == nir_op_ixor || first.op() == nir_op_iadd) &&
                       (first.bits() == 16 || first.bits() == 32);
    if (first.component > 0 || (!joins && !widens_computed_bits(first))) return;
    if (!joins && !reads) reads = count_reads(context.impl);
    progress |= rewrite_lanes(first.def, [&](nir_builder* b, Lane lane) {
      return joins ? copy_sign(context, floats, b, lane) : extract_field(context, *reads, b, lane);
    });
  });
  return progress;
}

}  // namespace halfwave
