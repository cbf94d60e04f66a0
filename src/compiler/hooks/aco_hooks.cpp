// SPDX-License-Identifier: MIT

// The hooks that ACO calls while it selects instructions, and between its passes. The hints and the repairs define
// theirs themselves.

#include "halfwave/aco_hooks.h"

#include "compiler/aco/pass.h"
#include "compiler/aco/pipeline.h"
#include "compiler/aco/selection.h"
#include "compiler/target/frequency.h"

namespace halfwave {

void begin_block(aco::isel_context* ctx, const nir_block* block) {
  if (ctx->program->halfwave && is_fallback(block)) ctx->block->kind |= machine::kFallbackBlock;
}

bool select_alu(aco::isel_context* ctx, nir_alu_instr* alu) {
  return ctx->program->halfwave && (machine::select_three_inputs(ctx, alu) || machine::select_whole_words(ctx, alu));
}

void after_optimizer(aco::Program* program) {
  if (program->halfwave) machine::run_passes(program);
}

}  // namespace halfwave
