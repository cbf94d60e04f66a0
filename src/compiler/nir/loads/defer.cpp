// SPDX-License-Identifier: MIT
#include <algorithm>
#include <set>

#include "compiler/analysis/pressure.h"
#include "compiler/nir/loads/loads.h"
#include "compiler/nir/loads/safety.h"
#include "compiler/target/occupancy.h"
#include "nir_control_flow.h"

namespace halfwave {
namespace loads {
namespace {

bool is_read_by_next_iteration(nir_src* use, nir_loop* loop) {
  return !nir_src_is_if(use) && nir_src_parent_instr(use)->type == nir_instr_type_phi &&
         nir_src_parent_instr(use)->block == nir_loop_first_block(loop);
}

// An instruction, or a branch with its phis.
struct Unit {
  nir_if* branch = nullptr;
  std::vector<nir_instr*> instrs;
};

Unit unit_of(nir_if* branch) {
  Unit unit{branch, {}};
  for_each_instr_in(&branch->cf_node, [&](nir_instr* instr) { unit.instrs.push_back(instr); });
  nir_foreach_phi (phi, nir_cf_node_cf_tree_next(&branch->cf_node)) unit.instrs.push_back(&phi->instr);
  return unit;
}

class Deferrer {
 public:
  Deferrer(nir_function_impl* impl, nir_loop* loop) : loop_(loop), waiting_(impl->ssa_alloc) {
    for_each_instr_in(&loop->cf_node, [&](nir_instr* instr) {
      bool waits = as_buffer_load(instr) != nullptr;
      for_each_source(instr, [&](nir_def* source) { waits |= waiting_[source->index]; });
      if (waits && nir_instr_def(instr)) waiting_[nir_instr_def(instr)->index] = true;
    });
    choose();
  }

  const nir_instr* first() const { return units_.empty() ? nullptr : units_.back().instrs.back(); }

  // Of what the moved instructions read, which then lives until the end of the loop.
  unsigned vgprs() const {
    std::set<const nir_def*> held;
    int vgprs = 0;
    for (nir_instr* instr : moved_) {
      for_each_source(instr, [&](nir_def* source) {
        const bool stays = !moved_.contains(nir_def_instr(source)) && is_inside(nir_def_block(source), loop_);
        if (stays && source->divergent && source->bit_size > 1 && held.insert(source).second)
          vgprs += static_cast<int>(vgprs_of(source));
      });
      nir_def* def = nir_instr_def(instr);
      nir_foreach_use (use, def) vgprs -= is_read_by_next_iteration(use, loop_) ? static_cast<int>(vgprs_of(def)) : 0;
    }
    return std::max(vgprs, 0);
  }

  void move() const {
    nir_builder b = nir_builder_at(nir_after_phis(nir_loop_last_block(loop_)));
    nir_instr* place = nir_def_instr(nir_imm_int(&b, 0));
    for (const Unit& unit : units_) {
      if (!unit.branch) {
        nir_instr_move(nir_after_instr(place), unit.instrs[0]);
        continue;
      }
      nir_cf_list list;
      nir_cf_extract(&list, nir_before_cf_node(&unit.branch->cf_node), nir_after_instr(unit.instrs.back()));
      nir_cf_reinsert(&list, nir_after_instr(place));
    }
  }

 private:
  // Behind the last barrier there is nothing left to overlap with, so something before it must move.
  void choose() {
    std::optional<std::size_t> behind_barriers;
    foreach_list_typed_reverse(nir_cf_node, node, node, &loop_->body) {
      if (node->type == nir_cf_node_if) consider(unit_of(nir_cf_node_as_if(node)));
      if (node->type != nir_cf_node_block) continue;
      nir_foreach_instr_reverse (instr, nir_cf_node_as_block(node)) {
        if (is_barrier(instr) && !behind_barriers) behind_barriers = units_.size();
        if (instr->type != nir_instr_type_phi && nir_instr_def(instr) && waiting_[nir_instr_def(instr)->index])
          consider({nullptr, {instr}});
      }
    }
    if (behind_barriers.value_or(units_.size()) == units_.size()) units_.clear();
  }

  void consider(const Unit& unit) {
    const auto is_pure = [](nir_instr* instr) { return instr->type == nir_instr_type_phi || is_movable(instr); };
    const auto waits = [&](nir_instr* instr) { return waiting_[nir_instr_def(instr)->index]; };
    const bool has_phis = !unit.instrs.empty() && unit.instrs.back()->block->cf_node.parent == &loop_->cf_node;
    if (!std::ranges::all_of(unit.instrs, is_pure) || std::ranges::none_of(unit.instrs, waits) ||
        (unit.branch && !has_phis))
      return;
    for (nir_instr* instr : unit.instrs) {
      if (unit.branch && instr->block->cf_node.parent != &loop_->cf_node) continue;
      nir_foreach_use_including_if (use, nir_instr_def(instr)) {
        if (!is_read_by_next_iteration(use, loop_) &&
            (nir_src_is_if(use) || !moved_.contains(nir_src_parent_instr(use))))
          return;
      }
    }
    moved_.insert(unit.instrs.begin(), unit.instrs.end());
    units_.push_back(unit);
  }

  nir_loop* loop_;
  // Those that are computed from a load of this iteration.
  std::vector<bool> waiting_;
  std::set<nir_instr*> moved_;
  // The last first.
  std::vector<Unit> units_;
};

}  // namespace
}  // namespace loads

bool prepares_next_iteration(nir_if* branch) {
  if (branch->cf_node.parent->type != nir_cf_node_loop) return false;
  bool gives = false;
  nir_foreach_phi (phi, nir_cf_node_cf_tree_next(&branch->cf_node)) {
    nir_foreach_use_including_if (use, &phi->def) {
      if (!loads::is_read_by_next_iteration(use, nir_cf_node_as_loop(branch->cf_node.parent))) return false;
      gives = true;
    }
  }
  return gives && has_barrier(nir_cf_node_as_loop(branch->cf_node.parent));
}

bool defer_unpacking(const PassContext& context) {
  nir_metadata_require(context.impl, nir_metadata_block_index | nir_metadata_divergence | nir_metadata_instr_index);
  std::optional<Pressure> pressure;
  std::vector<loads::Deferrer> chosen;
  for (nir_loop* loop : loops_of(context.impl)) {
    if (!has_one_way_back(loop) || !has_barrier(loop)) continue;
    loads::Deferrer deferrer(context.impl, loop);
    if (!deferrer.first()) continue;
    if (!pressure) pressure.emplace(context.impl);
    const unsigned available = affordable_vgprs(context.chip, context.nir, context.wave_size, pressure->peak_vgprs());
    if (!context.settings.eager && pressure->vgprs(loop) + deferrer.vgprs() > available) continue;
    context.made(Rule::DeferUnpacking, deferrer.first());
    chosen.push_back(std::move(deferrer));
  }
  for (const loads::Deferrer& deferrer : chosen) deferrer.move();
  return nir_progress(!chosen.empty(), context.impl, nir_metadata_none);
}

}  // namespace halfwave
