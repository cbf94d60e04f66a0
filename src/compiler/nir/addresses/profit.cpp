// SPDX-License-Identifier: MIT
#include "compiler/nir/addresses/profit.h"

#include <algorithm>

#include "compiler/analysis/disjoint_sets.h"
#include "compiler/target/tuning.h"

namespace halfwave::addresses {
namespace {

constexpr unsigned kNobody = ~0u;
constexpr Cost kMostRuns = 1 << 20;

// Visits what a value is computed from, for as long as `enter(nir_def*)` says so.
template <typename Enter>
void walk_sources(nir_def* root, Enter enter) {
  std::vector<nir_def*> pending{root};
  while (!pending.empty()) {
    nir_def* def = pending.back();
    pending.pop_back();
    if (enter(def)) for_each_source(nir_def_instr(def), [&](nir_def* source) { pending.push_back(source); });
  }
}

// ACO folds such an addition into the instruction.
nir_def* without_offset(const Use& use) {
  const Lane address{use.source->ssa, 0};
  for (unsigned i = 0; address.op() == nir_op_iadd && i < 2; i++) {
    if (address.source(i).is_constant() && address.source(i).as_uint() <= use.room) return address.source(1 - i).def;
  }
  return address.def;
}

// The registers that each block would take over from earlier ones of its loop, which must stay live in between.
class Borrowing {
 public:
  void note_made(Request request) { homes_[request.expr] = request.block; }
  void note_read(Request request) {
    if (is_borrowed(request)) borrowed_[request.block].insert(request.expr);
  }
  bool is_too_much(Request request) const {
    const auto found = borrowed_.find(request.block);
    return found != borrowed_.end() && found->second.size() > tuning::kMaxBorrowedVgprs &&
           found->second.contains(request.expr);
  }

 private:
  bool is_borrowed(Request request) const {
    const auto home = homes_.find(request.expr);
    return home != homes_.end() && home->second != request.block &&
           innermost_loop(home->second) == innermost_loop(request.block);
  }

