// SPDX-License-Identifier: MIT
#include "compiler/analysis/conditions.h"

namespace halfwave {
namespace {

constexpr unsigned kMaxDepth = 4;

bool add_checks(Lane condition, bool holds, unsigned depth, std::vector<Check>& checks) {
  const nir_op op = condition.op();
  if (depth == kMaxDepth) return false;
  if (op == nir_op_inot) return add_checks(condition.source(0), !holds, depth + 1, checks);
  if (op == (holds ? nir_op_iand : nir_op_ior)) {
    const bool has_first = add_checks(condition.source(0), holds, depth + 1, checks);
    return add_checks(condition.source(1), holds, depth + 1, checks) && has_first;
  }
  const bool is_less = op == nir_op_ult || op == nir_op_ilt;
  if ((!is_less && op != nir_op_uge && op != nir_op_ige) || condition.source(0).bits() != 32) return false;
  checks.push_back({condition.source(0), condition.source(1), op == nir_op_ilt || op == nir_op_ige, holds == is_less});
  return true;
}

}  // namespace

bool add_checks(Lane condition, bool holds, std::vector<Check>& checks) {
  return add_checks(condition, holds, 0, checks);
}

std::vector<Check> checks_around(const nir_block* block) {
  std::vector<Check> checks;
  for (nir_cf_node* node = block->cf_node.parent; node; node = node->parent) {
    if (node->type != nir_cf_node_if) continue;
    nir_if* branch = nir_cf_node_as_if(node);
    add_checks(Lane::of(branch->condition.ssa), block->index < nir_if_first_else_block(branch)->index, checks);
  }
  return checks;
}

}  // namespace halfwave
