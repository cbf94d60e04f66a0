// SPDX-License-Identifier: MIT
#include "compiler/nir/stores/runs.h"

#include <algorithm>

#include "compiler/analysis/loops.h"
#include "compiler/nir/loads/safety.h"

namespace halfwave::stores {
namespace {

constexpr unsigned kMaxNesting = 3;

nir_intrinsic_instr* as_store(nir_instr* instr) {
  if (instr->type != nir_instr_type_intrinsic) return nullptr;
  nir_intrinsic_instr* store = nir_instr_as_intrinsic(instr);
  const bool is_plain = store->intrinsic == nir_intrinsic_store_ssbo && store->src[0].ssa->bit_size == 32 &&
                        nir_intrinsic_write_mask(store) == nir_component_mask(store->num_components) &&
                        nir_intrinsic_align(store) >= 4 &&
                        !(nir_intrinsic_access(store) & (ACCESS_VOLATILE | ACCESS_ATOMIC));
  return is_plain ? store : nullptr;
}

bool add_branch(nir_if* branch, unsigned depth, Run& run);

bool add_side(exec_list* list, unsigned depth, Run& run) {
  foreach_list_typed(nir_cf_node, node, node, list) {
    if (node->type != nir_cf_node_block) {
      if (node->type != nir_cf_node_if || !add_branch(nir_cf_node_as_if(node), depth + 1, run)) return false;
      continue;
    }
    nir_foreach_instr (instr, nir_cf_node_as_block(node)) {
      nir_intrinsic_instr* store = as_store(instr);
      if (store) run.stores.push_back(store);
      if (!store && !is_movable(instr) && !loads::place_of(instr)) return false;
    }
  }
  return true;
}

bool add_branch(nir_if* branch, unsigned depth, Run& run) {
  const nir_instr* next = nir_block_first_instr(nir_cf_node_cf_tree_next(&branch->cf_node));
  const bool is_then = nir_cf_list_is_empty_block(&branch->else_list);
  if (depth == kMaxNesting || (next && next->type == nir_instr_type_phi) ||
      is_then == nir_cf_list_is_empty_block(&branch->then_list))
    return false;
  run.branches.insert(branch);
  return add_checks(Lane::of(branch->condition.ssa), is_then, run.checks) &&
         add_side(is_then ? &branch->then_list : &branch->else_list, depth, run);
}

}  // namespace

std::vector<Run> runs_of(exec_list* list) {
  std::vector<Run> runs(1);
  const auto finish = [&] {
    if (!runs.back().stores.empty()) runs.emplace_back();
  };
  const auto extend = [&](Run::End end, const Run& more) {
    Run& run = runs.back();
    if (run.stores.empty()) run.first = end;
    run.last = end;
    std::ranges::copy(more.stores, std::back_inserter(run.stores));
    run.branches.insert(more.branches.begin(), more.branches.end());
    std::ranges::copy(more.checks, std::back_inserter(run.checks));
  };
  foreach_list_typed(nir_cf_node, node, node, list) {
    if (node->type == nir_cf_node_block) {
      nir_foreach_instr (instr, nir_cf_node_as_block(node)) {
        if (nir_intrinsic_instr* store = as_store(instr)) {
          extend({instr, nullptr}, {.stores = {store}, .branches = {}, .checks = {}});
        } else if (!runs.back().stores.empty() && !is_movable(instr)) {
          finish();
        }
      }
    } else if (Run inner;
               node->type == nir_cf_node_if && add_branch(nir_cf_node_as_if(node), 0, inner) && !inner.stores.empty()) {
      extend({nullptr, nir_cf_node_as_if(node)}, inner);
    } else {
      finish();
    }
  }
  std::erase_if(runs, [](const Run& run) { return run.stores.size() < 2; });
  return runs;
}

}  // namespace halfwave::stores
