// SPDX-License-Identifier: MIT

// The min/max operations of a function, as a graph over lanes.

#pragma once

#include <array>
#include <vector>

#include "compiler/analysis/lanes.h"
#include "compiler/nir/minmax/table.h"
#include "compiler/nir_pass.h"

namespace halfwave::minmax {

enum class Order { Float, Signed, Unsigned };

std::optional<std::pair<Gate::Kind, Order>> classify(nir_op op);
// What `compare(a, b) ? a : b` computes.
std::optional<std::pair<Gate::Kind, Order>> classify_comparison(nir_op op);

struct Node {
  Lane result;
  Gate gate;
  Order order;
  std::array<SignedLane, 2> operands;
  // Written as a comparison and a selection.
  bool is_selection = false;
  unsigned fp_math_ctrl = 0;
  // Something that is no node reads the result.
  bool escapes = false;
};

class Network {
 public:
  static constexpr int kNoNode = -1;

  explicit Network(const PassContext& context);

  // In program order, so operands come before their users.
  const std::vector<Node>& nodes() const { return nodes_; }
  int index_of(Lane lane) const { return index_.at(lane); }

  // The node behind an operand of `user`, if it sorts values as `user` does.
  int operand_node(const Node& user, SignedLane operand) const {
    const int index = index_of(operand.lane);
    return index != kNoNode && nodes_[index].order == user.order ? index : kNoNode;
  }

 private:
  void mark_escapes(nir_function_impl* impl);
  bool only_feeds_nodes(nir_def* def) const;

  std::vector<Node> nodes_;
  LaneMap<int> index_;
};

}  // namespace halfwave::minmax
