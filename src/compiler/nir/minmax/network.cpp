// SPDX-License-Identifier: MIT

#include "compiler/nir/minmax/network.h"

#include <optional>

#include "compiler/analysis/float_rules.h"

namespace halfwave::minmax {
namespace {

using Kind = Gate::Kind;
using OnNan = Gate::OnNan;

// Negation is no modifier of an integer operation.
SignedLane operand(Lane lane, Order order) { return order == Order::Float ? SignedLane::of(lane) : SignedLane{lane}; }

bool same_value(SignedLane a, SignedLane b) {
  const bool equal_constants = a.lane.is_constant() && b.lane.is_constant() && a.lane.as_uint() == b.lane.as_uint();
  return a.negated == b.negated && (a.lane == b.lane || equal_constants);
}

std::optional<Node> as_selection(const PassContext& context, Lane lane) {
  const Lane comparison = lane.source(0);
  const auto kind = classify_comparison(comparison.op());
  if (!kind) return std::nullopt;

  const Order order = kind->second;
  const SignedLane left = operand(comparison.source(0), order), right = operand(comparison.source(1), order);
  std::array chosen = {operand(lane.source(1), order), operand(lane.source(2), order)};
  if (left.lane.bits() != lane.bits()) return std::nullopt;

  const bool is_loose = order != Order::Float || is_loose_comparison(comparison);
  const bool heeds_nan = order == Order::Float && !(is_loose && context.settings.is_fast());
  const unsigned ctrl =
      nir_fp_preserve_inf | (heeds_nan ? nir_fp_preserve_nan : 0) | (is_loose ? 0 : nir_fp_preserve_signed_zero);
  Gate gate{kind->first, heeds_nan ? OnNan::SecondOperand : OnNan::Undefined};
  if (same_value(chosen[0], right) && same_value(chosen[1], left)) {
    gate = gate.mirrored();
  } else if (!same_value(chosen[0], left) || !same_value(chosen[1], right)) {
    return std::nullopt;
  }
  const bool true_on_nan = comparison.op() == nir_op_fltu || comparison.op() == nir_op_fgeu;
  if (true_on_nan) std::swap(chosen[0], chosen[1]);
  return Node{lane, gate, order, chosen, true, ctrl};
}

std::optional<Node> as_node(const PassContext& context, Lane lane) {
  if (lane.bits() < 16) return std::nullopt;
  if (lane.op() == nir_op_bcsel) return as_selection(context, lane);

  const auto kind = classify(lane.op());
  if (!kind) return std::nullopt;
  const unsigned ctrl = lane.alu()->fp_math_ctrl;
  const Gate gate{kind->first, ctrl & nir_fp_preserve_nan ? OnNan::OtherOperand : OnNan::Undefined};
  const Order order = kind->second;
  return Node{lane, gate, order, {operand(lane.source(0), order), operand(lane.source(1), order)}, false, ctrl};
}

}  // namespace

std::optional<std::pair<Kind, Order>> classify(nir_op op) {
  switch (op) {
    case nir_op_fmin: return {{Kind::Min, Order::Float}};
    case nir_op_fmax: return {{Kind::Max, Order::Float}};
    case nir_op_imin: return {{Kind::Min, Order::Signed}};
    case nir_op_imax: return {{Kind::Max, Order::Signed}};
    case nir_op_umin: return {{Kind::Min, Order::Unsigned}};
    case nir_op_umax: return {{Kind::Max, Order::Unsigned}};
    case nir_op_fclamp_bound_amd: return {{Kind::UpperBound, Order::Float}};
    case nir_op_iclamp_bound_amd: return {{Kind::UpperBound, Order::Signed}};
    case nir_op_uclamp_bound_amd: return {{Kind::UpperBound, Order::Unsigned}};
    default: return std::nullopt;
  }
}

std::optional<std::pair<Kind, Order>> classify_comparison(nir_op op) {
  switch (op) {
    case nir_op_flt:
    case nir_op_fltu: return {{Kind::Min, Order::Float}};
    case nir_op_fge:
    case nir_op_fgeu: return {{Kind::Max, Order::Float}};
    case nir_op_ilt: return {{Kind::Min, Order::Signed}};
    case nir_op_ige: return {{Kind::Max, Order::Signed}};
    case nir_op_ult: return {{Kind::Min, Order::Unsigned}};
    case nir_op_uge: return {{Kind::Max, Order::Unsigned}};
    default: return std::nullopt;
  }
}

Network::Network(const PassContext& context) : index_(context.impl, kNoNode) {
  // Which NaN or zero a rewritten network gives depends on what else reads its parts.
  const bool keeps_floats = has_invariant_results(context.nir);
  for_each_alu_lane(context.impl, [&](Lane lane) {
    const std::optional<Node> node = as_node(context, lane);
    if (node && (!keeps_floats || node->order != Order::Float)) {
      index_[lane] = static_cast<int>(nodes_.size());
      nodes_.push_back(*node);
    }
  });
  if (!nodes_.empty()) mark_escapes(context.impl);
}

bool Network::only_feeds_nodes(nir_def* def) const {
  nir_foreach_use_including_if (use, def) {
    if (nir_src_is_if(use)) return false;
    nir_def* user = nir_instr_def(nir_src_parent_instr(use));
    if (!user) return false;
    for (unsigned c = 0; c < user->num_components; c++) {
      if (index_of({user, c}) == kNoNode) return false;
    }
  }
  return true;
}

void Network::mark_escapes(nir_function_impl* impl) {
  const auto escape = [&](Lane lane) {
    const int index = index_of(SignedLane::of(lane).lane);
    if (index != kNoNode) nodes_[index].escapes = true;
  };
  nir_foreach_block (block, impl) {
    nir_foreach_instr (instr, block) {
      if (instr->type == nir_instr_type_alu) {
        nir_alu_instr* alu = nir_instr_as_alu(instr);
        if (is_move(instr) || alu->op == nir_op_fneg || (classify(alu->op) && index_of({&alu->def}) != kNoNode))
          continue;
        if (classify_comparison(alu->op) && only_feeds_nodes(&alu->def)) continue;
        if (alu->def.num_components == 1 && index_of({&alu->def}) != kNoNode) continue;
      }
      for_each_source_lane(instr, escape);
    }
  }
  for (const Node& node : nodes_) {
    for (const SignedLane& source : node.operands) {
      if (operand_node(node, source) == kNoNode) escape(source.lane);
    }
  }
}

}  // namespace halfwave::minmax
