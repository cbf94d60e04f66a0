// SPDX-License-Identifier: MIT

// A move starts from two nodes and grows through their operands, as an SLP vectorizer's tree does.
// Each branch is kept only if it lowers the cost, and so is the whole. Take
//
//   s = a.x * k    t = a.y * k        u = s + p    v = t + q        store(u, v)
//
// where p and q lie in different registers. The store wants u and v together, so the move starts there, and pairs
// them: one addition is saved, and (s, t) and (p, q) have to be gathered. It then tries each gathered operand. s and t
// pair too, and read one register already, so that branch saves a product and a gather. p and q are no nodes, so their
// shuffle stays. Two instructions saved for one shuffle is a gain, and the move is kept. Had s and t not paired, the
// journal would have undone u and v.
//
// The other moves start from two readers of one register, or split a pair together with the readers that were
// paired only for its sake.

#include "compiler/nir/pack/search.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "compiler/analysis/disjoint_sets.h"
#include "compiler/nir/pack/matching.h"
#include "compiler/nir/pack/turn.h"

namespace halfwave::pack {
namespace {

constexpr unsigned kMaxRounds = 3;
constexpr unsigned kMaxDepth = 96;
constexpr unsigned kMaxUnpairDepth = 6;
// Of the earlier readers of a register, how many are tried as a node's partner.
constexpr unsigned kMaxCandidates = 3;
constexpr unsigned kMaxCandidateScan = 12;
constexpr int kMaxNeighbours = 32;
// On each side of a node.
constexpr std::ptrdiff_t kMaxReaders = 64;
// Two pairs are the fewest that can share a shuffle.
constexpr int kFewestSharers = 4;
// Keeps the time linear in the size of the shader, and short where nothing is to be gained: a search starts with so
// many trials, gets a few for each node, and is repaid those of a move that it keeps several times over.
constexpr std::size_t kFirstTrials = 768, kTrialsPerSink = 8, kTrialsPerNode = 1, kRepayment = 4,
                      kMostTrialsPerNode = 24;

// Nodes that share no value with any others can be decided by themselves.
struct Region {
  std::vector<NodeId> nodes;
  std::vector<Sink> sinks;
};

// The same number for the halves of a register that the plan cannot change.
std::vector<ValueId> fixed_registers(const Graph& graph) {
  std::map<Lane, ValueId> first_in;
  std::vector<ValueId> registers(graph.values.size());
  for (ValueId id = 0; id < std::ssize(graph.values); id++) {
    const Value& value = graph.values[id];
    registers[id] =
        value.constant || value.node != kNone ? id : first_in.try_emplace(value.half.register_id(), id).first->second;
  }
  return registers;
}

std::vector<Region> find_regions(const Plan& plan, const std::vector<ValueId>& registers) {
  const Graph& graph = plan.graph();
  DisjointSets sets(registers.size());
  for (ValueId id = 0; id < std::ssize(registers); id++) sets.unite(id, registers[id]);
  const auto unite = [&](ValueId a, ValueId b) {
    if (!graph.values[a].constant && !graph.values[b].constant) sets.unite(a, b);
  };
  for (NodeId id = 0; id < std::ssize(graph.nodes); id++) {
    for (const Operand& operand : graph.nodes[id].operands) unite(operand.value, graph.results[id]);
    if (plan.pair_of(id)) unite(graph.results[plan.pair_of(id)->nodes[0]], graph.results[id]);
  }
  for (const Sink& sink : graph.sinks) unite(sink.low, sink.high);

  std::vector<Region> regions;
  std::vector<int> region_of(graph.values.size(), kNone);
  for (NodeId id = 0; id < std::ssize(graph.nodes); id++) {
    int& region = region_of[sets.find(graph.results[id])];
    if (region == kNone) {
      region = static_cast<int>(regions.size());
      regions.emplace_back();
    }
    regions[region].nodes.push_back(id);
  }
  for (const Sink& sink : graph.sinks) {
    if (const int region = region_of[sets.find(sink.low)]; region != kNone) regions[region].sinks.push_back(sink);
  }
  return regions;
}

class Search {
 public:
  Search(Plan& plan, const Costs& costs)
      : plan_(plan), costs_(costs), graph_(plan.graph()), registers_(fixed_registers(graph_)) {
    readers_.resize(graph_.values.size());
    growing_.resize(graph_.nodes.size());
    for (NodeId id = 0; id < std::ssize(graph_.nodes); id++) {
      for (const Operand& operand : graph_.nodes[id].operands) readers_[registers_[operand.value]].push_back(id);
    }
  }

