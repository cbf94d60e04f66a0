// SPDX-License-Identifier: MIT

#include "compiler/analysis/lanes.h"

#include <array>

namespace halfwave {

SignedLane SignedLane::of(Lane lane) {
  bool negated = false;
  for (; lane.op() == nir_op_fneg; lane = lane.source(0)) negated = !negated;
  return {lane, negated};
}

LaneMap<unsigned> count_reads(nir_function_impl* impl) {
  LaneMap<unsigned> reads(impl, 0);
  nir_foreach_block (block, impl) {
    nir_foreach_instr (instr, block) {
      if (!is_move(instr)) for_each_source_lane(instr, [&](Lane lane) { reads[lane]++; });
    }
    if (nir_if* branch = nir_block_get_following_if(block)) reads[Lane::of(branch->condition.ssa)]++;
  }
  return reads;
}

void replace_lanes(nir_builder* b, nir_def* def, std::span<nir_def* const> values) {
  assert(values.size() >= def->num_components);
  if (def->num_components == 1) {
    nir_def_rewrite_uses(def, values[0]);
    return;
  }
  std::array<nir_scalar, NIR_MAX_VEC_COMPONENTS> lanes{};
  for (unsigned c = 0; c < def->num_components; c++)
    lanes[c] = values[c] ? nir_scalar{values[c], 0} : nir_scalar{def, c};
  nir_def_rewrite_uses_after(def, nir_vec_scalars(b, lanes.data(), def->num_components));
}

}  // namespace halfwave
