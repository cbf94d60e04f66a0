// SPDX-License-Identifier: MIT
#include "compiler/nir/flags.h"

#include "compiler/analysis/lanes.h"

namespace halfwave {
namespace {

constexpr unsigned kMaxDepth = 5;

struct Flag {
  static Flag of(nir_def* def, bool holds) {
    for (; Lane{def, 0}.op() == nir_op_inot && Lane{def, 0}.source(0).def->num_components == 1; holds = !holds)
      def = Lane{def, 0}.source(0).def;
    return {def, holds};
  }

  bool is_impossible() const { return nir_def_is_const(def) && (Lane{def, 0}.as_uint() != 0) != holds; }
  // A phi at the top of a loop has values of two iterations.
  bool is_merged() const { return nir_def_is_phi(def) && nir_cf_node_prev(&nir_def_block(def)->cf_node); }

  nir_def* def;
  bool holds;
};

Lane given(Lane value, Flag flag, unsigned depth) {
  if (depth == kMaxDepth) return value;
  if (value.op() == nir_op_bcsel) {
    const Flag tested = Flag::of(value.source(0).def, true);
    const bool is_known = tested.def == flag.def && tested.def->num_components == 1;
    return is_known ? given(value.source(tested.holds == flag.holds ? 1 : 2), flag, depth + 1) : value;
  }
  if (!nir_def_is_phi(value.def) || !flag.is_merged() || value.instr()->block != nir_def_block(flag.def)) return value;
  Lane only;
  nir_foreach_phi_src (source, nir_def_as_phi(value.def)) {
    const Flag there =
        Flag::of(nir_phi_get_src_from_block(nir_def_as_phi(flag.def), source->pred)->src.ssa, flag.holds);
    if (there.is_impossible()) continue;
    const Lane each = given(Lane::of(source->src.ssa, value.component), there, depth + 1);
    if (only && each != only) return value;
    only = each;
  }
  return only && nir_block_dominates(only.instr()->block, value.instr()->block) ? only : value;
}

bool forward(const PassContext& context, Flag flag, const nir_block* first, const nir_block* last) {
  bool progress = false;
  nir_foreach_phi (phi, nir_def_block(flag.def)) {
    const Lane value = given({&phi->def, 0}, flag, 0);
    if (value.def == &phi->def || phi->def.num_components > 1) continue;
    nir_foreach_use_including_if_safe(use, &phi->def) {
      const unsigned place = nir_src_get_block(use)->index;
      if (place < first->index || place > last->index) continue;
      nir_builder b = nir_builder_at(nir_after_phis(phi->instr.block));
      nir_src_rewrite(use, value.read(&b));
      context.made(Rule::SeeThroughFlag, value.instr());
      progress = true;
    }
  }
  return progress;
}

}  // namespace

bool see_through_flags(const PassContext& context) {
  bool progress = false;
  nir_foreach_block (block, context.impl) {
    nir_if* branch = nir_block_get_following_if(block);
    const Flag flag = branch ? Flag::of(branch->condition.ssa, true) : Flag{};
    if (!branch || !flag.is_merged()) continue;
    nir_metadata_require(context.impl, nir_metadata_dominance);
    progress |= forward(context, flag, nir_if_first_then_block(branch), nir_if_last_then_block(branch));
    progress |=
        forward(context, {flag.def, !flag.holds}, nir_if_first_else_block(branch), nir_if_last_else_block(branch));
  }
  if (!progress) return false;
  nir_opt_copy_prop(context.nir);
  nir_opt_remove_phis(context.nir);
  return true;
}

}  // namespace halfwave
