// SPDX-License-Identifier: MIT
// What became of one compilation of a shader, and which of two is better.

#pragma once

#include <algorithm>
#include <bitset>
#include <span>

#include "compiler/rules.h"

namespace halfwave {

// By ACO's statistics.
struct Estimate {
  double inverse_throughput = 0;
  double latency = 0;
  // Of each instruction once.
  double vector_cycles = 0;
  std::size_t instructions = 0;
  unsigned waves = 0;
  unsigned spills = 0;
};

struct Attempt {
  bool made(Rule rule) const { return rewrites[static_cast<std::size_t>(rule)]; }
  bool made_any(std::span<const Rule> rules) const {
    return std::ranges::any_of(rules, [&](Rule rule) { return made(rule); });
  }
  void note(Rule rule) { rewrites.set(static_cast<std::size_t>(rule)); }

  // Whether its code may be slower than the shader's without the optional passes.
  bool needs_a_rival() const;
  bool loses_to(const Attempt& plain) const;

  std::bitset<kRules.size()> rewrites;
  // By an optional pass, which may have put things in another order without making a rewrite.
  bool is_changed = false;
  bool is_plain = false;
  Estimate estimate;
};

}  // namespace halfwave
