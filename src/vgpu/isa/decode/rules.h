// SPDX-License-Identifier: MIT
// Vector instructions that can be encoded, but for which a card has too few ports. It would give junk, and no fault.
#pragma once

#include "vgpu/chips.h"
#include "vgpu/isa/instruction.h"

namespace halfwave::vgpu {

// Null for a legal instruction.
const char* why_illegal(const Instruction& instruction, Gfx gfx, unsigned lanes, bool has_literal);

}  // namespace halfwave::vgpu
