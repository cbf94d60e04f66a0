// SPDX-License-Identifier: MIT

#include "compiler/nir/pack/plan.h"

#include <algorithm>

namespace halfwave::pack {
namespace {

constexpr std::size_t kMaxGathers = 64;

}  // namespace

Plan::Plan(const PassContext& context, const Graph& graph)
    : costs_(context.costs),
      graph_(graph),
      order_(context.impl),
      pairs_(graph.nodes.size()),
      demands_on_(graph.values.size()),
      partners_(graph.values.size()) {
  for (const Sink& sink : graph.sinks) count_reader(make_gather({sink.low}, {sink.high}, true, sink.block), 1);
}

Gather Plan::make_gather(Operand a, Operand b, bool exact, nir_block* user) const {
  if (!exact && b.value < a.value) std::swap(a, b);
  return {{a.value, b.value}, {a.absolute, b.absolute}, exact, gathering_block(graph_, a.value, b.value, user)->index};
}

Gather Plan::gather_for(const Pair& pair, unsigned operand) const {
  return make_gather(pair.operands[0][operand], pair.operands[1][operand], needs_exact_layout(pair.kind, operand),
                     reading_block(graph_.nodes[pair.nodes[0]], operand));
}

bool Plan::share_register(ValueId a, ValueId b) const {
  if (a == b) return true;
  const Value &first = graph_.values[a], &second = graph_.values[b];
  if (first.constant || second.constant) return false;
  if (first.node == kNone || !pairs_[first.node]) return first.half.shares_register_with(second.half);
  return pairs_[first.node]->nodes[0] == second.node || pairs_[first.node]->nodes[1] == second.node;
}

bool Plan::is_upper(ValueId value) const {
  const NodeId node = graph_.values[value].node;
  return node != kNone && pairs_[node] ? pairs_[node]->nodes[1] == node : graph_.values[value].half.is_upper();
}

bool Plan::is_free_to_place(ValueId id) const {
  const Value& value = graph_.values[id];
  if (!value.is_placeable || value.is_scalar || (value.node != kNone && pairs_[value.node])) return false;
  return partners_[id] <= 1;
}

bool Plan::is_much_gathered(NodeId node) const { return demands_on_[graph_.results[node]].size() > kMaxGathers; }

bool Plan::is_needed(const Gather& gather) const { return demands_.contains(gather); }

Cost Plan::price(const Gather& gather) const {
  const auto [a, b] = gather.values;
  const Value &low = graph_.values[a], &high = graph_.values[b];
  // Packed instructions have no abs modifier.
  const Cost absolute = gather.absolute[0] || gather.absolute[1] ? costs_.ordinary : 0;
  if (low.is_undefined || high.is_undefined || (low.is_scalar && high.is_scalar)) return absolute;
  if (share_register(a, b)) {
    return absolute + (gather.exact && (is_upper(a) || !is_upper(b)) ? costs_.ordinary : 0);
  }
  if (is_free_to_place(a) && is_free_to_place(b)) return absolute + Costs::placing_halves(costs_.simple_16bit);
  return absolute + costs_.shuffle();
}

void Plan::update(Demands::iterator demand) {
  const Gather& gather = demand->first;
  const Cost readers = demand->second.readers;
  Estimate cost;
  if (readers > 0) {
    const Cost possible = std::min(graph_.values[gather.values[0]].reads, graph_.values[gather.values[1]].reads);
    cost.actual = price(gather) * graph_.weights[gather.block];
    cost.hoped = cost.actual * readers / std::max(possible, readers);
  }
  total_.actual += cost.actual - demand->second.cost.actual;
  total_.hoped += cost.hoped - demand->second.cost.hoped;
  demand->second.cost = cost;
}

void Plan::update_demands_on(ValueId value) {
  for (const Demands::iterator demand : demands_on_[value]) update(demand);
}

void Plan::count_reader(const Gather& gather, int change) {
  const Demands::iterator demand = demands_.try_emplace(gather).first;
  const bool is_new = demand->second.readers == 0;
  assert(change > 0 || !is_new);
  demand->second.readers += change;
  const bool is_gone = demand->second.readers == 0;

  for (unsigned side = 0; side < 2 && (is_new || is_gone); side++) {
    const ValueId value = gather.values[side];
    if (graph_.values[value].node == kNone && !graph_.values[value].is_placeable) continue;
    if (is_new) demands_on_[value].insert(demand);
    if (is_gone) demands_on_[value].erase(demand);
    if (gather.values[0] == gather.values[1]) continue;
    // Only its second partner changes what the first one costs.
    if (is_new ? ++partners_[value] == 2 : partners_[value]-- == 2) update_demands_on(value);
  }
  update(demand);
  if (is_gone) demands_.erase(demand);
}

void Plan::link(const Pair& pair, bool linked) {
  const Node &low = graph_.nodes[pair.nodes[0]], &high = graph_.nodes[pair.nodes[1]];
  const Cost inertia = pair.as_written || pair.replaces_written ? costs_.splitting_written_pair() : 0;
  const Cost saved = (low.scalar_cost + high.scalar_cost - low.packed_cost + inertia) * graph_.weight(low.block());
  total_.actual += linked ? -saved : saved;
  total_.hoped += linked ? -saved : saved;

  for (const NodeId node : pair.nodes) pairs_[node] = linked ? std::optional(pair) : std::nullopt;
  for (const NodeId node : pair.nodes) update_demands_on(graph_.results[node]);
  for (unsigned i = 0; i < pair.operands[0].size; i++) count_reader(gather_for(pair, i), linked ? 1 : -1);
}

bool Plan::add(const Pair& pair) {
  assert(!pairs_[pair.nodes[0]] && !pairs_[pair.nodes[1]]);
  assert(pair.operands[0].size == pair.operands[1].size);
  if (!order_.join(nir_def_instr(graph_.nodes[pair.nodes[0]].def), nir_def_instr(graph_.nodes[pair.nodes[1]].def))) {
    return false;
  }
  journal_.emplace_back(pair, true);
  link(pair, true);
  return true;
}

void Plan::remove(NodeId node) {
  if (!pairs_[node]) return;
  const Pair pair = *pairs_[node];
  order_.separate(nir_def_instr(graph_.nodes[pair.nodes[0]].def), nir_def_instr(graph_.nodes[pair.nodes[1]].def));
  journal_.emplace_back(pair, false);
  link(pair, false);
}

void Plan::roll_back(Mark mark) {
  assert(mark.changes <= journal_.size());
  for (; journal_.size() > mark.changes; journal_.pop_back()) link(journal_.back().first, !journal_.back().second);
  order_.roll_back(mark.order);
}

}  // namespace halfwave::pack
