// SPDX-License-Identifier: MIT
#include "tools/check/reference/integer.h"

#include <algorithm>
#include <array>

namespace halfwave::check {
namespace {

std::optional<int64_t> unwrapped_result(const Node& node, Scalar source, std::array<int64_t, 3> values) {
  const auto [a, b, c] = values;
  const bool is_valid_shift = b >= 0 && b < bit_size(source);
  switch (node.op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
    case Op::Neg: return -a;
    case Op::Abs: return a < 0 ? -a : a;
    case Op::Min: return std::min(a, b);
    case Op::Max: return std::max(a, b);
    case Op::Clamp: return std::min(std::max(a, b), c);
    case Op::Divide: return b > 0 ? std::optional(a / b) : std::nullopt;
    // Vulkan leaves it undefined for a negative number.
    case Op::Remainder: return a >= 0 && b > 0 ? std::optional(a % b) : std::nullopt;
    case Op::Min3: return std::ranges::min(values);
    case Op::Max3: return std::ranges::max(values);
    case Op::Mid3: return a + b + c - std::ranges::min(values) - std::ranges::max(values);
    case Op::Less: return a < b;
    case Op::LessEqual: return a <= b;
    case Op::Equal: return a == b;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Not: return ~a;
    case Op::ShiftLeft: return is_valid_shift ? std::optional(a << b) : std::nullopt;
    case Op::ShiftRight: return is_valid_shift ? std::optional(a >> b) : std::nullopt;
    case Op::ExtractBits: {
      const uint64_t count = node.literals[1];
      const auto field = static_cast<int64_t>((a >> node.literals[0]) & low_bits(count));
      const bool negative = is_signed_integer(source) && count > 0 && field >> (count - 1) != 0;
      return negative ? field - (int64_t{1} << count) : field;
    }
    case Op::InsertBits: {
      const uint64_t mask = low_bits(node.literals[1]) << node.literals[0];
      return (a & ~mask) | ((b << node.literals[0]) & mask);
    }
    default: return a;  // A conversion extends by the source's signedness.
  }
}

}  // namespace

std::optional<uint64_t> integer_result(const Node& node, Scalar source, std::span<const uint64_t, 3> operands) {
  std::array<int64_t, 3> values{};
  std::ranges::transform(operands, values.begin(), [&](uint64_t bits) { return integer_value(source, bits); });
  const std::optional<int64_t> result = unwrapped_result(node, source, values);
  if (!result) return std::nullopt;
  return static_cast<uint64_t>(*result) & low_bits(bit_size(node.type.scalar));
}

}  // namespace halfwave::check
