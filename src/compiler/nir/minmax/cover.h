// SPDX-License-Identifier: MIT

// Chooses how to compute each node of a network, at the least total cost.

#pragma once

#include <vector>

#include "compiler/nir/minmax/cuts.h"

namespace halfwave::minmax {

// For each node its implementation, or null if nothing needs its result any more.
using Cover = std::vector<const Implementation*>;

Cover choose_cover(const PassContext& context, const Network& network, const std::vector<Alternatives>& alternatives);

}  // namespace halfwave::minmax
