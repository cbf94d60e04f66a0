// SPDX-License-Identifier: MIT
#include "compiler/aco/blocks.h"

#include <algorithm>

namespace halfwave::machine {
namespace {

constexpr std::uint32_t kFallback = 1u << 31;
constexpr int kMaxCount = 7, kUniformShift = 28, kDivergentShift = 25;

}  // namespace

void mark_block(aco::Block& block, const nir_block* source) {
  const Nesting added = halfwave::added_branches(source);
  block.kind |= (halfwave::is_fallback(source) ? kFallback : 0) |
                std::min(added.uniform_branches, kMaxCount) << kUniformShift |
                std::min(added.divergent_branches, kMaxCount) << kDivergentShift;
}

bool is_fallback(const aco::Block& block) { return block.kind & kFallback; }

Nesting added_branches(const aco::Block& block) {
  const auto count = [&](int shift) { return static_cast<int>(block.kind >> shift) & kMaxCount; };
  return {0, count(kUniformShift), count(kDivergentShift)};
}

Nesting written_nesting(const aco::Block& block) {
  const Nesting added = added_branches(block);
  return {block.loop_nest_depth, block.uniform_if_depth - added.uniform_branches,
          block.divergent_if_logical_depth - added.divergent_branches};
}

}  // namespace halfwave::machine
