// SPDX-License-Identifier: MIT

// What an instruction pays for constant and uniform operands.

#pragma once

#include <span>

#include "compiler/analysis/lanes.h"
#include "compiler/nir_pass.h"

namespace halfwave {

// Whether the constant fits in the instruction word.
bool is_inline_constant(Lane lane, bool is_float);

// How many operands of a three-operand instruction must first be moved to a VGPR.
unsigned excess_scalar_sources(const PassContext& context, std::span<const SignedLane> operands, bool is_float);

}  // namespace halfwave
