// SPDX-License-Identifier: MIT
// Deals the terms of a sum out to instructions that add several at once.
//
// Take the bytes of `(a.x - 8) * b.x + (a.y - 8) * b.y + 3 * c`. The first two addends expand to a.x b.x - 8 b.x and
// a.y b.y - 8 b.y. The products have the same words, so they share a dot4, with a's other bytes masked. The single
// terms share another, whose second operand is (-8, -8, 0, 0). A term that no instruction takes with a gain, such as
// 3 c, leaves its addend as it was written, and the rest are dealt out again.

#pragma once

#include <span>

#include "compiler/nir/integers/operands.h"

namespace halfwave::integers {

struct Group {
  nir_op op;
  std::array<Operand, 2> operands;
  // What its result is multiplied by.
  std::int64_t scale;
  // Of its addends, the one that is added last.
  std::size_t last_addend;
  bool has_distances;
};

struct Plan {
  std::vector<Group> groups;
  // By addend.
  std::vector<bool> is_replaced;
  std::int64_t constant = 0;
  Cost saving = 0;
};

// `addends` is in program order, and has nothing for those that cannot be expanded.
Plan plan_sum(const PassContext& context, std::span<const std::optional<Polynomial>> addends);

}  // namespace halfwave::integers
