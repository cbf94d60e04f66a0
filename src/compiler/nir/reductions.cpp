// SPDX-License-Identifier: MIT
#include "compiler/nir/reductions.h"

#include <algorithm>

#include "compiler/analysis/loops.h"
#include "compiler/nir/shuffles.h"

namespace halfwave {
namespace {

// Each value needs a lane of its own in a row.
constexpr std::size_t kMaxShared = 8;

constexpr Refusal kInactiveLanes{"some lanes may be inactive here",
                                 "reduce outside any branch that differs between lanes, in whole subgroups"};

using Group = std::vector<nir_intrinsic_instr*>;

nir_intrinsic_instr* as_reduction(nir_instr* instr, unsigned wave_size) {
  if (instr->type != nir_instr_type_intrinsic) return nullptr;
  nir_intrinsic_instr* reduce = nir_instr_as_intrinsic(instr);
  if (reduce->intrinsic != nir_intrinsic_reduce || reduce->def.bit_size != 32 || !reduce->src[0].ssa->divergent)
    return nullptr;
  const unsigned cluster = nir_intrinsic_cluster_size(reduce);
  return (cluster == 0 || cluster >= wave_size) && nir_intrinsic_reduction_op(reduce) != nir_op_imul ? reduce : nullptr;
}

// Moves what `later` reduces before the group, unless it needs one of their results or memory that may have changed.
bool join(Group& group, nir_intrinsic_instr* later, unsigned last_effect) {
  nir_instr* first = &group[0]->instr;
  const auto may_move = [&](nir_instr* instr) {
    const nir_intrinsic_instr* load = instr->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(instr) : nullptr;
    return is_movable(instr) || (load && load->intrinsic == nir_intrinsic_load_shared && last_effect < first->index &&
                                 !(nir_intrinsic_access(load) & (ACCESS_VOLATILE | ACCESS_ATOMIC)));
  };
  if (group.size() == kMaxShared || nir_intrinsic_reduction_op(later) != nir_intrinsic_reduction_op(group[0]))
    return false;
  std::vector<nir_instr*> cone =
      cone_of(&later->instr, [&](const nir_instr* instr) { return instr->index >= first->index; }, may_move);
  if (cone.empty()) return false;
  std::ranges::sort(cone, {}, &nir_instr::index);
  for (nir_instr* instr : std::span(cone).first(cone.size() - 1)) {
    nir_instr_move(nir_before_instr(first), instr);
    instr->index = first->index - 1;
  }
  group.push_back(later);
  return true;
}

void share(const PassContext& context, const Group& group) {
  nir_builder b = nir_builder_at(nir_before_instr(&group[0]->instr));
  b.fp_math_ctrl = nir_fp_no_fast_math;
  const auto op = static_cast<nir_op>(nir_intrinsic_reduction_op(group[0]));
  std::vector<nir_def*> values(group.size());
  std::ranges::transform(group, values.begin(), [](const nir_intrinsic_instr* each) { return each->src[0].ssa; });

  const unsigned last_bit = context.chip.swaps_wave_halves() ? context.wave_size / 2 : 16;
  for (unsigned bit = 1; bit <= last_bit; bit *= 2) {
    std::vector<nir_def*> next;
    for (std::size_t i = 0; i < values.size(); i++) {
      nir_def* both = nir_build_alu2(&b, op, from_partner(&b, values[i], bit), values[i]);
      if (i % 2 == 0) {
        next.push_back(both);
        continue;
      }
      // A pattern such as 0xaaaaaaaa, of the lanes that have the bit.
      const std::uint64_t lanes = ~(UINT64_MAX / ((std::uint64_t{1} << bit) + 1));
      nir_def* has_bit = nir_inverse_ballot(&b, nir_imm_intN_t(&b, lanes, context.wave_size));
      next.back() = nir_bcsel(&b, has_bit, both, next.back());
    }
    values = next;
  }
  for (int lane = 0; nir_intrinsic_instr* reduce : group) {
    nir_def* result = nir_read_invocation(&b, values[0], nir_imm_int(&b, lane));
    if (2 * last_bit < context.wave_size)
      result = nir_build_alu2(&b, op, result, nir_read_invocation(&b, values[0], nir_imm_int(&b, 32 + lane)));
    context.made(Rule::ShareReduction, &reduce->instr);
    nir_def_rewrite_uses(&reduce->def, result);
    lane++;
  }
}

std::vector<Group> groups_of(nir_block* block, unsigned wave_size) {
  std::vector<Group> groups;
  unsigned last_effect = 0;
  nir_foreach_instr_safe (instr, block) {
    if (nir_intrinsic_instr* reduce = as_reduction(instr, wave_size)) {
      if (groups.empty() || !join(groups.back(), reduce, last_effect)) groups.push_back({reduce});
    } else if (has_effect(instr)) {
      last_effect = instr->index;
    }
  }
  return groups;
}

}  // namespace

bool share_reductions(const PassContext& context) {
  // RADV dispatches its own shaders with partial workgroups too.
  if (context.nir->info.internal) return false;
  nir_metadata_require(context.impl, nir_metadata_divergence | nir_metadata_instr_index);
  const bool has_whole_waves = nir_static_workgroup_size(context.nir) % context.wave_size == 0;
  bool progress = false;
  nir_foreach_block (block, context.impl) {
    if (has_whole_waves && !block->divergent) {
      for (const Group& group : groups_of(block, context.wave_size)) {
        // Before GFX10, ACO takes the last two steps of one value by broadcasts, which NIR cannot say.
        if (group.size() == 1 && context.chip.level < GFX10 && !context.settings.eager) continue;
        share(context, group);
        progress = true;
      }
    } else if (context.explains()) {
      nir_foreach_instr (instr, block) {
        if (as_reduction(instr, context.wave_size)) context.missed(Rule::ShareReduction, instr, kInactiveLanes);
      }
    }
  }
  return progress;
}

}  // namespace halfwave
