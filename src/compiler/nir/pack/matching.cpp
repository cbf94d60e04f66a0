// SPDX-License-Identifier: MIT

#include "compiler/nir/pack/matching.h"

#include <algorithm>

namespace halfwave::pack {
namespace {

bool fits_multiply_add(Kind kind) { return kind == Kind::Add || kind == Kind::Multiply || kind == Kind::MultiplyAdd; }

bool same_or_constant(Lane a, Lane b) { return a == b || (a.is_constant() && b.is_constant()); }

bool same_word(Lane a, Lane b) { return a == b || (a.is_constant() && b.is_constant() && a.as_uint() == b.as_uint()); }

bool commutes(const Node& node) {
  return is_float_arithmetic(node.kind) ? node.kind != Kind::Modifier
                                        : (node.kind == Kind::Integer || node.kind == Kind::Bitwise) &&
                                              (nir_op_infos[node.op].algebraic_properties & NIR_OP_IS_2SRC_COMMUTATIVE);
}

// At most eight ways to write one node's operands for an operation of the given kind.
class Spellings {
 public:
  Spellings(const Graph& graph, const Node& node, Kind kind) {
    const Operands& x = node.operands;
    if (node.kind == kind) {
      add(x);
    } else if (node.kind == Kind::Multiply) {
      // Only -0 leaves every product as it is.
      add({{x[0], x[1], {graph.negative_zero}}, 3});
    } else {
      add({{x[0], {graph.one}, x[1]}, 3});
      add({{x[1], {graph.one}, x[0]}, 3});
    }
    if (kind == Kind::TwoProducts) {
      add({{x[2], x[3], x[0], x[1]}, 4});
      add_swapped(2);
    }
    if (commutes(node)) add_swapped(0);
  }

  const Operands* begin() const { return items_.data(); }
  const Operands* end() const { return items_.data() + size_; }

 private:
  void add(const Operands& operands) {
    assert(size_ < items_.size());
    items_[size_++] = operands;
  }

  void add_swapped(unsigned first) {
    for (unsigned i = 0, count = size_; i < count; i++) {
      add(items_[i]);
      std::swap(items_[size_ - 1].items[first], items_[size_ - 1].items[first + 1]);
    }
  }

  std::array<Operands, 8> items_;
  unsigned size_ = 0;
};

bool come_together(const Plan& plan, ValueId a, ValueId b) {
  const std::vector<Value>& values = plan.graph().values;
  return plan.share_register(a, b) || (values[a].is_scalar && values[b].is_scalar);
}

// How likely two operands are to end up in one register without a shuffle.
int affinity(const Plan& plan, const Pair& pair, unsigned index) {
  const Graph& graph = plan.graph();
  const Operand a = pair.operands[0][index], b = pair.operands[1][index];
  if (come_together(plan, a.value, b.value)) return a.absolute == b.absolute ? 8 : 7;
  if (plan.is_needed(plan.gather_for(pair, index))) return 7;

  const Value &first = graph.values[a.value], &second = graph.values[b.value];
  if (first.node == kNone || second.node == kNone || !can_pair(graph.nodes[first.node], graph.nodes[second.node])) {
    return first.is_placeable && second.is_placeable ? 2 : 0;
  }
  int related = 0;
  for (const Operand& x : graph.nodes[first.node].operands) {
    related += std::ranges::any_of(graph.nodes[second.node].operands,
                                   [&](const Operand& y) { return come_together(plan, x.value, y.value); });
  }
  return 3 + std::min(related, 3);
}

}  // namespace

bool can_pair(const Node& a, const Node& b) {
  // Next to a divergent value, a uniform one would stop being known as uniform.
  if (&a == &b || a.block() != b.block() || a.def->divergent != b.def->divergent || a.saturates != b.saturates) {
    return false;
  }
  if (fits_multiply_add(a.kind) && fits_multiply_add(b.kind)) return true;
  if (a.kind != b.kind) return false;
  switch (a.kind) {
    case Kind::FloatMinMax:
    case Kind::Integer:
    case Kind::Bitwise: return a.op == b.op;
    case Kind::Shift:
      return a.op == b.op && a.operands.size == b.operands.size && same_or_constant(a.wide[0], b.wide[0]);
    case Kind::Select: return a.wide[0] == b.wide[0];
    case Kind::SignSelect: return a.adds_zero == b.adds_zero;
    case Kind::Permute: return same_word(a.wide[0], b.wide[0]) && same_word(a.wide[1], b.wide[1]);
    default: return true;
  }
}

Pair arrange(const Plan& plan, NodeId low, NodeId high) {
  const Graph& graph = plan.graph();
  const Node &a = graph.nodes[low], &b = graph.nodes[high];
  assert(can_pair(a, b));
  const Kind kind = a.kind == b.kind ? a.kind : Kind::MultiplyAdd;
  const Spellings lows(graph, a, kind), highs(graph, b, kind);

  Pair best{};
  int best_score = -1;
  // Of two nodes alike, one can keep its order.
  for (const Operands& first : std::span(lows.begin(), a.kind == b.kind ? lows.begin() + 1 : lows.end())) {
    for (const Operands& second : highs) {
      const Pair pair{{low, high}, kind, {first, second}};
      int score = 0;
      for (unsigned i = 0; i < first.size; i++) score += affinity(plan, pair, i);
      if (score > best_score) {
        best = pair;
        best_score = score;
      }
    }
  }
  return best;
}

}  // namespace halfwave::pack
