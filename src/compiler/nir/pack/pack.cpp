// SPDX-License-Identifier: MIT

#include "compiler/nir/pack/pack.h"

#include <algorithm>
#include <ranges>

#include "compiler/nir/pack/emit.h"
#include "compiler/nir/pack/matching.h"
#include "compiler/nir/pack/search.h"
#include "compiler/nir/pack/split.h"
#include "compiler/target/tuning.h"

namespace halfwave {
namespace {

using pack::Kind;
using pack::kNone;
using pack::NodeId;

constexpr Refusal kShuffles{"its operands lie in different registers, and gathering them costs what pairing saves",
                            "keep the values that are computed alike side by side in one vector"};
constexpr Refusal kDualIssue{"in wave64 this chip runs two single operations as fast as one packed one",
                             "none is needed"};

Cost rough_cost(const PassContext& context, const pack::Graph& graph) {
  Cost total = 0;
  for_each_alu_lane(context.impl, [&](Lane lane) {
    if (lane.def->divergent && !is_move(lane.instr()))
      total += graph.weight(lane.instr()->block) * context.costs.simple_f32;
  });
  return total;
}

bool has_16bit_operations(const PassContext& context) {
  unsigned count = 0;
  for_each_alu_lane(context.impl, [&](Lane lane) { count += pack::classify(context, lane).has_value(); });
  return count >= 2;
}

// For each node, the one that it was split from, or kNone.
std::vector<NodeId> restore_pairs(pack::Plan& plan, const pack::Splits& splits) {
  const pack::Graph& graph = plan.graph();
  std::vector<NodeId> partners(graph.nodes.size(), kNone);
  for (const auto& [index, vector] : splits.vectors()) {
    const NodeId low = graph.node_of(pack::Splits::half(vector, 0)),
                 high = graph.node_of(pack::Splits::half(vector, 1));
    if (low == kNone || high == kNone || !pack::can_pair(graph.nodes[low], graph.nodes[high])) continue;
    const pack::Node &first = graph.nodes[low], &second = graph.nodes[high];
    const bool as_written = first.kind == second.kind && first.kind != Kind::Phi && first.kind != Kind::SignSelect &&
                            !first.folds_more_than_aco && !second.folds_more_than_aco;
    const pack::Pair written{{low, high}, first.kind, {first.operands, second.operands}, true};
    if (!plan.add(as_written ? written : pack::arrange(plan, low, high))) continue;
    partners[low] = high;
    partners[high] = low;
  }
  return partners;
}

bool folds_more(const pack::Plan& plan, const pack::Pair& pair) {
  return std::ranges::any_of(pair.nodes, [&](NodeId id) { return plan.graph().nodes[id].folds_more_than_aco; });
}

bool folds_more(const pack::Plan& plan) {
  return std::ranges::any_of(std::views::iota(0, static_cast<NodeId>(plan.graph().nodes.size())),
                             [&](NodeId id) { return plan.pair_of(id) && folds_more(plan, *plan.pair_of(id)); });
}

Rule rule_for(const pack::Plan& plan, const pack::Pair& pair) {
  const pack::Node &low = plan.graph().nodes[pair.nodes[0]], &high = plan.graph().nodes[pair.nodes[1]];
  if (pair.kind == Kind::Phi) return Rule::PackPhi;
  if (pair.kind == Kind::SignSelect) return Rule::PackSignSelect;
  if (pair.kind == Kind::Truncate) return Rule::PackTruncate;
  if (low.kind != high.kind) return Rule::PackUnlike;
  return pack::is_float_arithmetic(pair.kind) ? Rule::PackFloat : Rule::PackInteger;
}

void explain(const PassContext& context, const pack::Plan& plan, std::span<const NodeId> old_partners) {
  const pack::Graph& graph = plan.graph();
  for (NodeId id = 0; id < std::ssize(graph.nodes); id++) {
    const std::optional<pack::Pair>& pair = plan.pair_of(id);
    const nir_instr* instr = nir_def_instr(graph.nodes[id].def);
    if (pair && pair->nodes[0] == id && (pair->nodes[1] != old_partners[id] || folds_more(plan, *pair)))
      context.made(rule_for(plan, *pair), instr);
    if (!pair && old_partners[id] > id) context.made(Rule::Unpack, instr);
  }
  if (!context.explains()) return;
  for (const pack::Sink& sink : graph.sinks) {
    const NodeId low = graph.values[sink.low].node, high = graph.values[sink.high].node;
    if (low == kNone || high == kNone || plan.pair_of(low) || old_partners[low] == high) continue;
    if (graph.nodes[low].operands.size == 0 || !pack::can_pair(graph.nodes[low], graph.nodes[high])) continue;
    const bool ties = context.costs.simple_16bit < context.costs.ordinary;
    const Rule rule = pack::is_float_arithmetic(graph.nodes[low].kind) ? Rule::PackFloat : Rule::PackInteger;
    context.missed(rule, nir_def_instr(graph.nodes[low].def), ties ? kDualIssue : kShuffles);
  }
}

// A packed absolute value takes an instruction, and a single operation's modifier none.
bool splits_absolute_value(const PassContext& context, const pack::Plan& plan, const pack::Splits& splits) {
  const pack::Graph& graph = plan.graph();
  for (const auto& [index, vector] : splits.vectors()) {
    const Lane half{pack::Splits::half(vector, 0)};
    if (half.op() != nir_op_fabs || (graph.node_of(half.def) != kNone && plan.pair_of(graph.node_of(half.def))))
      continue;
    context.made(Rule::Unpack, half.instr());
    return true;
  }
  return false;
}

}  // namespace

bool pack_halves(const PassContext& context) {
  nir_metadata_require(context.impl, nir_metadata_divergence | nir_metadata_block_index);
  if (!context.chip.has_packed_math() || !has_16bit_operations(context)) return false;

  // Splitting pairs and joining them again would not leave them in the same order.
  nir_function_impl* untouched = nir_function_impl_clone(context.nir, context.impl);
  pack::Splits splits(context);
  const pack::Graph graph = pack::build_graph(context);
  pack::Plan plan(context, graph);
  const std::vector<NodeId> old_partners = restore_pairs(plan, splits);
  const pack::Plan::Mark as_written = plan.mark();
  const Cost cost_as_written = plan.cost().actual;
  pack::improve(plan, context.costs);
  if (context.settings.eager) {
    pack::pair_the_rest(plan);
  } else if ((cost_as_written - plan.cost().actual) * tuning::kNegligibleGain < rough_cost(context, graph)) {
    plan.roll_back(as_written);
  }
  explain(context, plan, old_partners);
  const bool frees_modifiers = splits_absolute_value(context, plan, splits);
  if (plan.mark().changes == as_written.changes && !folds_more(plan) && !frees_modifiers && !context.settings.eager) {
    if (!splits.vectors().empty()) nir_function_set_impl(context.impl->function, untouched);
    return false;
  }
  pack::emit(context, plan, splits);
  return true;
}

}  // namespace halfwave
