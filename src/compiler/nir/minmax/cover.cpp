// SPDX-License-Identifier: MIT

// This is the area-flow heuristic of FPGA technology mapping. A node's flow is its cheapest
// implementation's cost plus its operands' flow, shared among the node's users.

#include "compiler/nir/minmax/cover.h"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/analysis/disjoint_sets.h"
#include "compiler/nir/operands.h"

namespace halfwave::minmax {
namespace {

// Area flow cannot see that three 3-input instructions together free a whole sort, when each alone
// costs more than the gate it replaces. So each connected network tries these, and takes the best.
enum class Strategy { AsWritten, LeastTime, FewestInstructions, MostRewrites };

// Clamps with the same bounds share the operation that orders them.
using Ordering = std::tuple<Form, SignedLane, SignedLane, unsigned>;

Ordering ordering_of(const Node& node, const Implementation& implementation) {
  return {*implementation.form, implementation.operands()[1], implementation.operands()[2],
          ordering_block(node, implementation)->index};
}

bool orders_bounds(const Implementation& implementation) {
  return implementation.form && orders_bounds(*implementation.form);
}

class Coverer {
 public:
  Coverer(const PassContext& context, const Network& network, const std::vector<Alternatives>& alternatives)
      : context_(context),
        network_(network),
        nodes_(network.nodes()),
        alternatives_(alternatives),
        groups_(nodes_.size()) {
    assert(alternatives.size() == nodes_.size());
    users_.resize(nodes_.size());
    for (std::size_t i = 0; i < nodes_.size(); i++) {
      weights_.push_back(block_weight(nodes_[i].result.instr()->block));
      users_[i] = nodes_[i].escapes;
      for (const Implementation& implementation : alternatives[i].implementations) {
        if (orders_bounds(implementation)) sharers_[ordering_of(nodes_[i], implementation)].insert(i);
      }
      for (const SignedLane& operand : nodes_[i].operands) {
        const int inner = network_.operand_node(nodes_[i], operand);
        if (inner == Network::kNoNode) continue;
        assert(inner < static_cast<int>(i));
        users_[inner]++;
        groups_.unite(inner, i);
      }
    }
  }

  Cover best_cover() {
    if (context_.settings.eager) return cover(Strategy::MostRewrites);
    Cover best = cover(Strategy::AsWritten);
    std::vector<Cost> best_costs = group_costs(best);
    for (const Strategy strategy : {Strategy::LeastTime, Strategy::FewestInstructions}) {
      const Cover candidate = cover(strategy);
      const std::vector<Cost> costs = group_costs(candidate);
      for (std::size_t i = 0; i < nodes_.size(); i++) {
        if (costs[groups_.find(i)] < best_costs[groups_.find(i)]) best[i] = candidate[i];
      }
      std::ranges::transform(costs, best_costs, best_costs.begin(), [](Cost a, Cost b) { return std::min(a, b); });
    }
    return best;
  }

 private:
  Cost two_input_cost(const Node& node, const Costs& costs) const {
    if (node.result.bits() == 16) {
      const bool is_paired = node.result.def->num_components > 1 && context_.chip.has_packed_math();
      return is_paired ? Costs::shared_by_two(costs.ordinary) : costs.simple_16bit;
    }
    return node.order == Order::Float ? costs.simple_f32 : costs.ordinary;
  }

  bool is_ordered_on_scalar_unit(const Node& node, const Implementation& implementation) const {
    return std::ranges::all_of(implementation.operands().subspan(1), [&](SignedLane bound) {
      return context_.runs_on_scalar_unit(bound.lane.def, node.order == Order::Float);
    });
  }

  Cost three_input_cost(const Node& node, const Implementation& implementation, const Costs& costs) const {
    std::array operands = implementation.operand_storage;
    // The ordered bound is no constant, and lies where it was computed.
    if (orders_bounds(implementation)) {
      const SignedLane variable = operands[operands[1].lane.is_constant() ? 2 : 1];
      operands[1] = is_ordered_on_scalar_unit(node, implementation) ? variable : SignedLane{node.result};
    }
    return costs.three_input() +
           costs.simple_f32 * excess_scalar_sources(context_, operands, node.order == Order::Float);
  }

