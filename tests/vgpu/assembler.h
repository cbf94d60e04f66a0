// SPDX-License-Identifier: MIT
// Machine code for the tests comes from llvm-mc, which shares nothing with our decoder.
#pragma once

#include <string_view>
#include <vector>

#include "vgpu/chips.h"
#include "vgpu/isa/bits.h"

namespace halfwave::vgpu::test {

const Chip& chip_named(std::string_view name);

// Statements are separated by newlines or semicolons. Throws if llvm-mc rejects any.
std::vector<u32> assemble(const Chip& chip, unsigned lanes, std::string_view source);

}  // namespace halfwave::vgpu::test
