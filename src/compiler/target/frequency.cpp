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

}  // namespace

double runs_per_entry(const Nesting& inner, const Nesting& outer) {
  double runs = std::pow(kUniformBranchTaken, inner.uniform_branches - outer.uniform_branches) *
                std::pow(kDivergentBranchTaken, inner.divergent_branches - outer.divergent_branches);
  for (int depth = outer.loops + 1; depth <= inner.loops; depth++) runs *= trip_count(depth);
  return runs;
}

Cost block_weight(const nir_block* block) {
  Nesting nesting;
  for (nir_cf_node* node = block->cf_node.parent; node; node = node->parent) {
    if (node->type == nir_cf_node_loop) nesting.loops++;
    if (node->type != nir_cf_node_if) continue;
    (nir_cf_node_as_if(node)->condition.ssa->divergent ? nesting.divergent_branches : nesting.uniform_branches)++;
  }
  return std::max<Cost>(static_cast<Cost>(kWeightOfOneRun * runs_per_entry(nesting, {})), 1);
}

}  // namespace halfwave
