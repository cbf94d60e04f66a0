// SPDX-License-Identifier: MIT
#include "compiler/nir/integers/distance.h"

namespace halfwave::integers {
namespace {

constexpr unsigned kMaxDepth = 5;
constexpr unsigned kMaxDepthOfDecision = 2;

// a * first + b * second + constant
struct Linear {
  std::int64_t a = 0, b = 0, constant = 0;

  Linear operator+(const Linear& other) const { return {a + other.a, b + other.b, constant + other.constant}; }
  Linear operator-(const Linear& other) const { return {a - other.a, b - other.b, constant - other.constant}; }
  bool operator==(const Linear&) const = default;
};

bool is_signed_decision(nir_op op) {
  return op == nir_op_iabs || op == nir_op_imin || op == nir_op_imax || op == nir_op_ilt || op == nir_op_ige;
}

bool is_decision(nir_op op) {
  return is_signed_decision(op) || op == nir_op_umin || op == nir_op_umax || op == nir_op_ult || op == nir_op_uge ||
         op == nir_op_usub_sat;
}

Lane find_decision(Lane lane, unsigned depth) {
  if (is_decision(lane.op())) return lane;
  const bool leads_on = is_addition(lane) || lane.op() == nir_op_ior || lane.op() == nir_op_bcsel;
  return leads_on && depth < kMaxDepthOfDecision ? find_decision(lane.source(0), depth + 1) : Lane{};
}

struct Operand {
  Lane lane;
  Slice slice;
  Range range;
  Cost cost;
};

class Evaluator {
 public:
  Evaluator(Expander& expander, const std::array<Operand, 2>& operands, int order)
      : expander_(expander), operands_(operands), order_(order) {}

  // Modulo 2^bits.
  std::optional<Linear> value(Lane lane, unsigned depth = 0) {
    if (lane.is_constant()) return Linear{0, 0, lane.as_int()};
    if (const std::optional<unsigned> which = operand(lane))
      return *which == 0 || order_ == 0 ? Linear{1} : Linear{0, 1};
    if (depth++ == kMaxDepth) return std::nullopt;
    if (is_conversion(lane))
      return lane.bits() < lane.source(0).bits() ? value(lane.source(0), depth)
                                                 : exact(lane.source(0), extends_sign(lane), depth);
    if (lane.op() == nir_op_bcsel) {
      const std::optional<Linear> condition = lane.source(0).alu() ? decide(lane.source(0), depth) : std::nullopt;
      return condition ? value(lane.source(condition->constant ? 1 : 2), depth) : std::nullopt;
    }
    if (!is_addition(lane) && lane.op() != nir_op_ineg && lane.op() != nir_op_ior) return decide(lane, depth);
    const std::optional<Linear> x = value(lane.source(0), depth);
    const std::optional<Linear> y = x && lane.op() != nir_op_ineg ? value(lane.source(1), depth) : Linear{};
    if (!x || !y || (lane.op() == nir_op_ior && x != Linear{} && y != Linear{})) return std::nullopt;
    return lane.op() == nir_op_ineg ? *y - *x : lane.op() == nir_op_isub ? *x - *y : *x + *y;
  }

  Cost cost(Lane lane, unsigned depth = 0) const {
    if (!lane.alu() || operand(lane) || depth == kMaxDepth) return 0;
    Cost sources = 0;
    for_each_input(lane, [&](Lane source) { sources += cost(source, depth + 1); });
    // ACO makes an absolute value from a subtraction and a maximum.
    return expander_.share_of(lane, sources) + (lane.op() == nir_op_iabs ? expander_.share_of(lane, 0) : 0);
  }

 private:
  template <typename Visit>
  static void for_each_input(Lane lane, Visit visit) {
    for (unsigned i = 0; i < nir_op_infos[lane.op()].num_inputs; i++) visit(lane.source(i));
  }

  std::optional<unsigned> operand(Lane lane) const {
    for (unsigned i = 0; i < 2; i++) {
      if (lane == operands_[i].lane ||
          (lane.bits() >= 8 && expander_.slice_of(lane, operands_[i].slice.is_signed).first == operands_[i].slice))
        return i;
    }
    return std::nullopt;
  }