  // Of one execution, and without ordering any bounds.
  Cost instruction_cost(const Node& node, const Implementation& implementation, const Costs& costs) const {
    if (node.gate.is_bound() || implementation.form == Form::Copy) return 0;
    const Cost two_input = two_input_cost(node, costs);
    if (!implementation.form) return node.is_selection ? two_input + costs.ordinary : two_input;
    if (implementation.operand_count == 2) return two_input;

    const Cost three_input = three_input_cost(node, implementation, costs);
    if (!is_min_with_max(*implementation.form)) return three_input;
    const bool aco_fuses = context_.chip.has_minmax() && (node.order == Order::Float || node.result.bits() == 32);
    return aco_fuses ? std::min(three_input, 2 * two_input) : 2 * two_input;
  }

  Cost weighted_cost(std::size_t index, const Implementation& implementation, const Costs& costs) const {
    const Node& node = nodes_[index];
    const Cost cost = weights_[index] * instruction_cost(node, implementation, costs);
    if (!orders_bounds(implementation) || is_ordered_on_scalar_unit(node, implementation)) return cost;
    const Cost sharers = std::ssize(sharers_.at(ordering_of(node, implementation)));
    return cost + block_weight(ordering_block(node, implementation)) * two_input_cost(node, costs) / sharers;
  }

  // One instruction or a med3 if there is one, else any rewrite. Cuts that cover more come first.
  const Implementation* boldest(std::size_t index) const {
    return &*std::ranges::max_element(alternatives_[index].implementations, {}, [](const Implementation& each) {
      return !each.form ? 0 : is_min_with_max(*each.form) ? 1 : 2;
    });
  }

  // The cheapest implementation and its cost, when `needed` nodes come for free.
  std::pair<const Implementation*, Cost> cheapest(std::size_t index, const Costs& costs, const std::vector<Cost>& flow,
                                                  const std::vector<bool>& needed) const {
    std::pair<const Implementation*, Cost> best{nullptr, 0};
    for (const Implementation& implementation : alternatives_[index].implementations) {
      Cost cost = weighted_cost(index, implementation, costs);
      for (const SignedLane& operand : implementation.operands()) {
        const int inner = network_.operand_node(nodes_[index], operand);
        if (inner != Network::kNoNode && !needed[inner]) cost += flow[inner];
      }
      if (!best.first || cost < best.second) best = {&implementation, cost};
    }
    return best;
  }

  Cover cover(Strategy strategy) const {
    Costs costs = context_.costs;
    if (strategy == Strategy::FewestInstructions) costs.simple_16bit = costs.simple_f32 = costs.ordinary;

    std::vector<bool> needed(nodes_.size());
    std::vector<Cost> flow(nodes_.size());
    for (std::size_t i = 0; i < nodes_.size(); i++) {
      needed[i] = nodes_[i].escapes;
      flow[i] = cheapest(i, costs, flow, needed).second / std::max(users_[i], 1);
    }

    Cover chosen(nodes_.size());
    for (std::size_t i = nodes_.size(); i-- > 0;) {
      if (!needed[i]) continue;
      chosen[i] = strategy == Strategy::AsWritten      ? alternatives_[i].implementations.data()
                  : strategy == Strategy::MostRewrites ? boldest(i)
                                                       : cheapest(i, costs, flow, needed).first;
      for (const SignedLane& operand : chosen[i]->operands()) {
        const int inner = network_.operand_node(nodes_[i], operand);
        if (inner != Network::kNoNode) needed[inner] = true;
      }
    }
    return chosen;
  }

  std::vector<Cost> group_costs(const Cover& chosen) {
    std::vector<Cost> costs(nodes_.size());
    for (std::size_t i = 0; i < nodes_.size(); i++) {
      if (chosen[i]) costs[groups_.find(i)] += weighted_cost(i, *chosen[i], context_.costs);
    }
    return costs;
  }

  const PassContext& context_;
  const Network& network_;
  const std::vector<Node>& nodes_;
  const std::vector<Alternatives>& alternatives_;
  std::vector<Cost> weights_;
  std::vector<int> users_;
  std::map<Ordering, std::set<std::size_t>> sharers_;
  // The connected networks.
  DisjointSets groups_;
};

}  // namespace

Cover choose_cover(const PassContext& context, const Network& network, const std::vector<Alternatives>& alternatives) {
  return Coverer(context, network, alternatives).best_cover();
}

}  // namespace halfwave::minmax
