// SPDX-License-Identifier: MIT
#include "compiler/analysis/quads.h"

#include <algorithm>
#include <utility>

#include "compiler/analysis/loops.h"

namespace halfwave {
namespace {

// Each round carries what it learns once more around the loops.
constexpr unsigned kMaxRounds = 12;
constexpr unsigned kQuad = 4;

// The bits in which a swizzle's partner differs, if it only flips some.
unsigned flipped_bits(const nir_intrinsic_instr* swizzle) {
  constexpr unsigned kKeepAllBits = 0x1f, kXorShift = 10;
  if (!swizzle || swizzle->intrinsic != nir_intrinsic_masked_swizzle_amd) return 0;
  const unsigned mask = nir_intrinsic_swizzle_mask(swizzle);
  return mask % (1 << kXorShift) == kKeepAllBits ? mask >> kXorShift : 0;
}

unsigned partner_in_quad(const nir_intrinsic_instr* swap) {
  switch (swap ? swap->intrinsic : nir_num_intrinsics) {
    case nir_intrinsic_quad_swap_horizontal: return 1;
    case nir_intrinsic_quad_swap_vertical: return 2;
    case nir_intrinsic_quad_swap_diagonal: return 3;
    default: return flipped_bits(swap) < kQuad ? flipped_bits(swap) : 0;
  }
}

bool reduces_quads(const nir_intrinsic_instr* reduce) {
  return reduce->intrinsic == nir_intrinsic_reduce && nir_intrinsic_cluster_size(reduce) >= kQuad;
}

}  // namespace

bool mixes_quad(const nir_instr* instr) {
  const nir_intrinsic_instr* intrinsic =
      instr->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(instr) : nullptr;
  return intrinsic && (partner_in_quad(intrinsic) || reduces_quads(intrinsic)) && intrinsic->def.divergent;
}

Quads::Quads(const nir_shader* nir, nir_function_impl* impl, const nir_if* trusted)
    : trusted_(trusted),
      has_ids_in_order_(nir->info.workgroup_size[0] % kQuad == 0 &&
                        nir->info.derivative_group == DERIVATIVE_GROUP_NONE),
      is_whole_(impl->num_blocks),
      sameness_(impl->ssa_alloc, kSame) {
  // All start as the same, so that a loop can carry such a value.
  bool changed = true;
  for (unsigned round = 0; changed && round < kMaxRounds; round++) {
    changed = false;
    mark_whole_blocks(&impl->body, nir_static_workgroup_size(nir) % kQuad == 0);
    nir_foreach_block (block, impl) {
      nir_foreach_instr (instr, block) {
        const nir_def* def = nir_instr_def(instr);
        if (!def || sameness_[def->index] == 0) continue;
        const Sameness now = sameness_[def->index] & sameness_of(instr);
        changed |= std::exchange(sameness_[def->index], now) != now;
      }
    }
  }
  if (changed) sameness_.clear();
}

bool Quads::may_split(nir_cf_node* node) const {
  if (node->type == nir_cf_node_loop) return nir_loop_is_divergent(nir_cf_node_as_loop(node));
  return nir_cf_node_as_if(node) != trusted_ && !is_same(nir_cf_node_as_if(node)->condition.ssa);
}

void Quads::mark_whole_blocks(exec_list* list, bool is_whole) {
  foreach_list_typed(nir_cf_node, node, node, list) {
    if (node->type == nir_cf_node_block) {
      is_whole_[nir_cf_node_as_block(node)->index] = is_whole;
    } else if (node->type == nir_cf_node_loop) {
      mark_whole_blocks(&nir_cf_node_as_loop(node)->body, is_whole && !may_split(node));
    } else {
      nir_if* branch = nir_cf_node_as_if(node);
      const bool stays_whole = is_whole && !may_split(node);
      mark_whole_blocks(&branch->then_list, stays_whole);
      mark_whole_blocks(&branch->else_list, stays_whole);
    }
  }
}

Quads::Sameness Quads::sameness_of(nir_instr* instr) const {
  nir_def* def = nir_instr_def(instr);
  if (instr->type == nir_instr_type_load_const) return kSame;
  if (!is_whole(instr->block)) return 0;
  if (!def->divergent) return kSame;
  switch (instr->type) {
    case nir_instr_type_phi: {
      nir_cf_node* before = nir_cf_node_prev(&instr->block->cf_node);
      return before && may_split(before) ? 0 : of_sources(instr);
    }
    case nir_instr_type_alu: return of_sources(instr) | (def->num_components == 1 ? of_operation({def, 0}) : 0);
    case nir_instr_type_intrinsic: return of_intrinsic(nir_instr_as_intrinsic(instr));
    default: return 0;
  }
}

Quads::Sameness Quads::of_sources(nir_instr* instr) const {
  Sameness all = kSame;
  for_each_source(instr, [&](const nir_def* source) { all &= sameness_[source->index]; });
  return all;
}

// x + partner(x), and id / 4.
Quads::Sameness Quads::of_operation(Lane lane) const {
  const nir_op_info& info = nir_op_infos[lane.op()];
  if (info.num_inputs < 2 || info.input_sizes[0] != 0) return 0;
  for (unsigned i = 0; i < 2; i++) {
    const Lane own = lane.source(i), other = lane.source(1 - i);
    const nir_intrinsic_instr* swap = nir_def_as_intrinsic_or_null(other.def);
    const unsigned partner = partner_in_quad(swap);
    if (partner && info.num_inputs == 2 && (info.algebraic_properties & NIR_OP_IS_2SRC_COMMUTATIVE) &&
        Lane::of(swap->src[0].ssa, other.component) == own) {
      const Sameness before = sameness_[own.def->index];
      return partner == kSame ? (before ? kSame : 0) : before | partner;
    }
    if (!other.is_constant() || !is_lane_number(own)) continue;
    const bool shifts = i == 0 && (lane.op() == nir_op_ushr || lane.op() == nir_op_ubfe);
    if (shifts ? other.as_uint() % 32 >= 2 && (lane.op() == nir_op_ushr || lane.source(2).is_constant())
               : lane.op() == nir_op_iand && other.as_uint() % kQuad == 0)
      return kSame;
  }
  return 0;
}

Quads::Sameness Quads::of_intrinsic(nir_intrinsic_instr* intrinsic) const {
  if (reduces_quads(intrinsic)) return kSame;
  switch (intrinsic->intrinsic) {
    case nir_intrinsic_load_shared:
    case nir_intrinsic_load_shared2_amd:
    case nir_intrinsic_load_ssbo:
    case nir_intrinsic_load_ubo: return of_sources(&intrinsic->instr);
    // Another quad may be inactive, and its registers hold anything.
    default: return partner_in_quad(intrinsic) ? of_sources(&intrinsic->instr) : 0;
  }
}

// Whether only its lowest two bits differ within a quad. A compute shader's only vector arguments are its IDs.
bool Quads::is_lane_number(Lane lane) const {
  if (lane.op() == nir_op_iand) {
    const unsigned mask = lane.source(0).is_constant() ? 0 : 1;
    return lane.source(mask).is_constant() && !lane.source(1 - mask).alu() && is_lane_number(lane.source(1 - mask));
  }
  const nir_intrinsic_instr* id = nir_def_as_intrinsic_or_null(lane.def);
  if (!id || id->intrinsic != nir_intrinsic_mbcnt_amd)
    return id && id->intrinsic == nir_intrinsic_load_vector_arg_amd && has_ids_in_order_;
  return nir_src_is_const(id->src[0]) && nir_src_as_int(id->src[0]) == -1 && nir_src_is_const(id->src[1]) &&
         nir_src_as_uint(id->src[1]) % kQuad == 0;
}

}  // namespace halfwave
