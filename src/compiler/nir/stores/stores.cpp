// SPDX-License-Identifier: MIT
#include "compiler/nir/stores/stores.h"

#include <algorithm>
#include <set>

#include "compiler/analysis/loops.h"
#include "compiler/nir/shuffles.h"
#include "compiler/nir/stores/plan.h"
#include "compiler/target/tuning.h"
#include "nir_control_flow.h"

namespace halfwave {
namespace stores {
namespace {

constexpr Refusal kTooFew{"too few of the stores here lie side by side to pay for testing all their bounds first",
                          "store the words of a row one after another, in ascending order"};

// Puts the run into a guard's fallback, and builds the other side from copies of what the run computes.
class Merger {
 public:
  Merger(const PassContext& context, const Run& run, const Plan& plan)
      : context_(context), run_(run), plan_(plan), start_(position(run.first, false)), end_(position(run.last, true)) {}

  // Recursion and copying stay bounded.
  bool is_small() const {
    const auto is_in_run = [&](const nir_instr* instr) { return holds(instr); };
    const auto fits = [&](nir_instr* root) {
      return !holds(root) || !cone_of(root, is_in_run, [](nir_instr*) { return true; }).empty();
    };
    const auto can_test = [&](Lane lane) {
      return !holds(lane.instr()) ||
             (is_movable(lane.instr()) && !cone_of(lane.instr(), is_in_run, is_movable).empty());
    };
    return std::ranges::all_of(run_.stores, [&](nir_intrinsic_instr* store) { return fits(&store->instr); }) &&
           std::ranges::all_of(plan_.groups, can_test, &Group::base) &&
           std::ranges::all_of(run_.checks, can_test, &Check::index) &&
           std::ranges::all_of(run_.checks, can_test, &Check::limit);
  }

  void merge() {
    b_ = nir_builder_at(run_.first.store ? nir_before_instr(run_.first.store)
                                         : nir_before_cf_node(&run_.first.branch->cf_node));
    nir_def* passes = test();
    for (nir_instr* instr : results()) {
      nir_instr_move(b_.cursor, instr);
      b_.cursor = nir_after_instr(instr);
      instr->index = kOutside;
    }
    nir_cf_list original;
    nir_cf_extract(&original, b_.cursor,
                   run_.last.store ? nir_after_instr(run_.last.store) : nir_after_cf_node(&run_.last.branch->cf_node));
    nir_if* guard = nir_push_if(&b_, passes);
    mark_as_guard(guard);
    nir_cf_reinsert(&original, nir_before_cf_list(&guard->else_list));
    for (const Group& group : plan_.groups) store(group);
  }

 private:
  // New instructions have this index too.
  static constexpr unsigned kOutside = 0;

  static unsigned position(Run::End end, bool after) {
    if (end.store) return end.store->index;
    return after ? nir_if_last_else_block(end.branch)->end_ip : nir_if_first_then_block(end.branch)->start_ip;
  }

  bool holds(const nir_instr* instr) const { return instr->index >= start_ && instr->index <= end_; }

  // What the run computes for the code behind it, in program order.
  std::vector<nir_instr*> results() const {
    std::vector<nir_instr*> results;
    std::set<const nir_instr*> leaving;
    nir_cf_node* node = run_.last.store ? &run_.last.store->block->cf_node : &run_.last.branch->cf_node;
    for (bool reached_start = false; !reached_start; node = nir_cf_node_prev(node)) {
      if (node->type != nir_cf_node_block) {
        reached_start = nir_cf_node_as_if(node) == run_.first.branch;
        continue;
      }
      nir_foreach_instr_reverse (instr, nir_cf_node_as_block(node)) {
        reached_start |= instr == run_.first.store;
        if (!holds(instr) || !nir_instr_def(instr)) continue;
        bool leaves = false;
        nir_foreach_use_including_if (use, nir_instr_def(instr)) {
          if (nir_src_is_if(use)) {
            leaves |= !run_.branches.contains(nir_src_parent_if(use));
          } else {
            leaves |= !holds(nir_src_parent_instr(use)) || leaving.contains(nir_src_parent_instr(use));
          }
        }
        if (leaves && leaving.insert(instr).second) results.push_back(instr);
      }
    }
    std::ranges::reverse(results);
    return results;
  }

  nir_def* copy(nir_def* def) {
    if (!holds(nir_def_instr(def))) return def;
    if (!copies_.contains(def)) {
      nir_def* clone = copy_with_sources(&b_, def, [&](nir_def* source) { return copy(source); });
      copies_[def] = clone;
    }
    return copies_[def];
  }

  nir_def* copy(Lane lane) { return nir_channel(&b_, copy(lane.def), lane.component); }

  nir_def* lane_id() {
    if (!lane_id_) lane_id_ = lane_number(&b_, context_.wave_size);
    return lane_id_;
  }

  nir_def* row_times(unsigned factor) { return nir_imul_imm(&b_, nir_udiv_imm(&b_, lane_id(), kLanesOfRow), factor); }

