// SPDX-License-Identifier: MIT
#include "compiler/nir/addresses/expressions.h"

#include <algorithm>
#include <bit>

#include "compiler/analysis/loops.h"

namespace halfwave::addresses {

Expr Expressions::intern(const Node& node, u32 first_key, u32 second_key) {
  const auto [entry, is_new] =
      numbers_[static_cast<std::size_t>(node.kind)].try_emplace(u64{first_key} << 32 | second_key, nodes_.size());
  if (is_new) nodes_.push_back(node);
  return entry->second;
}

Expr Expressions::operation(Kind kind, Expr a, Expr b, unsigned zeros, u64 max) {
  const Node x = nodes_[a], y = nodes_[b];
  if (zeros >= 32 || max >> zeros == 0) return kZero;
  return intern({.kind = kind,
                 .a = a,
                 .b = b,
                 .depth = std::max(x.depth, y.depth),
                 .divergent = (x.divergent || y.divergent) && kind != Kind::AnyLane,
                 .height = std::max(x.height, y.height) + 1,
                 .zeros = zeros,
                 .max = static_cast<u32>(std::min<u64>(max, UINT32_MAX)) & ~low_bits(zeros)},
                a, b);
}

Expr Expressions::constant(u32 number) {
  return intern({.kind = Kind::Constant, .zeros = static_cast<unsigned>(std::countr_zero(number)), .max = number},
                number, 0);
}

Expr Expressions::value(Lane lane, unsigned depth, bool divergent, u32 max) {
  if (lane.is_constant()) return constant(lane.as_uint());
  return intern({.kind = Kind::Value, .value = lane, .depth = depth, .divergent = divergent, .max = max},
                lane.def->index, (depth * 2 + divergent) * NIR_MAX_VEC_COMPONENTS + lane.component);
}

Expr Expressions::counter(nir_loop* loop) {
  const nir_block* header = nir_loop_first_block(loop);
  return intern({.kind = Kind::Counter, .loop = loop, .depth = loop_depth(header)}, header->index, 0);
}

Expr Expressions::add(Expr a, Expr b) {
  if (is_constant(a) || (!is_constant(b) && a > b)) std::swap(a, b);
  const Node x = nodes_[a], y = nodes_[b];
  if (is_constant(a)) return constant(x.max + y.max);
  return b == kZero ? a : operation(Kind::Add, a, b, std::min(x.zeros, y.zeros), u64{x.max} + y.max);
}

Expr Expressions::multiply(Expr a, Expr b) {
  if (is_constant(a) || (!is_constant(b) && a > b)) std::swap(a, b);
  const Node x = nodes_[a], y = nodes_[b];
  if (is_constant(a)) return constant(x.max * y.max);
  return is_constant(b) && y.max == 1 ? a : operation(Kind::Multiply, a, b, x.zeros + y.zeros, u64{x.max} * y.max);
}

Expr Expressions::shift_right(Expr a, unsigned count) {
  const Node x = nodes_[a];
  if (count == 0) return a;
  if (count >= 32) return kZero;
  if (is_constant(a)) return constant(x.max >> count);
  if (x.kind == Kind::ShiftRight) return shift_right(x.a, count + nodes_[x.b].max);
  return operation(Kind::ShiftRight, a, constant(count), std::max(x.zeros, count) - count, x.max >> count);
}

Expr Expressions::mask(Expr a, u32 bits) {
  const Node x = nodes_[a];
  if (is_constant(a)) return constant(x.max & bits);
  if (x.kind == Kind::And) return mask(x.a, bits & nodes_[x.b].max);
  const u32 possible = low_bits(std::bit_width(x.max)) & ~low_bits(x.zeros);
  if ((possible & ~bits) == 0) return a;
  return operation(Kind::And, a, constant(bits), std::countr_zero(possible & bits), std::min(x.max, possible & bits));
}

Expr Expressions::either(Expr a, Expr b) {
  if (a > b) std::swap(a, b);
  return a == kZero || a == b ? b : operation(Kind::Or, a, b, 0, UINT32_MAX);
}

Expr Expressions::any_lane(Expr a) { return nodes_[a].divergent ? operation(Kind::AnyLane, a, kZero, 0, 1) : a; }

}  // namespace halfwave::addresses
