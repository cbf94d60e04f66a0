// SPDX-License-Identifier: MIT

// Splits the packed operations that a shader has, so that the packer can choose every pair anew.

#pragma once

#include <array>
#include <vector>

#include "lower/pass.h"

namespace halfwave::pack {

// Returns the low and the high half of each operation that it split.
std::vector<std::array<nir_def*, 2>> split_pairs(const PassContext& context);

}  // namespace halfwave::pack
