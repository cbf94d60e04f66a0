// SPDX-License-Identifier: MIT
#include "compiler/nir/loads/loads.h"
#include "compiler/nir/loads/safety.h"

namespace halfwave {
namespace {

// Such a side is an option, which may never be taken. One that does more is likely to be the shader's body.
bool only_computes(nir_block* side) {
  bool computes = nir_cf_node_is_last(&side->cf_node);
  nir_foreach_instr (instr, side) computes &= is_movable(instr) || loads::place_of(instr);
  return computes;
}

nir_block* only_reading_side(nir_def* def, nir_if* branch) {
  for (nir_block* side : {nir_if_first_then_block(branch), nir_if_first_else_block(branch)}) {
    bool holds_all = true;
    nir_foreach_use_including_if (use, def) holds_all &= nir_src_get_block(use) == side;
    if (holds_all && only_computes(side)) return side;
  }
  return nullptr;
}

}  // namespace

bool sink_scalar_loads(const PassContext& context) {
  nir_metadata_require(context.impl, nir_metadata_block_index | nir_metadata_divergence);
  bool progress = false;
  nir_foreach_block (block, context.impl) {
    nir_if* branch = nir_block_get_following_if(block);
    if (!branch || branch->condition.ssa->divergent || is_guard(&branch->cf_node)) continue;
    // If the block waits for another scalar load, this one arrives with it for free.
    std::vector<std::pair<nir_instr*, nir_block*>> moves;
    bool waits = false;
    nir_foreach_instr (instr, block) {
      if (!loads::place_of(instr)) continue;
      nir_block* side = only_reading_side(nir_instr_def(instr), branch);
      waits |= side == nullptr;
      moves.emplace_back(instr, side);
    }
    if (waits) continue;
    for (const auto& [load, side] : moves) {
      nir_instr_move(nir_after_phis(side), load);
      context.made(Rule::SinkLoad, load);
      progress = true;
    }
  }
  return progress;
}

}  // namespace halfwave
