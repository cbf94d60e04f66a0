// SPDX-License-Identifier: MIT
#include "tools/check/reference/subgroups.h"

#include <algorithm>

namespace halfwave::check {
namespace {

constexpr uint32_t kQuadMask = 3;

std::optional<uint32_t> source_lane(const Node& node, std::span<const uint32_t> active, uint32_t lane,
                                    std::span<const Component> masks) {
  if (node.op == Op::GroupFirst) return active.front();
  const std::optional<uint64_t> mask = node.op == Op::QuadSwap ? node.literals[0] : masks[lane].bits;
  const uint32_t partner = lane ^ (mask.value_or(0) & kQuadMask);
  return mask && std::ranges::binary_search(active, partner) ? std::optional(partner) : std::nullopt;
}

Op combining(Op op) {
  return op == Op::GroupAdd ? Op::Add : op == Op::GroupMin ? Op::Min : op == Op::GroupMax ? Op::Max : Op::Xor;
}

// Of one cluster.
void scan(const Program& program, const Node& node, std::span<const uint32_t> lanes, std::span<const Component> values,
          std::span<Component> results) {
  const Node step{combining(node.op), node.type, {node.operands[0], node.operands[0]}};
  const Operation combine(program, step, kVulkanContract);
  const unsigned width = node.type.width;
  std::array<Component, kMaxWidth> total;
  total.fill(Component::exactly(node.type.scalar, 0));
  // An empty sum may be either zero.
  if (is_float(node.type.scalar)) combine.apply({total.data(), total.data()}, total.data());
  for (const uint32_t lane : lanes) {
    const Component* own = &values[lane * width];
    if (node.literals[0] == kExclusive) std::copy_n(total.begin(), width, &results[lane * width]);
    const bool starts = lane == lanes.front() && (node.op == Op::GroupMin || node.op == Op::GroupMax);
    combine.apply({starts ? own : total.data(), own}, total.data());
    if (node.literals[0] == kInclusive) std::copy_n(total.begin(), width, &results[lane * width]);
  }
  if (node.literals[0] != kReduce) return;
  for (const uint32_t lane : lanes) std::copy_n(total.begin(), width, &results[lane * width]);
}

}  // namespace

void apply_to_subgroup(const Program& program, const Node& node, std::span<const uint32_t> active,
                       std::span<const Component> values, std::span<const Component> masks,
                       std::span<Component> results) {
  if (is_group_arithmetic(node.op)) {
    const uint64_t cluster = node.literals[1] > 0 ? node.literals[1] : program.workgroup_size;
    for (auto first = active.begin(); first != active.end();) {
      const auto end = std::lower_bound(first, active.end(), (*first / cluster + 1) * cluster);
      scan(program, node, {first, end}, values, results);
      first = end;
    }
    return;
  }
  const unsigned width = node.type.width;
  for (const uint32_t lane : active) {
    const std::optional<uint32_t> source = source_lane(node, active, lane, masks);
    for (unsigned n = 0; n < width; n++) results[lane * width + n] = source ? values[*source * width + n] : Component{};
  }
}

}  // namespace halfwave::check
