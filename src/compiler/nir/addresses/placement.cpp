// SPDX-License-Identifier: MIT
#include "compiler/nir/addresses/placement.h"

#include <algorithm>
#include <bit>

#include "compiler/analysis/pressure.h"
#include "compiler/target/occupancy.h"
#include "compiler/target/tuning.h"

namespace halfwave::addresses {
namespace {

// Each step of limit() chooses among so many.
constexpr std::size_t kMaxCandidates = 64;

}  // namespace

Spare find_spare(const PassContext& context, const Invariance& invariance) {
  const Pressure pressure(context.impl);
  const unsigned available = affordable_vgprs(context.chip, context.nir, context.wave_size, pressure.peak_vgprs());
  Spare spare;
  spare.spills = pressure.peak_sgprs() > tuning::kTooManySgprs;
  spare.sgprs = pressure.peak_sgprs() > tuning::kManySgprs ? 0 : tuning::kMaxHoistedSgprs;
  for (nir_loop* loop : loops_of(context.impl)) {
    const unsigned free = available - std::min(available, pressure.vgprs(loop));
    spare.vgprs[loop] = context.settings.eager ? UINT_MAX
                                               : std::min(free, has_barrier(loop) ? tuning::kMaxHoistedVgprs
                                                                                  : tuning::kMaxHoistedVgprsOfStream);
  }
  nir_foreach_block (block, context.impl) {
    if (!context.settings.eager && invariance.is_optional(block)) spare.optional.insert(block);
  }
  return spare;
}

Cost cost_of(const Expressions& expressions, Expr expr, const Costs& costs) {
  const Node node = expressions[expr];
  if (node.is_leaf()) return 0;
  if (node.kind == Kind::AnyLane) return costs.ordinary;
  if (!node.divergent) return costs.scalar();
  if (node.kind != Kind::Multiply) return costs.ordinary;
  const u32 factor = expressions[node.b].max;
  if (expressions.is_constant(node.b)) return costs.multiplication_by(factor, expressions[node.a].max);
  return costs.multiplication(expressions[node.a].max, factor);
}

Placement::Placement(const Expressions& expressions, const Spare& spare, std::span<const Request> requests)
    : expressions_(expressions), spare_(spare) {
  // By their headers, so that an inner loop comes before its outer one.
  std::map<unsigned, std::pair<nir_loop*, std::set<Expr>>, std::greater<>> loops;
  const auto note = [&](Request request) {
    nir_loop* loop = innermost_loop(request.block);
    if (!loop || spare.optional.contains(request.block)) return;
    auto& entry = loops[nir_loop_first_block(loop)->index];
    entry.first = loop;
    entry.second.insert(request.expr);
  };
  std::ranges::for_each(requests, note);
  for (const auto& [index, entry] : loops) {
    const auto& [loop, needed] = entry;
    for (const Expr expr : choose_invariants(loop, needed, spare.vgprs.at(loop))) note({expr, preheader(loop)});
  }
  if (spare.sgprs > 0) find_common_blocks(requests);
}

// A uniform value that several branches need is computed once before them, as it usually was.
void Placement::find_common_blocks(std::span<const Request> requests) {
  // Readers come before their operands, which have lower numbers.
  std::map<Expr, std::map<unsigned, nir_block*>, std::greater<>> needed;
  const auto note = [&](Request request) {
    if (expressions_[request.expr].is_leaf()) return;
    nir_block* block = outermost_block(request);
    nir_loop* loop = innermost_loop(block);
    if (expressions_[request.expr].divergent || expressions_[request.expr].kind == Kind::AnyLane) {
      needed[request.expr][block->index] = block;
      return;
    }
    nir_block*& common = common_blocks_[{loop, request.expr}];
    common = nir_dominance_lca(common, block);
    // An earlier loop may dominate both, and hold an operand. The block behind it does too.
    while (innermost_loop(common) != loop) common = nir_cf_node_cf_tree_next(&innermost_loop(common)->cf_node);
    needed[request.expr][loop ? nir_loop_first_block(loop)->index : 0] = common;
  };
  std::ranges::for_each(requests, note);
  for (const auto& [expr, blocks] : needed) {
    for (const auto& [key, block] : blocks) {
      note({expressions_[expr].a, block});
      note({expressions_[expr].b, block});
    }
  }
}

std::set<Expr> Placement::choose_invariants(nir_loop* loop, const std::set<Expr>& needed, unsigned vgprs) {
  const unsigned depth = loop_depth(nir_loop_first_block(loop));
  std::set<Expr> seen = needed, invariants;
  std::vector<Expr> pending(needed.begin(), needed.end());
  while (!pending.empty()) {
    const Expr expr = pending.back();
    pending.pop_back();
    const Node node = expressions_[expr];
    if (node.is_leaf()) continue;
    // An instruction's offset is free inside the loop, and would take a register outside.
    const bool is_offset = node.kind == Kind::Add && node.divergent && expressions_.is_constant(node.b);
    if (node.depth < depth && !is_offset) {
      invariants.insert(expr);
      continue;
    }
    staying_.emplace(loop, expr);
    for (const Expr operand : {node.a, node.b}) {
      if (seen.insert(operand).second) pending.push_back(operand);
    }
  }
  limit(loop, invariants, true, vgprs);
  limit(loop, invariants, false, spare_.sgprs);
  return invariants;
}

// Takes back into the loop the operation whose operands need the fewest further registers, until the rest fit.
void Placement::limit(nir_loop* loop, std::set<Expr>& invariants, bool divergent, unsigned registers) {
  std::set<Expr, std::greater<>> held;
  for (const Expr expr : invariants) {
    if (expressions_[expr].divergent == divergent) held.insert(expr);
  }
  const auto must_be_held = [&](Expr expr) {
    return !expressions_[expr].is_leaf() && !staying_.contains({loop, expr});
  };
  const auto rank = [&](Expr expr) {
    const Node node = expressions_[expr];
    int added = 0;
    for (const Expr operand : {node.a, node.b})
      added += expressions_[operand].divergent == divergent && must_be_held(operand) && !held.contains(operand);
    return std::pair(added, node.kind == Kind::Multiply || node.kind == Kind::AnyLane);
  };
  while (held.size() > registers) {
    const auto end = std::next(held.begin(), static_cast<int>(std::min(held.size(), kMaxCandidates)));
    const Expr expr = *std::ranges::min_element(held.begin(), end, {}, rank);
    held.erase(expr);
    invariants.erase(expr);
    staying_.emplace(loop, expr);
    for (const Expr operand : {expressions_[expr].a, expressions_[expr].b}) {
      if (!must_be_held(operand)) continue;
      invariants.insert(operand);
      if (expressions_[operand].divergent == divergent) held.insert(operand);
    }
  }
}

// A loop's lanes leave one by one, so its values are not read behind it.
bool Placement::is_visible(nir_block* from, nir_block* to) {
  return nir_block_dominates(from, to) && is_inside(to, innermost_loop(from));
}

nir_block* Placement::home(Request request) const {
  nir_block* block = outermost_block(request);
  const auto common = common_blocks_.find({innermost_loop(block), request.expr});
  return common == common_blocks_.end() ? block : common->second;
}

nir_block* Placement::outermost_block(Request request) const {
  const Node node = expressions_[request.expr];
  // That is already where its readers can see it.
  if (node.kind == Kind::Value && node.divergent) return request.block;
  nir_block* block = request.block;
  for (unsigned depth = loop_depth(block); depth > node.depth; depth--) {
    nir_loop* loop = innermost_loop(block);
    if (!node.is_leaf() && (spare_.optional.contains(block) || staying_.contains({loop, request.expr}))) break;
    block = preheader(loop);
  }
  return block;
}

}  // namespace halfwave::addresses