  void run() {
    for (const Region& region : find_regions(plan_, registers_)) {
      if (region.nodes.size() < 2) continue;
      try_turning(plan_, region.nodes);
      descend(region, &Estimate::actual);

      // A shuffle may pay only once several pairs share it, so no single move would make it.
      const Plan::Mark mark = plan_.mark();
      const Cost before = plan_.cost().actual;
      if (!has_shared_singles(region) || !descend(region, &Estimate::hoped)) continue;
      descend(region, &Estimate::actual);
      if (plan_.cost().actual >= before) plan_.roll_back(mark);
    }
  }

 private:
  Cost cost() const { return plan_.cost().*measure_; }

  std::span<const NodeId> nearby_readers(ValueId value, NodeId node) const {
    const std::vector<NodeId>& all = readers_[value];
    const auto here = std::ranges::lower_bound(all, node);
    return {here - std::min(here - all.begin(), kMaxReaders), here + std::min(all.end() - here, kMaxReaders)};
  }

  bool has_shared_singles(const Region& region) const {
    const auto is_shared = [&](const Operand& x) {
      return !graph_.values[x.value].is_scalar && graph_.values[x.value].reads > 1;
    };
    return std::ranges::count_if(region.nodes, [&](NodeId id) {
             return !plan_.pair_of(id) && std::ranges::any_of(graph_.nodes[id].operands, is_shared);
           }) >= kFewestSharers;
  }

  template <typename Move>
  bool keep_if_cheaper(NodeId start, Cost min_gain, Move move) {
    if (trials_ >= std::min(trials_allowed_, most_trials_)) return false;
    const std::size_t first_trial = trials_++;
    const Plan::Mark mark = plan_.mark();
    const Cost goal = cost() - (nesting_ == 0 ? min_gain * graph_.weight(graph_.nodes[start].block()) : 0);
    nesting_++;
    const bool possible = move();
    nesting_--;
    if (possible && cost() < goal) {
      if (nesting_ == 0 && measure_ == &Estimate::actual) trials_allowed_ += kRepayment * (trials_ - first_trial);
      return true;
    }
    plan_.roll_back(mark);
    return false;
  }

  bool try_pair(NodeId low, NodeId high, unsigned depth) {
    if (low == kNone || high == kNone || growing_[low] || growing_[high] || depth == kMaxDepth) return false;
    if (!can_pair(graph_.nodes[low], graph_.nodes[high]) || failed_.contains({low, high})) return false;
    if (plan_.is_much_gathered(low) || plan_.is_much_gathered(high)) return false;
    const std::optional<Pair>& current = plan_.pair_of(low);
    if (current && current->nodes == std::array{low, high} && (depth > 0 || !current->as_written)) return false;

    growing_[low] = growing_[high] = true;
    const bool regroups = plan_.pair_of(low) || plan_.pair_of(high);
    const bool kept = keep_if_cheaper(low, regroups ? costs_.min_gain_to_regroup() : costs_.min_gain_to_pair(), [&] {
      plan_.remove(low);
      plan_.remove(high);
      const Pair pair = arrange(plan_, low, high);
      if (!plan_.add(pair)) return false;
      for (unsigned i = 0; i < pair.operands[0].size; i++) pair_operands(pair, i, depth + 1);
      return true;
    });
    growing_[low] = growing_[high] = false;
    // With a reader that wants them together, they had their best chance.
    if (!kept && depth > 0) failed_.emplace(low, high);
    return kept;
  }

