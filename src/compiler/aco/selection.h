// SPDX-License-Identifier: MIT
// The instructions that Halfwave selects in ACO's place. Each function returns whether it has.

#pragma once

#include "compiler/options.h"
#include "instruction_selection/aco_instruction_selection.h"

namespace halfwave::machine {

bool select_three_inputs(aco::isel_context* ctx, nir_alu_instr* alu);
bool select_whole_words(aco::isel_context* ctx, nir_alu_instr* alu);

}  // namespace halfwave::machine
