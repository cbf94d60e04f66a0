// SPDX-License-Identifier: MIT

#include "compiler/target/frequency.h"

#include <algorithm>
#include <cmath>

#include "nir.h"

namespace halfwave {
namespace {

constexpr double kUniformBranchTaken = 0.5;
constexpr double kDivergentBranchTaken = 0.75;
// Keeps weights far from overflowing a Cost.
constexpr int kDeepestLoop = 8;
constexpr double kWeightOfOneRun = 16;

// 8 for an outermost loop, then 4, then 2.
int trip_count(int depth) { return depth > kDeepestLoop ? 1 : std::max(16 >> depth, 2); }

bool holds_rotated_loop(nir_if* branch) {
  nir_cf_node* inner = nir_cf_node_next(&nir_if_first_else_block(branch)->cf_node);
  if (!inner) inner = nir_cf_node_next(&nir_if_first_then_block(branch)->cf_node);
  const nir_loop* loop = inner && inner->type == nir_cf_node_loop ? nir_cf_node_as_loop(inner) : nullptr;
  return loop && branch->control == nir_selection_control_dont_flatten && loop->partially_unrolled &&
         loop->control == nir_loop_control_dont_unroll;
}

}  // namespace

double runs_per_entry(const Nesting& inner, const Nesting& outer) {
  double runs = std::pow(kUniformBranchTaken, inner.uniform_branches - outer.uniform_branches) *
                std::pow(kDivergentBranchTaken, inner.divergent_branches - outer.divergent_branches);
  for (int depth = outer.loops + 1; depth <= inner.loops; depth++) runs *= trip_count(depth);
  return runs;
}

// RADV gives this hint to divergent branches alone.
void mark_as_guard(nir_if* branch) { branch->control = nir_selection_control_divergent_always_taken; }

bool is_guard(nir_cf_node* node) {
  const nir_if* branch = node->type == nir_cf_node_if ? nir_cf_node_as_if(node) : nullptr;
  return branch && branch->control == nir_selection_control_divergent_always_taken && !branch->condition.ssa->divergent;
}

bool is_fallback(const nir_block* block) {
  for (const nir_cf_node* node = &block->cf_node; node->parent->type == nir_cf_node_if; node = node->parent) {
    if (is_guard(node->parent)) return block->index >= nir_if_first_else_block(nir_cf_node_as_if(node->parent))->index;
  }
  return false;
}

// NIR never unrolls a part of a loop that forbids it, and it has done with unrolling.
void mark_as_rotated(nir_loop* loop) {
  loop->control = nir_loop_control_dont_unroll;
  loop->partially_unrolled = true;
  nir_cf_node_as_if(loop->cf_node.parent)->control = nir_selection_control_dont_flatten;
}

Nesting added_branches(const nir_block* block) {
  Nesting added;
  for (nir_cf_node* node = block->cf_node.parent; node; node = node->parent) {
    if (node->type != nir_cf_node_if || (!is_guard(node) && !holds_rotated_loop(nir_cf_node_as_if(node)))) continue;
    (nir_src_is_divergent(&nir_cf_node_as_if(node)->condition) ? added.divergent_branches : added.uniform_branches)++;
  }
  return added;
}

Cost block_weight(const nir_block* block) {
  if (is_fallback(block)) return 1;
  Nesting nesting;
  for (nir_cf_node* node = block->cf_node.parent; node; node = node->parent) {
    if (node->type == nir_cf_node_loop) nesting.loops++;
    if (node->type != nir_cf_node_if || is_guard(node)) continue;
    (nir_cf_node_as_if(node)->condition.ssa->divergent ? nesting.divergent_branches : nesting.uniform_branches)++;
  }
  return std::max<Cost>(static_cast<Cost>(kWeightOfOneRun * runs_per_entry(nesting, {})), 1);
}

}  // namespace halfwave
