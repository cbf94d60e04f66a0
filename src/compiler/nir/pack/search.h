// SPDX-License-Identifier: MIT

// Improves a plan by pairing and unpairing, for as long as its cost falls.

#pragma once

#include "compiler/nir/pack/plan.h"

namespace halfwave::pack {

void improve(Plan& plan, const Costs& costs);

// Gives each single node the nearest partner that it may have, whatever that costs.
void pair_the_rest(Plan& plan);

}  // namespace halfwave::pack
