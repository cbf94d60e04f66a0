// SPDX-License-Identifier: MIT

// Advice to ACO's scheduler and register allocator, which saves moves and changes no value.

#include <algorithm>

#include "aco_ir.h"
#include "compiler/aco/pipeline.h"
#include "compiler/target/tuning.h"
#include "halfwave/aco_hooks.h"

namespace halfwave {
namespace {

bool gives_hints(const aco::Program* program) {
  return program->halfwave && program->halfwave->settings.runs(machine::kCopiesPass);
}

}  // namespace

// The scheduler starts loads early until the registers are full. When the halves of wide loads die at
// different times, the free registers are then scattered, and each further load costs a move.
int vgprs_kept_from_scheduler(const aco::Program* program) {
  const auto is_wide_lds_load = [](const aco::aco_ptr<aco::Instruction>& instr) {
    return instr->isDS() && !instr->definitions.empty() && instr->definitions[0].size() > 1;
  };
  const auto streams_from_lds = [&](const aco::Block& block) {
    return block.loop_nest_depth > 0 &&
           std::ranges::count_if(block.instructions, is_wide_lds_load) >= tuning::kManyWideLoads;
  };
  const auto is_wide_buffer_load = [](const aco::aco_ptr<aco::Instruction>& instr) {
    return instr->isMUBUF() && !instr->definitions.empty() && instr->definitions[0].size() > 1;
  };
  const auto streams_from_buffers = [&](const aco::Block& block) {
    return block.loop_nest_depth > 0 &&
           std::ranges::count_if(block.instructions, is_wide_buffer_load) >= tuning::kManyWideBufferLoads;
  };
  if (!gives_hints(program)) return 0;
  if (std::ranges::any_of(program->blocks, streams_from_lds)) return tuning::kRoomForWideLoads;
  // On the other generations, the time model gains more from the early loads.
  const bool is_rdna_1_or_2 = program->gfx_level == GFX10 || program->gfx_level == GFX10_3;
  return is_rdna_1_or_2 && std::ranges::any_of(program->blocks, streams_from_buffers) ? tuning::kRoomForWideBufferLoads
                                                                                      : 0;
}

// ACO gives this hint only where it allows a shorter encoding. Without it, a loop's accumulators wander
// through the register file, and have to be moved out of the way of each vector load and back to their phis.
bool accumulates(const aco::Program* program, const aco::Instruction* instr) {
  using enum aco::aco_opcode;
  const bool adds_to_f32 = instr->opcode == v_fma_mix_f32 && !instr->valu().opsel_hi[2];
  return gives_hints(program) && (instr->opcode == v_pk_fma_f16 || instr->opcode == v_dot2_f32_f16 || adds_to_f32);
}

}  // namespace halfwave