  std::map<Expr, const nir_block*> homes_;
  std::map<const nir_block*, std::set<Expr>> borrowed_;
};

}  // namespace

Cost Profit::runs_of(const nir_block* block) {
  nir_loop* loop = innermost_loop(block);
  if (!loop) return 1;
  if (const auto found = runs_.find(loop); found != runs_.end()) return found->second;
  // A loop with a barrier is a kernel's main one.
  const Cost runs = runs_of(preheader(loop)) * (has_barrier(loop) ? tuning::kManyTrips : tuning::kFewTrips);
  return runs_[loop] = std::min(runs, kMostRuns);
}

Cost Profit::cost_of(nir_instr* instr) {
  if (instr->type != nir_instr_type_alu) return 0;
  const Lane lane{nir_instr_def(instr), 0};
  if (!lane.def->divergent) return context_.costs.scalar();
  if (lane.op() != nir_op_imul) return context_.costs.ordinary;
  const unsigned second = lane.source(0).is_constant() ? 0 : 1;
  const u32 a = ranges_.unsigned_bound(lane.source(1 - second)), b = ranges_.unsigned_bound(lane.source(second));
  return lane.source(second).is_constant() ? context_.costs.multiplication_by(b, a)
                                           : context_.costs.multiplication(a, b);
}

Expr Profit::register_for(const Use& use) {
  const Expr expr = indices_.expression_for(use);
  const Node node = expressions_[expr];
  return node.kind == Kind::Add && expressions_.is_constant(node.b) && expressions_[node.b].max <= use.room ? node.a
                                                                                                            : expr;
}

Cost Profit::as_written(std::span<const Use> uses, unsigned region_start) {
  std::set<const nir_def*> seen;
  Cost cost = 0;
  for (const Use& use : uses) {
    walk_sources(without_offset(use), [&](nir_def* def) {
      if (!indices_.is_arithmetic(def) || nir_def_is_phi(def) || nir_def_instr(def)->index < region_start ||
          !seen.insert(def).second)
        return false;
      cost += cost_of(nir_def_instr(def));
      return true;
    });
  }
  return cost;
}

Cost Profit::as_rewritten(std::span<const Use> uses) {
  if (uses.empty()) return 0;
  const unsigned depth = loop_depth(uses.front().block());
  std::set<Expr> seen;
  std::vector<Expr> pending;
  for (const Use& use : uses) pending.push_back(register_for(use));
  Cost cost = 0;
  while (!pending.empty()) {
    const Expr expr = pending.back();
    pending.pop_back();
    const Node node = expressions_[expr];
    if (node.is_leaf() || !seen.insert(expr).second) continue;
    cost += addresses::cost_of(expressions_, expr, context_.costs) / (node.depth < depth ? tuning::kManyTrips : 1);
    pending.insert(pending.end(), {node.a, node.b});
  }
  return cost;
}

// What is read behind its loop, or by something that is not rewritten, stays with all that it is computed from.
std::vector<bool> Profit::find_survivors(std::span<const Use> uses) const {
  std::set<const nir_src*> rewritten;
  for (const Use& use : uses) rewritten.insert(use.source);
  const auto keeps = [&](nir_src* reader) {
    if (rewritten.contains(reader)) return false;
    const nir_def* result = nir_src_is_if(reader) ? nullptr : nir_instr_def(nir_src_parent_instr(reader));
    return !result || !indices_.is_arithmetic(result) ||
           !is_inside(nir_src_get_block(reader), innermost_loop(nir_def_block(reader->ssa)));
  };
  std::vector<bool> survives(context_.impl->ssa_alloc);
  for_each_instr_in(&context_.impl->cf_node, [&](nir_instr* instr) {
    nir_def* root = nir_instr_def(instr);
    if (!root || !indices_.is_arithmetic(root)) return;
    nir_foreach_use (reader, root) {
      if (!keeps(reader)) continue;
      walk_sources(root, [&](const nir_def* def) {
        const bool is_new = indices_.is_arithmetic(def) && !survives[def->index];
        if (is_new) survives[def->index] = true;
        return is_new;
      });
      return;
    }
  });
  return survives;
}

std::vector<Use> Profit::worthwhile(std::span<const Use> uses, const Spare& spare) {
  const std::vector<bool> survives = find_survivors(uses);
  std::vector<Use> candidates;
  std::ranges::copy_if(uses, std::back_inserter(candidates),
                       [&](const Use& use) { return !survives[use.source->ssa->index]; });
  std::vector<Request> requests;
  requests.reserve(candidates.size());
  for (const Use& use : candidates) requests.push_back({register_for(use), use.block()});
  Placement placement(expressions_, spare, requests);

  Borrowing borrowing;
  DisjointSets groups(candidates.size());
  std::vector<Cost> gains(candidates.size());
  std::vector<unsigned> owners(context_.impl->ssa_alloc, kNobody);
  for (unsigned i = 0; i < candidates.size(); i++) {
    walk_sources(without_offset(candidates[i]), [&](nir_def* def) {
      if (!indices_.is_arithmetic(def) || !def->divergent || survives[def->index]) return false;
      if (owners[def->index] != kNobody) {
        groups.unite(i, owners[def->index]);
        return false;
      }
      owners[def->index] = i;
      gains[i] += cost_of(nir_def_instr(def)) * runs_of(nir_def_block(def));
      return true;
    });
    const auto join = [&](unsigned owner) {
      if (owner != kNobody) groups.unite(i, owner);
    };
    auto charge = [&](Request request, unsigned a, unsigned b) {
      const Node node = expressions_[request.expr];
      if (node.is_leaf()) return kNobody;
      gains[i] -= addresses::cost_of(expressions_, request.expr, context_.costs) * runs_of(request.block);
      if (node.divergent) borrowing.note_made(request);
      join(a);
      join(b);
      return node.divergent ? i : kNobody;
    };
    join(placement.place(requests[i], charge));
    borrowing.note_read(requests[i]);
  }

  std::vector<Cost> totals(candidates.size());
  for (unsigned i = 0; i < candidates.size(); i++) totals[groups.find(i)] += gains[i];
  std::vector<Use> chosen;
  for (unsigned i = 0; i < candidates.size(); i++) {
    if (borrowing.is_too_much(requests[i])) continue;
    if (totals[groups.find(i)] > context_.costs.min_gain_of_indices() || candidates[i].is_guarded)
      chosen.push_back(candidates[i]);
  }
  return chosen;
}

}  // namespace halfwave::addresses
