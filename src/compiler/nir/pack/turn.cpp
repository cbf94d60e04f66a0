// SPDX-License-Identifier: MIT
#include "compiler/nir/pack/turn.h"

#include <algorithm>
#include <deque>

#include "compiler/nir/pack/matching.h"

namespace halfwave::pack {
namespace {

// Of the other readers of a gathered operand, how many are tried as a pair's mate.
constexpr std::size_t kMaxCandidates = 16;

// Finds the squares of the tile: two pairs that read the same gathered operand, and that accumulate into mates.
// A pair is named by its low node.
class Squares {
 public:
  Squares(const Plan& plan, std::span<const NodeId> nodes) : plan_(plan) {
    std::map<Gather, std::deque<NodeId>> waiting;
    for (const NodeId node : nodes) {
      const std::optional<Gather> gather = costly_gather(node);
      if (!gather) continue;
      std::deque<NodeId>& others = waiting[*gather];
      const auto mate = std::ranges::find_if(others, [&](NodeId other) { return try_mating(other, node); });
      if (mate != others.end()) {
        others.erase(mate);
        continue;
      }
      others.push_back(node);
      if (others.size() > kMaxCandidates) others.pop_front();
    }
  }

  const std::vector<std::array<Pair, 2>>& all() const { return squares_; }

 private:
  std::optional<Gather> costly_gather(NodeId node) const {
    const std::optional<Pair>& pair = plan_.pair_of(node);
    if (!pair || pair->nodes[0] != node || pair->kind != Kind::MultiplyAdd) return std::nullopt;
    for (unsigned i = 0; i < 2; i++) {
      if (plan_.price(plan_.gather_for(*pair, i)) > 0) return plan_.gather_for(*pair, i);
    }
    return std::nullopt;
  }

  // The pair that a multiply-add's addends come from, or kNone.
  NodeId addend_of(NodeId node) const {
    const NodeId source = plan_.graph().values[plan_.pair_of(node)->operands[0][2].value].node;
    return source != kNone && plan_.pair_of(source) ? plan_.pair_of(source)->nodes[0] : kNone;
  }

  bool try_mating(NodeId a, NodeId b) {
    const NodeId first = addend_of(a), second = addend_of(b);
    const bool starts = !mates_.contains(first) && !mates_.contains(second);
    if (!starts && (!mates_.contains(first) || mates_.at(first) != second)) return false;
    if (starts && first != kNone && second != kNone && first != second) add(first, second);
    add(a, b);
    return true;
  }

  void add(NodeId a, NodeId b) {
    if (mates_.contains(a) || mates_.contains(b)) return;
    mates_[a] = b;
    mates_[b] = a;
    squares_.push_back({*plan_.pair_of(a), *plan_.pair_of(b)});
  }

  const Plan& plan_;
  std::map<NodeId, NodeId> mates_;
  std::vector<std::array<Pair, 2>> squares_;
};

}  // namespace

void try_turning(Plan& plan, std::span<const NodeId> nodes) {
  const Squares squares(plan, nodes);
  const Plan::Mark mark = plan.mark();
  const Cost before = plan.cost().actual;
  for (const auto& square : squares.all()) {
    for (const Pair& pair : square) plan.remove(pair.nodes[0]);
  }
  for (const auto& [first, second] : squares.all()) {
    for (unsigned half = 0; half < 2; half++) {
      const NodeId low = first.nodes[half], high = second.nodes[half];
      if (!can_pair(plan.graph().nodes[low], plan.graph().nodes[high])) continue;
      Pair turned = arrange(plan, low, high);
      turned.replaces_written = first.as_written;
      plan.add(turned);
    }
  }
  if (plan.cost().actual >= before) plan.roll_back(mark);
}

}  // namespace halfwave::pack
