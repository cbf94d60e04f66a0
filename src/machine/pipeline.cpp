// SPDX-License-Identifier: MIT

// The hooks that ACO calls between its own passes.

#include "aco_ir.h"
#include "core/options.h"
#include "core/remarks.h"
#include "halfwave/aco_hooks.h"

namespace halfwave {

// v_fma_mixlo_f16 rounds once, straight to f16. That is a contraction of the two operations.
bool must_round_apart(const aco::Program* program, const aco::Instruction* arithmetic,
                      const aco::Instruction* conversion) {
  if (!program->halfwave) return false;
  return arithmetic->definitions[0].isNoContract() || conversion->definitions[0].isNoContract();
}

void after_optimizer(aco::Program*) {}

void after_hardware_lowering(aco::Program*) {}

}  // namespace halfwave
