// SPDX-License-Identifier: MIT

#include "compiler/nir/pass.h"

#include <algorithm>

namespace halfwave {
namespace {

SourceLine source_line(const nir_instr* instr) {
  if (!instr->has_debug_info) return {};
  const nir_instr_debug_info* debug = nir_instr_get_debug_info(const_cast<nir_instr*>(instr));
  return {debug->filename ? debug->filename : "", debug->line};
}

}  // namespace

void PassContext::made(Rule rule, const nir_instr* instr) const { remark_rewrite(settings, rule, source_line(instr)); }

void PassContext::missed(Rule rule, const nir_instr* instr, const Refusal& refusal) const {
  remark_missed(settings, rule, source_line(instr), refusal);
}

Cost block_weight(const nir_block* block) {
  constexpr int kDeepestLoop = 8;
  double weight = 16;
  int loops = 0;
  for (nir_cf_node* node = block->cf_node.parent; node; node = node->parent) {
    if (node->type == nir_cf_node_loop && ++loops <= kDeepestLoop) {
      weight *= std::max(16 >> loops, 2);
    } else if (node->type == nir_cf_node_if) {
      weight *= nir_cf_node_as_if(node)->condition.ssa->divergent ? 0.75 : 0.5;
    }
  }
  return std::max<Cost>(static_cast<Cost>(weight), 1);
}

}  // namespace halfwave
