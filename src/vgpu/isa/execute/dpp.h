// SPDX-License-Identifier: MIT
#pragma once

#include "vgpu/isa/wave.h"

namespace halfwave::vgpu {

// Gives each lane the value that DPP picks for it. Returns the lanes that may write their result.
u64 permute_lanes(const Wave& wave, const Dpp& dpp, const Row& from, Row& to);

}  // namespace halfwave::vgpu
