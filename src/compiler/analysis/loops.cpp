// SPDX-License-Identifier: MIT
#include "compiler/analysis/loops.h"

#include <algorithm>

#include "compiler/target/frequency.h"

namespace halfwave {
namespace {

constexpr unsigned kMaxSteps = 32;
// make_available() recurses along such a chain.
constexpr unsigned kLongestMovedChain = 64;

}  // namespace

nir_loop* innermost_loop(const nir_block* block) {
  nir_cf_node* node = block->cf_node.parent;
  while (node && node->type != nir_cf_node_loop) node = node->parent;
  return node ? nir_cf_node_as_loop(node) : nullptr;
}

unsigned loop_depth(const nir_block* block) {
  unsigned depth = 0;
  for (const nir_cf_node* node = block->cf_node.parent; node; node = node->parent)
    depth += node->type == nir_cf_node_loop;
  return depth;
}

nir_block* preheader(nir_loop* loop) { return nir_cf_node_as_block(nir_cf_node_prev(&loop->cf_node)); }

bool is_inside(const nir_block* block, nir_loop* loop) {
  return !loop ||
         (block->index >= nir_loop_first_block(loop)->index && block->index <= nir_loop_last_block(loop)->index);
}

std::vector<nir_loop*> loops_of(nir_function_impl* impl) {
  std::vector<nir_loop*> loops;
  nir_foreach_block (block, impl) {
    if (nir_loop* loop = nir_block_get_following_loop(block)) loops.push_back(loop);
  }
  return loops;
}

bool has_one_way_back(nir_loop* loop) {
  return nir_block_num_preds(nir_loop_first_block(loop)) == 2 && !nir_block_ends_in_jump(nir_loop_last_block(loop)) &&
         nir_block_num_preds(nir_loop_last_block(loop)) > 0;
}

bool has_barrier(nir_loop* loop) {
  nir_foreach_block_in_cf_node(block, &loop->cf_node) {
    nir_foreach_instr (instr, block) {
      if (is_barrier(instr)) return true;
    }
  }
  return false;
}

bool is_movable(nir_instr* instr) {
  if (instr->type == nir_instr_type_tex || instr->type == nir_instr_type_deref) return false;
  if (instr->type == nir_instr_type_intrinsic) {
    const nir_intrinsic_instr* intrinsic = nir_instr_as_intrinsic(instr);
    if (nir_intrinsic_has_access(intrinsic) && !(nir_intrinsic_access(intrinsic) & ACCESS_SMEM_AMD)) return false;
  }
  return nir_instr_can_speculate(instr);
}

void make_available(nir_def* def, nir_block* block) {
  nir_instr* instr = nir_def_instr(def);
  if (nir_block_dominates(instr->block, block)) return;
  assert(is_movable(instr) && nir_block_dominates(block, instr->block));
  for_each_source(instr, [&](nir_def* source) { make_available(source, block); });
  nir_instr_move(nir_after_block_before_jump(block), instr);
}

std::optional<Lane> start_of(Lane lane) {
  nir_loop* loop = nir_def_is_phi(lane.def) ? innermost_loop(lane.instr()->block) : nullptr;
  if (!loop || lane.instr()->block != nir_loop_first_block(loop)) return std::nullopt;
  return Lane::of(nir_phi_get_src_from_block(nir_def_as_phi(lane.def), preheader(loop))->src.ssa, lane.component);
}

Invariance::Invariance(nir_function_impl* impl) : depths_(impl->ssa_alloc) {
  std::vector<unsigned> chain(impl->ssa_alloc);
  nir_foreach_block (block, impl) {
    const unsigned here = loop_depth(block);
    nir_foreach_instr (instr, block) {
      nir_def* def = nir_instr_def(instr);
      if (!def || here == 0) continue;
      unsigned deepest = 0, longest = 0;
      const bool moves = is_movable(instr);
      if (moves) {
        for_each_source(instr, [&](nir_def* source) {
          deepest = std::max(deepest, depth(source, block));
          longest = std::max(longest, chain[source->index]);
        });
      }
      depths_[def->index] = moves && longest < kLongestMovedChain ? deepest : here;
      chain[def->index] = depths_[def->index] < here ? longest + 1 : 0;
    }
  }
}

unsigned Invariance::depth(nir_def* def, const nir_block* use) const {
  if (nir_def_block(def) == use) return depths_[def->index];
  nir_loop* shared = innermost_loop(nir_def_block(def));
  if (is_inside(use, shared)) return depths_[def->index];
  // What has left a loop stays behind it.
  while (!is_inside(use, shared)) shared = innermost_loop(preheader(shared));
  return shared ? loop_depth(nir_loop_first_block(shared)) : 0;
}

bool Invariance::is_optional(const nir_block* block) const {
  nir_cf_node* node = block->cf_node.parent;
  if (node->type != nir_cf_node_if) return false;
  if (const auto known = is_optional_.find(node); known != is_optional_.end()) return known->second;
  nir_src* condition = &nir_cf_node_as_if(node)->condition;
  const bool is_flag =
      !is_guard(node) && !nir_src_is_divergent(condition) && depth(condition->ssa, block) < loop_depth(block);
  return is_optional_[node] = is_flag || is_optional(nir_cf_node_as_block(nir_cf_node_prev(node)));
}

std::optional<Induction> Invariance::as_induction(nir_phi_instr* phi) const {
  nir_block* header = phi->instr.block;
  nir_loop* loop = innermost_loop(header);
  if (!loop || header != nir_loop_first_block(loop) || nir_block_num_preds(header) != 2 ||
      phi->def.num_components != 1 || phi->def.bit_size != 32) {
    return std::nullopt;
  }
  Induction induction{loop, nullptr, {}};
  Lane sum;
  nir_foreach_phi_src (src, phi) {
    if (src->pred == preheader(loop)) {
      induction.start = src->src.ssa;
    } else {
      sum = {src->src.ssa, 0};
    }
  }
  const unsigned here = loop_depth(header);
  const auto is_step = [&](Lane lane) { return depth(lane.def, header) < here; };
  while (sum.def != &phi->def) {
    if (sum.op() != nir_op_iadd || induction.steps.size() == kMaxSteps) return std::nullopt;
    const unsigned step = is_step(sum.source(1)) ? 1 : 0;
    if (!is_step(sum.source(step))) return std::nullopt;
    induction.steps.push_back(sum.source(step));
    sum = sum.source(1 - step);
  }
  return induction;
}

nir_def* add_counter(nir_loop* loop) {
  nir_block* header = nir_loop_first_block(loop);
  assert(nir_block_num_preds(header) == 2);
  nir_builder b = nir_builder_at(nir_before_block(header));
  nir_phi_instr* phi = nir_phi_instr_create(b.shader);
  nir_def_init(&phi->instr, &phi->def, 1, 32);
  nir_foreach_phi_src (src, nir_instr_as_phi(nir_block_first_instr(header))) {
    b.cursor = nir_after_block_before_jump(src->pred);
    nir_phi_instr_add_src(phi, src->pred,
                          src->pred == preheader(loop) ? nir_imm_int(&b, 0) : nir_iadd_imm(&b, &phi->def, 1));
  }
  nir_instr_insert(nir_before_block(header), &phi->instr);
  return &phi->def;
}

}  // namespace halfwave