  bool pair_operands(const Pair& pair, unsigned index, unsigned depth) {
    const NodeId low = graph_.values[pair.operands[0][index].value].node;
    const NodeId high = graph_.values[pair.operands[1][index].value].node;
    return low != kNone && high != kNone && plan_.price(plan_.gather_for(pair, index)) > 0 &&
           try_pair(low, high, depth);
  }

  // Tries the nearest earlier nodes that read the same register as `node`.
  bool pair_with_sibling(NodeId node) {
    for (const Operand& operand : graph_.nodes[node].operands) {
      const Value& value = graph_.values[operand.value];
      if (value.constant) continue;
      ValueId other = operand.value;
      if (value.node != kNone && plan_.pair_of(value.node)) {
        const std::array<NodeId, 2>& both = plan_.pair_of(value.node)->nodes;
        other = graph_.results[both[both[0] == value.node]];
      }
      if (pair_with_earlier(node, readers_[registers_[other]])) return true;
      if (other != operand.value && pair_with_earlier(node, readers_[operand.value])) return true;
    }
    return pair_with_neighbour(node);
  }

  // The v_perm that a node reads, or kNone.
  NodeId permute_read_by(NodeId node) const {
    for (const Operand& operand : graph_.nodes[node].operands) {
      const NodeId source = graph_.values[operand.value].node;
      if (source != kNone && graph_.nodes[source].kind == Kind::Permute) return source;
    }
    return kNone;
  }

  // What reads whole words, itself or through a v_perm, has no siblings among the readers of halves.
  bool pair_with_neighbour(NodeId node) {
    const NodeId permute = permute_read_by(node);
    if (permute == kNone && graph_.nodes[node].operands.size > 0) return false;
    std::vector<NodeId> earlier;
    for (NodeId other = std::max<int>(node - kMaxNeighbours, 0); other < node; other++) {
      const NodeId its_permute = permute_read_by(other);
      if (permute == kNone || (its_permute != kNone && can_pair(graph_.nodes[permute], graph_.nodes[its_permute]))) {
        earlier.push_back(other);
      }
    }
    return pair_with_earlier(node, earlier);
  }

  bool pair_with_earlier(NodeId node, std::span<const NodeId> candidates) {
    const std::span earlier(candidates.begin(), std::ranges::lower_bound(candidates, node));
    unsigned tried = 0;
    for (const NodeId other : earlier | std::views::reverse | std::views::take(kMaxCandidateScan)) {
      if (plan_.pair_of(other) || !can_pair(graph_.nodes[other], graph_.nodes[node])) continue;
      if (try_pair(other, node, 0)) return true;
      if (++tried == kMaxCandidates) break;
    }
    return false;
  }

  bool has_costly_operand(const Pair& pair) const {
    return std::ranges::any_of(std::views::iota(0u, pair.operands[0].size),
                               [&](unsigned i) { return plan_.price(plan_.gather_for(pair, i)) > 0; });
  }

  // Splitting a pair leaves its readers with halves to gather, so they may be better apart too.
  bool try_unpair(NodeId node, unsigned depth) {
    if (!plan_.pair_of(node) || depth == kMaxUnpairDepth || (depth > 0 && stays_paired_.contains(node))) return false;
    const bool kept = keep_if_cheaper(node, costs_.min_gain_to_regroup(), [&] {
      plan_.remove(node);
      for (const NodeId reader : nearby_readers(graph_.results[node], node)) try_unpair(reader, depth + 1);
      return true;
    });
    if (!kept && depth > 0) stays_paired_.insert(node);
    return kept;
  }

