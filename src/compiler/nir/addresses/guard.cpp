// SPDX-License-Identifier: MIT
#include "compiler/nir/addresses/guard.h"

#include <algorithm>

#include "compiler/analysis/loops.h"
#include "compiler/nir/loads/safety.h"
#include "compiler/target/frequency.h"
#include "util/hash_table.h"

namespace halfwave::addresses {
namespace {

bool ends_region(nir_instr* instr) {
  return is_barrier(instr) || instr->type == nir_instr_type_jump || instr->type == nir_instr_type_deref ||
         instr->type == nir_instr_type_call;
}

bool ends_region(nir_cf_node* node) {
  if (node->type == nir_cf_node_loop) return true;
  nir_foreach_block_in_cf_node(block, node) {
    if (nir_block_get_following_loop(block)) return true;
    nir_foreach_instr (instr, block) {
      if (ends_region(instr)) return true;
    }
  }
  return false;
}

// As it is, or only unpacked.
bool reaches_phi_outside(nir_def* def, const Region& region, unsigned depth) {
  constexpr unsigned kMaxDepth = 4;
  nir_foreach_use (use, def) {
    nir_instr* reader = nir_src_parent_instr(use);
    if (reader->type == nir_instr_type_phi && !region.holds(reader)) return true;
    const nir_op op = reader->type == nir_instr_type_alu ? nir_instr_as_alu(reader)->op : nir_op_fadd;
    const bool unpacks = nir_op_infos[op].num_inputs == 1 || is_move(reader) || op == nir_op_alignbyte_amd ||
                         op == nir_op_ushr || op == nir_op_iand || reader->type == nir_instr_type_phi;
    if (unpacks && depth < kMaxDepth && reaches_phi_outside(nir_instr_def(reader), region, depth + 1)) return true;
  }
  return false;
}

bool has_no_source(nir_instr* instr) {
  bool has_source = false;
  for_each_source(instr, [&](nir_def*) { has_source = true; });
  return !has_source;
}

bool is_under(const nir_block* block, const nir_if* branch) {
  const nir_cf_node* node = &block->cf_node;
  while (node && node != &branch->cf_node) node = node->parent;
  return node != nullptr;
}

void merge_results(nir_builder* b, nir_if* branch, nir_def* def, hash_table* copies) {
  nir_def* merged = nullptr;
  nir_foreach_use_including_if_safe(use, def) {
    if (is_under(nir_src_get_block(use), branch)) continue;
    // A phi would hide a constant or an argument from its readers.
    if (!merged && has_no_source(nir_def_instr(def)) && is_movable(nir_def_instr(def))) {
      nir_instr_move(nir_before_cf_node(&branch->cf_node), nir_def_instr(def));
      return;
    }
    if (!merged) {
      b->cursor = nir_after_cf_node(&branch->cf_node);
      merged = nir_if_phi(b, def, static_cast<nir_def*>(_mesa_hash_table_search(copies, def)->data));
    }
    nir_src_rewrite(use, merged);
  }
}

}  // namespace

std::vector<Region> regions_of(exec_list* list, bool spans_branches) {
  std::vector<Region> regions;
  bool continues = false;
  foreach_list_typed(nir_cf_node, node, node, list) {
    if (node->type != nir_cf_node_block) {
      continues = spans_branches && !ends_region(node);
      continue;
    }
    nir_block* block = nir_cf_node_as_block(node);
    if (!continues) regions.push_back({block, nullptr, block, nullptr});
    regions.back().last = block;
    nir_foreach_instr (instr, block) {
      if (!ends_region(instr)) continue;
      regions.back().before = instr;
      if (instr->type != nir_instr_type_jump) regions.push_back({block, instr, block, nullptr});
    }
  }
  return regions;
}

bool delays_loads(const Region& region) {
  nir_loop* loop = innermost_loop(region.first);
  if (!loop) return false;
  nir_cf_node* parent = region.first->cf_node.parent;
  const bool is_part_of_tile = parent != &loop->cf_node && has_barrier(loop);
  for (nir_block* block = region.first; block && block->index <= region.last->index;
       block = nir_block_cf_tree_next(block)) {
    nir_foreach_instr (instr, block) {
      if (!region.holds(instr) || !loads::as_buffer_load(instr)) continue;
      if (is_part_of_tile || reaches_phi_outside(nir_instr_def(instr), region, 0)) return true;
    }
  }
  return false;
}

bool Testability::can_move_out(nir_instr* instr) const {
  const auto is_in_region = [&](const nir_instr* each) { return region_.holds(each); };
  return !is_in_region(instr) || (is_movable(instr) && !cone_of(instr, is_in_region, is_movable).empty());
}

bool Testability::can_test(const Condition& condition) {
  const bool never_holds =
      expressions_.is_constant(condition.value) && (expressions_[condition.value].max & condition.bits) != 0;
  return !never_holds && is_known(condition.value);
}

bool Testability::is_known(Expr expr) {
  const Node node = expressions_[expr];
  if (const auto found = known_.find(expr); found != known_.end()) return found->second;
  const bool known = node.is_leaf() ? node.kind != Kind::Value || can_move_out(node.value.instr())
                                    : is_known(node.a) && is_known(node.b);
  return known_[expr] = known;
}

// Values that are tested for the same bits are ORed first, and those that change least come first.
Expr violations(Expressions& expressions, std::span<const Condition> conditions) {
  std::map<Expr, u32> bits_of;
  for (const Condition& condition : conditions) bits_of[condition.value] |= condition.bits;
  std::map<std::pair<unsigned, bool>, std::map<u32, Expr>> groups;
  for (const auto& [value, bits] : bits_of) {
    Expr& values = groups[{expressions[value].depth, expressions[value].divergent}][bits];
    values = expressions.either(values, value);
  }
  Expr all = Expressions::kZero;
  for (const auto& [kind, values_by_bits] : groups) {
    Expr group = Expressions::kZero;
    for (const auto& [bits, values] : values_by_bits) group = expressions.either(group, expressions.mask(values, bits));
    all = expressions.either(all, expressions.any_lane(group));
  }
  return all;
}

Guard::Guard(const Region& region) {
  nir_builder b = nir_builder_at(region.after ? nir_after_instr(region.after) : nir_after_phis(region.first));
  start = nir_def_instr(nir_imm_int(&b, 0));
  b.cursor = region.before ? nir_before_instr(region.before) : nir_after_block(region.last);
  end = nir_def_instr(nir_imm_int(&b, 0));
}

void Guard::test(nir_def* violations) {
  nir_builder b = nir_builder_at(nir_after_block_before_jump(start->block));
  holds = nir_ieq_imm(&b, violations, 0);
  std::set<nir_instr*> needed{nir_def_instr(holds)};
  std::vector<nir_instr*> last_first;
  nir_foreach_instr_reverse (instr, start->block) {
    if (instr == start) break;
    if (!needed.contains(instr)) continue;
    last_first.push_back(instr);
    for_each_source(instr, [&](nir_def* source) { needed.insert(nir_def_instr(source)); });
  }
  for (nir_instr* instr : last_first) nir_instr_move(nir_after_instr(start), instr);
}

std::vector<std::pair<nir_src*, nir_def*>> install(nir_function_impl* impl, const Guard& guard) {
  const nir_cursor start = nir_after_instr(nir_def_instr(guard.holds));
  nir_cf_list body;
  nir_cf_extract(&body, start, nir_before_instr(guard.end));

  nir_builder b = nir_builder_at(start);
  nir_if* branch = nir_push_if(&b, guard.holds);
  mark_as_guard(branch);
  hash_table* copies = _mesa_pointer_hash_table_create(nullptr);
  nir_cf_list_clone_and_reinsert(&body, &branch->cf_node, nir_before_cf_list(&branch->else_list), copies);
  nir_cf_reinsert(&body, nir_before_cf_list(&branch->then_list));
  foreach_list_typed(nir_cf_node, node, node, &branch->then_list) {
    if (node->type != nir_cf_node_block) continue;
    nir_foreach_instr_safe (instr, nir_cf_node_as_block(node)) {
      if (nir_def* def = nir_instr_def(instr)) merge_results(&b, branch, def, copies);
    }
  }
  _mesa_hash_table_destroy(copies, nullptr);
  nir_progress(true, impl, nir_metadata_none);

  // A reader may have left its loop, or be part of the test.
  auto replacements = guard.replacements;
  std::erase_if(replacements, [&](const auto& each) { return !is_under(nir_src_get_block(each.first), branch); });
  return replacements;
}

}  // namespace halfwave::addresses
