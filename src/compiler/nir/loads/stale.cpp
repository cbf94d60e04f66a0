// SPDX-License-Identifier: MIT
#include <algorithm>
#include <set>

#include "compiler/nir/loads/loads.h"
#include "compiler/nir/loads/safety.h"

namespace halfwave {
namespace loads {
namespace {

constexpr unsigned kMaxPhisFollowed = 8;

// A comparison or another Boolean, and its value.
struct Fact {
  Lane condition;
  bool holds;

  static Fact of(Lane condition, bool holds) {
    return condition.op() == nir_op_inot ? of(condition.source(0), !holds) : Fact{condition, holds};
  }
  static Fact of(const nir_if* branch, bool is_then) { return of(Lane::of(branch->condition.ssa), is_then); }

  bool contradicts(const Fact& other) const {
    if (condition == other.condition) return holds != other.holds;
    const auto is = [x = condition.op(), y = other.condition.op()](nir_op a, nir_op b) {
      return (x == a && y == b) || (x == b && y == a);
    };
    const bool are_opposites = is(nir_op_ult, nir_op_uge) || is(nir_op_ilt, nir_op_ige) || is(nir_op_ieq, nir_op_ine);
    return are_opposites && holds == other.holds && condition.source(0) == other.condition.source(0) &&
           condition.source(1) == other.condition.source(1);
  }
};

// Follows what a lane takes into a phi from one side of a branch.
class Staleness {
 public:
  Staleness(nir_loop* loop, Fact fact, bool is_invariant) : loop_(loop), fact_(fact), is_invariant_(is_invariant) {}

  bool is_never_read(nir_def* def) {
    if (!followed_.insert(def).second) return true;
    if (followed_.size() > kMaxPhisFollowed) return false;
    nir_foreach_use_including_if (use, def) {
      if (nir_src_is_if(use) || !is_inside(nir_src_get_block(use), loop_)) return false;
      nir_instr* reader = nir_src_parent_instr(use);
      if (is_excluded(nir_src_get_block(use))) continue;
      if (reader->type != nir_instr_type_phi || !is_inside(reader->block, loop_)) return false;
      const bool goes_round = reader->block == nir_loop_first_block(loop_);
      if (goes_round && !is_invariant_ ? !ends_loop() : !is_never_read(nir_instr_def(reader))) return false;
    }
    return true;
  }

 private:
  // Other lanes can read an inactive one's register, but what they get is undefined.
  bool is_excluded(nir_block* block) const {
    for (nir_cf_node* node = block->cf_node.parent; node != &loop_->cf_node; node = node->parent) {
      if (node->type != nir_cf_node_if) continue;
      nir_if* branch = nir_cf_node_as_if(node);
      if (fact_.contradicts(Fact::of(branch, block->index < nir_if_first_else_block(branch)->index))) return true;
    }
    return false;
  }

  bool ends_loop() const {
    foreach_list_typed(nir_cf_node, node, node, &loop_->body) {
      if (node->type != nir_cf_node_if) continue;
      nir_if* branch = nir_cf_node_as_if(node);
      for (const bool is_then : {true, false}) {
        nir_block* last = is_then ? nir_if_last_then_block(branch) : nir_if_last_else_block(branch);
        if (nir_block_ends_in_break(last) && fact_.contradicts(Fact::of(branch, !is_then))) return true;
      }
    }
    return false;
  }

  nir_loop* loop_;
  Fact fact_;
  bool is_invariant_;
  std::set<const nir_def*> followed_;
};

bool forget(const PassContext& context, const Invariance& invariance, nir_loop* loop, nir_if* branch) {
  bool progress = false;
  nir_foreach_phi (phi, nir_cf_node_cf_tree_next(&branch->cf_node)) {
    nir_foreach_phi_src (src, phi) {
      const Lane old = Lane::of(src->src.ssa);
      if (!start_of(old) || old.instr()->block != nir_loop_first_block(loop)) continue;
      const Fact fact = Fact::of(branch, src->pred == nir_if_last_then_block(branch));
      if (!Staleness(loop, fact, invariance.depth(fact.condition.def, src->pred) < loop_depth(src->pred))
               .is_never_read(&phi->def))
        continue;
      nir_builder b = nir_builder_at(nir_after_block(src->pred));
      nir_src_rewrite(&src->src, nir_undef(&b, phi->def.num_components, phi->def.bit_size));
      context.made(Rule::ForgetStale, &phi->instr);
      progress = true;
    }
  }
  return progress;
}

}  // namespace
}  // namespace loads

bool forget_stale_values(const PassContext& context) {
  nir_metadata_require(context.impl, nir_metadata_block_index | nir_metadata_divergence);
  std::optional<Invariance> invariance;
  bool progress = false;
  for (nir_loop* loop : loops_of(context.impl)) {
    if (!has_one_way_back(loop) || !has_barrier(loop)) continue;
    if (!invariance) invariance.emplace(context.impl);
    nir_foreach_block_in_cf_node(block, &loop->cf_node) {
      nir_if* branch = nir_block_get_following_if(block);
      if (branch && innermost_loop(block) == loop) progress |= loads::forget(context, *invariance, loop, branch);
    }
  }
  return progress;
}

}  // namespace halfwave
