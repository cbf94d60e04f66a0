// SPDX-License-Identifier: MIT
#include "compiler/nir/lookups.h"

#include <algorithm>

#include "compiler/nir/fields.h"

namespace halfwave {
namespace {

nir_intrinsic_instr* as_lds_load(Lane lane) {
  nir_intrinsic_instr* load = nir_def_as_intrinsic_or_null(lane.def);
  return load && load->intrinsic == nir_intrinsic_load_shared && lane.def->num_components == 1 ? load : nullptr;
}

void shorten_index(const PassContext& context, const LaneMap<unsigned>& reads, nir_intrinsic_instr* load) {
  const std::optional<Field> field = find_byte_field(context, reads, Lane::of(load->src[0].ssa), false);
  if (!field || field->is_signed || field->shift != 0 || field->word.bits() != 32) return;
  nir_builder b = nir_builder_at(nir_before_instr(&load->instr));
  nir_src_rewrite(&load->src[0], nir_ubfe_imm(&b, field->word.read(&b), field->offset, field->width));
}

}  // namespace

bool gather_bytes(const PassContext& context) {
  if (!context.chip.loads_halves()) return false;
  nir_metadata_require(context.impl, nir_metadata_divergence);
  std::optional<LaneMap<unsigned>> reads;
  for_each_alu_lane(context.impl, [&](Lane word) {
    if (word.op() != nir_op_pack_32_4x8 || !word.def->divergent) return;
    const nir_alu_src& vector = word.alu()->src[0];
    std::array<Lane, 4> bytes;
    for (unsigned i = 0; i < bytes.size(); i++) bytes[i] = Lane::of(vector.src.ssa, vector.swizzle[i]);
    if (!std::ranges::all_of(bytes, as_lds_load)) return;

    if (!reads) reads = count_reads(context.impl);
    for (const Lane byte : bytes) shorten_index(context, *reads, as_lds_load(byte));
    nir_builder b = nir_builder_at(nir_before_instr(word.instr()));
    const auto halves = [&](unsigned low) {
      nir_def* first = nir_u2u16(&b, bytes[low].def);
      return nir_pack_32_2x16_split(&b, first, nir_u2u16(&b, bytes[low + 2].def));
    };
    nir_def* odd = nir_ishl_imm(&b, halves(1), 8);
    nir_def_rewrite_uses(word.def, nir_ior(&b, odd, halves(0)));
    context.made(Rule::GatherBytes, word.instr());
  });
  return reads.has_value();
}

}  // namespace halfwave
