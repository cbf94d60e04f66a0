// SPDX-License-Identifier: MIT

// The packer's view of a function: scalar 16-bit operations, with modifiers and fused products
// folded in as ACO will fold them, and the places that need two halves in one register.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "compiler/analysis/halves.h"
#include "compiler/nir/pack/operations.h"

namespace halfwave::pack {

using NodeId = int;
using ValueId = int;
inline constexpr int kNone = -1;

struct Value {
  // Unset for a constant.
  Half half;
  std::optional<std::uint16_t> constant;
  NodeId node = kNone;
  bool is_undefined = false;
  // In an SGPR or a literal, where putting halves together costs no vector instruction.
  bool is_scalar = false;
  // Made by itself, so the register allocator can put it in either half of any register.
  bool is_placeable = false;
  // By nodes.
  unsigned reads = 0;
};

struct Operand {
  ValueId value = kNone;
  bool negated = false;
  bool absolute = false;
};

struct Operands {
  std::array<Operand, kMaxOperands> items;
  unsigned size = 0;

  void push_back(Operand operand) {
    assert(size < items.size());
    items[size++] = operand;
  }
  const Operand& operator[](unsigned index) const { return items[index]; }
  const Operand* begin() const { return items.data(); }
  const Operand* end() const { return items.data() + size; }
};

struct Node {
  nir_def* def = nullptr;
  Kind kind{};
  nir_op op{};
  Operands operands;
  // Operands that are no halves: a condition, a shift count, an f32, or v_perm's three.
  std::array<Lane, 3> wide;
  bool saturates = false;
  // A SignSelect adds +0 to what it tests, so that neither zero has its sign bit set.
  bool adds_zero = false;
  // An operand is half of a negated f32.
  bool folds_more_than_aco = false;
  unsigned fp_math_ctrl = 0;
  // Of one execution, alone and as half of a packed operation.
  Cost scalar_cost = 0;
  Cost packed_cost = 0;

  nir_block* block() const { return nir_def_block(def); }
};

// Two halves that an instruction other than a node reads as one register.
struct Sink {
  ValueId low;
  ValueId high;
  nir_block* block;
};

struct Graph {
  std::vector<Value> values;
  // In program order.
  std::vector<Node> nodes;
  std::vector<Sink> sinks;
  // By node.
  std::vector<ValueId> results;
  // What turns a sum or a product into a multiply-add.
  ValueId one = kNone;
  ValueId negative_zero = kNone;
  // By block index.
  std::vector<Cost> weights;

  // By the index of a NIR value.
  std::vector<NodeId> nodes_by_def;

  NodeId node_of(const nir_def* def) const {
    return def->index < nodes_by_def.size() ? nodes_by_def[def->index] : kNone;
  }
  Cost weight(const nir_block* block) const { return weights[block->index]; }
};

Graph build_graph(const PassContext& context);

// Where operand `index` of a node is needed: a phi reads it at the end of a predecessor.
nir_block* reading_block(const Node& node, unsigned index);

// Where two values are best put together for a use in `user`: outside a loop, if both come from there.
nir_block* gathering_block(const Graph& graph, ValueId a, ValueId b, nir_block* user);

}  // namespace halfwave::pack
