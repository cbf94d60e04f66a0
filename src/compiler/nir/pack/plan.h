// SPDX-License-Identifier: MIT

// Which nodes are paired, and what the function then costs. Every change can be undone.

#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "compiler/nir/pack/graph.h"
#include "compiler/nir/pack/order.h"

namespace halfwave::pack {

// One packed operation. Each array has the low half first.
struct Pair {
  std::array<NodeId, 2> nodes;
  Kind kind;
  std::array<Operands, 2> operands;
  // The shader had this very pair.
  bool as_written = false;
  // It had the tile that this pair is of, paired the other way.
  bool replaces_written = false;
};

// The need to have two values in one register.
struct Gather {
  std::array<ValueId, 2> values;
  std::array<bool, 2> absolute;
  // The reader has no op_sel. Otherwise the values are in ascending order.
  bool exact;
  unsigned block;

  auto operator<=>(const Gather&) const = default;
};

struct Estimate {
  Cost actual = 0;
  // As if every reader of two gathered values were going to share the gathering.
  Cost hoped = 0;
};

class Plan {
 public:
  Plan(const PassContext& context, const Graph& graph);

  const Graph& graph() const { return graph_; }
  const Order& order() const { return order_; }
  const Estimate& cost() const { return total_; }

  const std::optional<Pair>& pair_of(NodeId node) const { return pairs_[node]; }
  bool share_register(ValueId a, ValueId b) const;

  // Pairing or splitting such a node would have to price too many gathers anew.
  bool is_much_gathered(NodeId node) const;

  // Both nodes must be single. Fails if one depends on the other, or if they are far apart.
  bool add(const Pair& pair);
  void remove(NodeId node);

  struct Mark {
    std::size_t changes;
    std::size_t order;
  };
  Mark mark() const { return {journal_.size(), order_.mark()}; }
  void roll_back(Mark mark);

  Gather gather_for(const Pair& pair, unsigned operand) const;
  bool is_needed(const Gather& gather) const;
  // Of one execution.
  Cost price(const Gather& gather) const;

 private:
  struct Demand {
    unsigned readers = 0;
    Estimate cost;
  };
  using Demands = std::map<Gather, Demand>;
  struct ByGather {
    bool operator()(Demands::iterator a, Demands::iterator b) const { return a->first < b->first; }
  };

  Gather make_gather(Operand a, Operand b, bool exact, nir_block* user) const;
  bool is_upper(ValueId value) const;
  bool is_free_to_place(ValueId value) const;
  void link(const Pair& pair, bool linked);
  void count_reader(const Gather& gather, int change);
  void update(Demands::iterator demand);
  void update_demands_on(ValueId value);

  const Costs& costs_;
  const Graph& graph_;
  Order order_;
  std::vector<std::optional<Pair>> pairs_;
  Demands demands_;
  // By value, for those whose place the plan decides: the demands on it, and how many of them have another value too.
  std::vector<std::set<Demands::iterator, ByGather>> demands_on_;
  std::vector<unsigned> partners_;
  Estimate total_;
  // Each pair that was added (true) or removed.
  std::vector<std::pair<Pair, bool>> journal_;
};

}  // namespace halfwave::pack
