// SPDX-License-Identifier: MIT
#pragma once

#include <span>

#include "tools/vulkan/spirv.h"

namespace halfwave::vulkan {

constexpr size_t kSpirvHeaderWords = 5;

using Instruction = std::span<const uint32_t>;

inline uint32_t opcode_of(Instruction instruction) { return instruction[0] & 0xffff; }

// Throws Error if the module ends inside an instruction.
std::vector<Instruction> split_instructions(const Spirv& spirv);

}  // namespace halfwave::vulkan
