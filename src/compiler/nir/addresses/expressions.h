// SPDX-License-Identifier: MIT
// Integer expressions that are not instructions yet. Equal ones have the same number, so siblings share their parts.

#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "compiler/analysis/lanes.h"

namespace halfwave::addresses {

using u32 = std::uint32_t;
using u64 = std::uint64_t;
using Expr = unsigned;

constexpr u32 low_bits(unsigned count) { return count >= 32 ? ~u32{0} : (u32{1} << count) - 1; }

// All arithmetic is unsigned, in 32 bits.
enum class Kind : std::uint8_t {
  Constant,
  Value,
  // How many iterations of a loop have finished.
  Counter,
  Add,
  Multiply,
  ShiftRight,
  And,
  Or,
  // 1 if the operand is nonzero in any active lane.
  AnyLane,
};

struct Node {
  Kind kind;
  // A constant comes second.
  Expr a = 0;
  Expr b = 0;
  Lane value{};
  nir_loop* loop = nullptr;

  // How many loops can change it.
  unsigned depth = 0;
  bool divergent = false;
  unsigned height = 0;
  // Its low bits that are zero, and its largest value.
  unsigned zeros = 0;
  u32 max = ~u32{0};

  bool is_leaf() const { return kind == Kind::Constant || kind == Kind::Value || kind == Kind::Counter; }
};

class Expressions {
 public:
  Expressions() { constant(0); }

  static constexpr Expr kZero = 0;

  Node operator[](Expr expr) const { return nodes_[expr]; }
  bool is_constant(Expr expr) const { return nodes_[expr].kind == Kind::Constant; }

  Expr constant(u32 number);
  Expr value(Lane lane, unsigned depth, bool divergent, u32 max);
  Expr counter(nir_loop* loop);
  Expr add(Expr a, Expr b);
  Expr multiply(Expr a, Expr b);
  Expr scale(Expr a, u32 factor) { return multiply(a, constant(factor)); }
  Expr shift_right(Expr a, unsigned count);
  Expr mask(Expr a, u32 bits);
  Expr either(Expr a, Expr b);
  Expr any_lane(Expr a);

 private:
  Expr operation(Kind kind, Expr a, Expr b, unsigned zeros, u64 max);
  Expr intern(const Node& node, u32 first_key, u32 second_key);

  std::vector<Node> nodes_;
  // For each kind, by two keys.
  std::array<std::unordered_map<u64, Expr>, static_cast<std::size_t>(Kind::AnyLane) + 1> numbers_;
};

}  // namespace halfwave::addresses
