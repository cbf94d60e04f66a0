// SPDX-License-Identifier: MIT
#pragma once

#include <span>

#include "vgpu/chips.h"
#include "vgpu/isa/bits.h"
#include "vgpu/isa/instruction.h"

namespace halfwave::vgpu {

// Decodes the first instruction of `words`. It never fails: what cannot be executed gets a refusal,
// which only matters if a wave reaches it.
Instruction decode(const Chip& chip, unsigned lanes, u64 address, std::span<const u32> words);

}  // namespace halfwave::vgpu
