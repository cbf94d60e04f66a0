// SPDX-License-Identifier: MIT

// How many registers NIR's values will need.

#pragma once

#include "nir.h"

namespace halfwave {

// The most VGPRs that are live at once in a loop. Needs instruction indices and divergence information.
unsigned vgpr_demand(nir_function_impl* impl, nir_loop* loop);

}  // namespace halfwave
