// SPDX-License-Identifier: MIT

// Whether two nodes can be one packed operation, and which of their operands then go together.

#pragma once

#include "compiler/nir/pack/plan.h"

namespace halfwave::pack {

bool can_pair(const Node& a, const Node& b);

// The arrangement of operands that looks cheapest. The nodes must satisfy can_pair.
Pair arrange(const Plan& plan, NodeId low, NodeId high);

}  // namespace halfwave::pack
