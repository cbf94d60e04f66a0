// SPDX-License-Identifier: MIT
// Advice to ACO's register allocator, which saves moves and changes no value.
//
// ACO keeps a sum in its addend's register only where that allows a shorter encoding. Otherwise a loop's accumulators
// wander through the register file, and have to be moved out of the way of each vector load and back to their phis.

#include <algorithm>

#include "compiler/aco/blocks.h"
#include "compiler/aco/pass.h"
#include "halfwave/aco_hooks.h"

namespace halfwave {
namespace {

bool adds_to_third_operand(const aco::Instruction* instr) {
  using enum aco::aco_opcode;
  return instr->opcode == v_pk_fma_f16 || instr->opcode == v_dot2_f32_f16 ||
         (instr->opcode == v_fma_mix_f32 && !instr->valu().opsel_hi[2]);
}

}  // namespace

void machine::find_accumulators(Context& context) {
  const bool has_new_pairs = context.settings.attempt && context.settings.attempt->made(Rule::PackFloat);
  for (aco::Block& block : context.program->blocks) {
    if (block.loop_nest_depth == 0 && !has_new_pairs) continue;
    const auto sum =
        std::ranges::find_if(block.instructions, [](const auto& instr) { return adds_to_third_operand(instr.get()); });
    if (sum == block.instructions.end()) continue;
    context.made(Rule::KeepAccumulator, block, sum - block.instructions.begin());
    context.program->blocks[0].kind |= kHasAccumulators;
  }
}

bool accumulates(const aco::Program* program, const aco::Instruction* instr) {
  return (program->blocks[0].kind & machine::kHasAccumulators) && adds_to_third_operand(instr);
}

}  // namespace halfwave
