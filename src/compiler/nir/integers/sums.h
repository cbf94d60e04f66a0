// SPDX-License-Identifier: MIT
// A tree of integer additions, and the plan for it.

#pragma once

#include "compiler/nir/integers/plan.h"

namespace halfwave::integers {

// Of 16 or 32 bits, and on the vector unit. Needs divergence information.
inline bool is_vector_integer(Lane lane) {
  return lane.def->divergent && lane.def->num_components == 1 && (lane.bits() == 16 || lane.bits() == 32);
}

// Each addend has a share of the additions, whose cost is `addition`.
Plan plan_addends(const PassContext& context, Expander& expander, std::span<const Addend> addends, Cost addition);

}  // namespace halfwave::integers