  nir_def* test() {
    nir_def* all = nir_imm_true(&b_);
    const auto require = [&](nir_def* condition) { all = nir_iand(&b_, all, condition); };
    const auto less = [&](const Check& check, Lane x, Lane y, bool holds) {
      nir_def* left = copy(x);
      const nir_op op = check.is_signed ? (holds ? nir_op_ilt : nir_op_ige) : (holds ? nir_op_ult : nir_op_uge);
      require(nir_build_alu2(&b_, op, left, copy(y)));
    };
    for (const auto& [check, lowest] : plan_.checks) {
      less(check, check.index, check.limit, check.holds);
      if (lowest != check.index) less(check, check.index, lowest, false);
    }
    std::set<Lane> bases, interleaved;
    for (const Group& group : plan_.groups) {
      nir_def* base = copy(group.base);
      // A wide store must not lie across the place where offsets wrap.
      if (bases.insert(group.base).second) require(nir_ige_imm(&b_, base, 0));
      if (!group.is_interleaved || !interleaved.insert(group.base).second) continue;
      nir_def* of_first_row = nir_isub(&b_, base, row_times(4));
      for (unsigned lanes = kLanesOfRow; lanes < context_.wave_size; lanes *= 2)
        require(nir_ieq(&b_, of_first_row, from_partner(&b_, of_first_row, lanes)));
    }
    if (interleaved.empty()) return nir_vote_all(&b_, 1, all);
    return nir_ieq_imm(&b_, nir_ballot(&b_, 1, context_.wave_size, all), ~std::uint64_t{0});
  }

  // The upper lanes' `first` changes places with the lower lanes' `second`.
  void trade(nir_def*& first, nir_def*& second, unsigned lanes) {
    nir_def* is_upper = nir_test_mask(&b_, lane_id(), lanes);
    nir_def* received = from_partner(&b_, nir_bcsel(&b_, is_upper, first, second), lanes);
    first = nir_bcsel(&b_, is_upper, received, first);
    second = nir_bcsel(&b_, is_upper, second, received);
  }

  //                  wave32                wave64
  //   lanes 0-15     0 2 4 6  =>  0 1 2 3       0 4 8 12   =>   0 1 2 3
  //   lanes 16-31    1 3 5 7  =>  4 5 6 7       1 5 9 13   =>   4 5 6 7, and so on
  void gather_neighbours(std::span<nir_def*> words) {
    const bool has_four_rows = context_.wave_size == 64;
    if (has_four_rows) {
      trade(words[0], words[1], kLanesOfRow);
      trade(words[2], words[3], kLanesOfRow);
    }
    trade(words[0], words[2], context_.wave_size / 2);
    trade(words[1], words[3], context_.wave_size / 2);
    if (!has_four_rows) std::swap(words[1], words[2]);
  }

  void store(const Group& group) {
    std::vector<nir_def*> words;
    for (const nir_intrinsic_instr* each : group.stores) {
      for (unsigned c = 0; c < each->num_components; c++) words.push_back(copy(Lane{each->src[0].ssa, c}));
      if (group.stores.size() > 1)
        context_.made(group.is_interleaved ? Rule::TradeWords : Rule::MergeStores, &each->instr);
    }
    nir_def* base = copy(group.base);
    if (group.is_interleaved) {
      gather_neighbours(words);
      base = nir_iadd(&b_, base, row_times(4 * (kWidestWords - 1)));
    }
    const std::array sources = {nir_vec(&b_, words.data(), words.size()), copy(group.stores[0]->src[1].ssa),
                                nir_iadd_imm(&b_, base, group.distance)};
    nir_intrinsic_instr* wide = nir_instr_as_intrinsic(nir_instr_clone(b_.shader, &group.stores[0]->instr));
    wide->num_components = words.size();
    std::ranges::transform(sources, wide->src, nir_src_for_ssa);
    nir_intrinsic_set_write_mask(wide, nir_component_mask(words.size()));
    nir_intrinsic_set_align(wide, 4, 0);
    nir_builder_instr_insert(&b_, &wide->instr);
  }

  const PassContext& context_;
  const Run& run_;
  const Plan& plan_;
  const unsigned start_;
  const unsigned end_;
  nir_builder b_{};
  nir_def* lane_id_ = nullptr;
  std::map<const nir_def*, nir_def*> copies_;
};

struct Choice {
  Run run;
  Plan plan;
};

// The inner lists first, where a test can assume more.
void choose(const PassContext& context, exec_list* list, std::vector<Choice>& choices) {
  const std::size_t before = choices.size();
  foreach_list_typed(nir_cf_node, node, node, list) {
    if (node->type == nir_cf_node_loop) choose(context, &nir_cf_node_as_loop(node)->body, choices);
    if (node->type != nir_cf_node_if) continue;
    choose(context, &nir_cf_node_as_if(node)->then_list, choices);
    choose(context, &nir_cf_node_as_if(node)->else_list, choices);
  }
  std::set<const nir_intrinsic_instr*> taken;
  for (const Choice& choice : std::span(choices).subspan(before))
    taken.insert(choice.run.stores.begin(), choice.run.stores.end());
  for (Run& run : runs_of(list)) {
    if (std::ranges::any_of(run.stores, [&](const auto* store) { return taken.contains(store); })) continue;
    Plan planned = plan(context, run);
    const std::size_t saved = run.stores.size() - planned.groups.size();
    if (saved == 0 || !Merger(context, run, planned).is_small()) continue;
    if (!context.settings.eager && (saved < tuning::kMinStoresSaved || saved < planned.groups.size())) {
      context.missed(Rule::MergeStores, &run.stores[0]->instr, kTooFew);
      continue;
    }
    choices.push_back({std::move(run), std::move(planned)});
  }
}

}  // namespace
}  // namespace stores

bool merge_stores(const PassContext& context) {
  using namespace stores;
  nir_metadata_require(context.impl, nir_metadata_divergence | nir_metadata_instr_index);
  std::vector<Choice> choices;
  choose(context, &context.impl->body, choices);
  std::vector<Merger> mergers;
  mergers.reserve(choices.size());
  for (const Choice& choice : choices) mergers.emplace_back(context, choice.run, choice.plan);
  for (Merger& merger : mergers) merger.merge();
  return nir_progress(!choices.empty(), context.impl, nir_metadata_none);
}

}  // namespace halfwave
