// SPDX-License-Identifier: MIT
#include "compiler/nir/lookups.h"

#include <algorithm>

#include "compiler/nir/dequant/field.h"

namespace halfwave {
namespace {

nir_intrinsic_instr* as_lds_load(Lane lane) {
  nir_intrinsic_instr* load = nir_def_as_intrinsic_or_null(lane.def);
  return load && load->intrinsic == nir_intrinsic_load_shared && lane.def->num_components == 1 ? load : nullptr;
}

void shorten_index(const PassContext& context, const LaneMap<unsigned>& reads, nir_intrinsic_instr* load) {
  const std::optional<dequant::Field> field = dequant::find_field(context, reads, Lane::of(load->src[0].ssa), false);
  if (!field || field->is_signed || field->shift != 0 || field->word.bits() != 32) return;
  nir_builder b = nir_builder_at(nir_before_instr(&load->instr));
  nir_src_rewrite(&load->src[0], nir_ubfe_imm(&b, field->word.read(&b), field->offset, field->width));
}

constexpr unsigned kMaxEntries = 16;
// Selections are as cheap for fewer.
constexpr unsigned kMinEntries = 6;

struct Decision {
  Lane index;
  std::int64_t limit;
  std::array<Lane, 2> outcomes;
};

// phi(if (index < limit) a else b)
std::optional<Decision> as_decision(Lane lane) {
  nir_cf_node* before = nir_def_is_phi(lane.def) && lane.def->num_components == 1
                            ? nir_cf_node_prev(&lane.instr()->block->cf_node)
                            : nullptr;
  if (!before || before->type != nir_cf_node_if) return std::nullopt;
  nir_if* branch = nir_cf_node_as_if(before);
  const Lane test = Lane::of(branch->condition.ssa);
  if (test.op() != nir_op_ilt || test.source(0).bits() != 32 || !test.source(1).is_constant() ||
      nir_block_num_preds(lane.instr()->block) != 2)
    return std::nullopt;
  const auto from = [&](nir_block* block) {
    return Lane::of(nir_phi_get_src_from_block(nir_def_as_phi(lane.def), block)->src.ssa);
  };
  return Decision{test.source(0),
                  test.source(1).as_int(),
                  {from(nir_if_last_then_block(branch)), from(nir_if_last_else_block(branch))}};
}

// Fills in the entries from `first` up to `end`. Each decision must divide them, so those outside equal the nearest.
bool read_table(Lane tree, Lane index, unsigned first, unsigned end, std::array<std::uint32_t, kMaxEntries / 4>& words,
                unsigned& entries) {
  if (tree.is_constant()) {
    for (unsigned i = first; i < end; i++) words[i / 4] |= tree.as_uint() << i % 4 * 8;
    entries++;
    return true;
  }
  const std::optional<Decision> decision = as_decision(tree);
  return decision && decision->index == index && decision->limit > first && decision->limit < end &&
         read_table(decision->outcomes[0], index, first, decision->limit, words, entries) &&
         read_table(decision->outcomes[1], index, decision->limit, end, words, entries);
}

bool permute_table(const PassContext& context, Lane tree) {
  const std::optional<Decision> root =
      tree.bits() == 8 && !nir_def_is_unused(tree.def) ? as_decision(tree) : std::nullopt;
  std::array<std::uint32_t, kMaxEntries / 4> words{};
  unsigned entries = 0;
  if (!root || !read_table(tree, root->index, 0, kMaxEntries, words, entries) || entries < kMinEntries) return false;
  nir_metadata_require(context.impl, nir_metadata_divergence);
  if (!root->index.def->divergent) return false;

  nir_builder b = nir_builder_at(nir_after_phis(tree.instr()->block));
  const auto number = [&](std::uint32_t value) { return nir_imm_int(&b, static_cast<int>(value)); };
  nir_def* positive = nir_imax_imm(&b, root->index.read(&b), 0);
  nir_def* index = nir_imin_imm(&b, positive, kMaxEntries - 1);
  nir_def* selector = nir_iand_imm(&b, index, kMaxEntries / 2 - 1);
  const auto half = [&](unsigned word) {
    nir_def* low = number(words[word]);
    return nir_byte_perm_amd(&b, number(words[word + 1]), low, selector);
  };
  const std::array halves = {half(0), half(2)};
  nir_def_rewrite_uses(tree.def,
                       nir_u2u8(&b, nir_bcsel(&b, nir_ult_imm(&b, index, kMaxEntries / 2), halves[0], halves[1])));
  context.made(Rule::ConstantTable, tree.instr());
  return true;
}

}  // namespace

// From the end, so that a whole tree comes before its parts.
bool permute_constant_tables(const PassContext& context) {
  bool progress = false;
  nir_foreach_block_reverse (block, context.impl) {
    nir_foreach_phi (phi, block) progress |= permute_table(context, {&phi->def, 0});
  }
  return progress;
}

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
