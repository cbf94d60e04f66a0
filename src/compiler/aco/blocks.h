// SPDX-License-Identifier: MIT
// What we know of a block, above all how often it runs, kept in the spare bits of ACO's kinds of block.

#pragma once

#include "aco_ir.h"
#include "compiler/target/frequency.h"

namespace halfwave::machine {

// On the first block, for the whole shader.
inline constexpr std::uint32_t kHasAccumulators = 1u << 24;

void mark_block(aco::Block& block, const nir_block* source);

// It runs only if a guard has failed.
bool is_fallback(const aco::Block& block);
Nesting added_branches(const aco::Block& block);
// Without the added branches.
Nesting written_nesting(const aco::Block& block);

}  // namespace halfwave::machine