  bool try_dropping_gather(const Pair& pair, unsigned index) {
    const Gather gather = plan_.gather_for(pair, index);
    if (plan_.price(gather) == 0) return false;
    const ValueId shared = graph_.values[gather.values[0]].constant ? gather.values[1] : gather.values[0];
    return keep_if_cheaper(pair.nodes[0], costs_.min_gain_to_regroup(), [&] {
      std::vector<NodeId> split;
      for (const NodeId reader : nearby_readers(registers_[shared], pair.nodes[0])) {
        const std::optional<Pair>& other = plan_.pair_of(reader);
        if (!other || std::ranges::none_of(std::views::iota(0u, other->operands[0].size),
                                           [&](unsigned i) { return plan_.gather_for(*other, i) == gather; })) {
          continue;
        }
        split.push_back(reader);
        plan_.remove(reader);
      }
      for (const NodeId node : split) {
        for (const NodeId reader : nearby_readers(graph_.results[node], node)) try_unpair(reader, 1);
      }
      return true;
    });
  }

  bool improve_pair(NodeId node) {
    const Pair pair = *plan_.pair_of(node);
    if (pair.nodes[0] != node || !has_costly_operand(pair)) return false;
    bool progress = false;
    for (unsigned i = 0; i < pair.operands[0].size; i++) progress |= pair_operands(pair, i, 1);
    if (progress || measure_ == &Estimate::hoped) return progress;
    if (try_pair(pair.nodes[0], pair.nodes[1], 0) || try_unpair(node, 0)) return true;
    return std::ranges::any_of(std::views::iota(0u, pair.operands[0].size),
                               [&](unsigned i) { return try_dropping_gather(pair, i); });
  }

  bool descend(const Region& region, Cost Estimate::* measure) {
    assert(nesting_ == 0);
    measure_ = measure;
    trials_ = 0;
    trials_allowed_ = kFirstTrials;
    most_trials_ = kMostTrialsPerNode * region.nodes.size();
    unsigned round = 0;
    for (; round < kMaxRounds; round++) {
      failed_.clear();
      stays_paired_.clear();
      bool progress = false;
      for (const Sink& sink : region.sinks) {
        trials_allowed_ += kTrialsPerSink;
        progress |= try_pair(graph_.values[sink.low].node, graph_.values[sink.high].node, 1);
      }
      for (const NodeId node : region.nodes | std::views::reverse) {
        if (!plan_.pair_of(node)) continue;
        trials_allowed_ += plan_.pair_of(node)->nodes[0] == node ? kTrialsPerNode : 0;
        progress |= improve_pair(node);
      }
      for (const NodeId node : region.nodes | std::views::reverse) {
        if (plan_.pair_of(node)) continue;
        trials_allowed_ += kTrialsPerNode;
        progress |= pair_with_sibling(node);
      }
      if (!progress) break;
    }
    return round > 0;
  }

  Plan& plan_;
  const Costs& costs_;
  const Graph& graph_;
  std::vector<ValueId> registers_;
  // By register, in program order.
  std::vector<std::vector<NodeId>> readers_;
  // The nodes on the path from the move's start.
  std::vector<bool> growing_;
  // What this round has tried in vain.
  std::set<std::pair<NodeId, NodeId>> failed_;
  std::set<NodeId> stays_paired_;
  Cost Estimate::* measure_ = &Estimate::actual;
  std::size_t trials_ = 0, trials_allowed_ = 0, most_trials_ = 0;
  unsigned nesting_ = 0;
};

}  // namespace

void improve(Plan& plan, const Costs& costs) { Search(plan, costs).run(); }

void pair_the_rest(Plan& plan) {
  const std::vector<Node>& nodes = plan.graph().nodes;
  for (NodeId high = 0; high < std::ssize(nodes); high++) {
    for (NodeId low = high - 1; low >= std::max(high - kMaxNeighbours, 0) && !plan.pair_of(high); low--) {
      if (!plan.pair_of(low) && can_pair(nodes[low], nodes[high])) plan.add(arrange(plan, low, high));
    }
  }
}

}  // namespace halfwave::pack