  Range range_of(const Linear& x) const {
    const Range a = operands_[0].range, b = operands_[1].range, constant{x.constant, x.constant};
    if (x.a != -x.b) return a * Range{x.a, x.a} + b * Range{x.b, x.b} + constant;
    const Range difference = order_ > 0 ? Range{1, (a - b).high} : Range{(a - b).low, -1};
    return difference * Range{x.a, x.a} + constant;
  }

  // The number that an operation reads.
  std::optional<Linear> exact(Lane lane, bool is_signed, unsigned depth) {
    const std::optional<Linear> x = value(lane, depth);
    return x && range_of(*x).is_within(is_signed ? Range::of_signed(lane.bits()) : Range::of_unsigned(lane.bits()))
               ? x
               : std::nullopt;
  }

  // A comparison gives 0 or 1.
  std::optional<Linear> decide(Lane lane, unsigned depth) {
    const nir_op op = lane.op();
    if (!is_decision(op) || lane.source(0).bits() > 32) return std::nullopt;
    const std::optional<Linear> x = exact(lane.source(0), is_signed_decision(op), depth);
    const std::optional<Linear> y =
        x && op != nir_op_iabs ? exact(lane.source(1), is_signed_decision(op), depth) : Linear{};
    if (!x || !y) return std::nullopt;
    const Range difference = range_of(*x - *y);
    const bool is_less = difference.high < 0;
    if (!is_less && difference.low < 0) return std::nullopt;
    switch (op) {
      case nir_op_iabs: return is_less ? *y - *x : *x;
      case nir_op_usub_sat: return is_less ? Linear{} : *x - *y;
      case nir_op_imin:
      case nir_op_umin: return is_less ? x : y;
      case nir_op_imax:
      case nir_op_umax: return is_less ? y : x;
      default: return Linear{0, 0, is_less == (op == nir_op_ilt || op == nir_op_ult)};
    }
  }

  Expander& expander_;
  const std::array<Operand, 2>& operands_;
  // The sign of a - b.
  int order_;
};

Operand operand_of(Expander& expander, Lane lane, bool read_as_signed) {
  auto [slice, cost] = expander.slice_of(lane, read_as_signed);
  Range range = slice.range();
  if (slice.width == lane.bits() && expander.ranges().of(lane).low >= 0) {
    slice.is_signed = false;
    range = expander.ranges().of(lane);
  }
  return {lane, slice, range, cost};
}

std::optional<Polynomial> as_distance_of(Expander& expander, Lane lane, Lane pair, bool read_as_signed) {
  if (pair.source(0).is_constant() || pair.source(1).is_constant()) return std::nullopt;
  const std::array operands = {operand_of(expander, pair.source(0), read_as_signed),
                               operand_of(expander, pair.source(1), read_as_signed)};
  std::array slices = {operands[0].slice, operands[1].slice};
  if (slices[0].is_signed != slices[1].is_signed || (slices[0].is_signed && slices[0].width != slices[1].width))
    return std::nullopt;
  for (const int order : {1, 0, -1}) {
    if (Evaluator(expander, operands, order).value(lane) != Linear{order, -order}) return std::nullopt;
  }
  // Both grow by the same constant.
  if (slices[0].is_signed) slices = {slices[0].flipped(), slices[1].flipped()};
  std::ranges::sort(slices);
  const Cost operands_cost = operands[0].cost * expander.reads().at(operands[0].lane) +
                             operands[1].cost * expander.reads().at(operands[1].lane);
  return Polynomial{
      {{Term::Kind::Distance, slices}}, 0, Evaluator(expander, operands, 0).cost(lane) + operands_cost / 2};
}

}  // namespace

std::optional<Polynomial> as_distance(Expander& expander, Lane lane) {
  const Lane decision = find_decision(lane, 0);
  if (!decision || decision.source(0).bits() > 32) return std::nullopt;
  const bool is_signed = is_signed_decision(decision.op());
  std::optional<Polynomial> distance;
  if (decision != lane && decision.op() != nir_op_iabs) distance = as_distance_of(expander, lane, decision, is_signed);
  for (unsigned i = 0; !distance && i < nir_op_infos[decision.op()].num_inputs; i++) {
    if (decision.source(i).op() == nir_op_isub)
      distance = as_distance_of(expander, lane, decision.source(i), is_signed);
  }
  return distance;
}

}  // namespace halfwave::integers
