// SPDX-License-Identifier: MIT

// The hooks that ACO calls while it selects instructions, and between its passes. The hints and the repairs define
// theirs themselves.

#include "halfwave/aco_hooks.h"

#include "compiler/aco/blocks.h"
#include "compiler/aco/pipeline.h"
#include "compiler/aco/selection.h"

namespace halfwave {

void begin_block(aco::isel_context* ctx, const nir_block* block) {
  if (ctx->program->halfwave && ctx->shader->info.stage == MESA_SHADER_COMPUTE) machine::mark_block(*ctx->block, block);
}

bool select_alu(aco::isel_context* ctx, nir_alu_instr* alu) {
  return ctx->program->halfwave && (machine::select_three_inputs(ctx, alu) || machine::select_whole_words(ctx, alu));
}

void after_optimizer(aco::Program* program) {
  if (program->halfwave) machine::run_passes(program);
}

void after_last_pass(aco::Program* program) {
  Attempt* attempt = program->halfwave ? program->halfwave->settings.attempt : nullptr;
  if (!attempt) return;
  attempt->estimate.spills = program->config->spilled_vgprs + program->config->spilled_sgprs;
  for (const aco::Block& block : program->blocks) attempt->estimate.instructions += block.instructions.size();
  if (!attempt->is_plain && !attempt->needs_a_rival()) return;
  if (!program->collect_statistics) aco::collect_preasm_stats(program);
  attempt->estimate.inverse_throughput = program->statistics.invthroughput;
  attempt->estimate.latency = program->statistics.latency;
  attempt->estimate.waves = program->num_waves;
  for (const aco::Block& block : program->blocks) {
    for (const aco::aco_ptr<aco::Instruction>& instr : block.instructions) {
      if (instr->isVALU()) attempt->estimate.vector_cycles += aco::get_cycle_info(*program, *instr).issue_cycles;
    }
  }
}

double frequency_correction(const aco::Block* block) {
  return machine::is_fallback(*block) ? 0 : runs_per_entry({}, machine::added_branches(*block));
}

}  // namespace halfwave
