// SPDX-License-Identifier: MIT

// Keeps ACO's optimizer from contractions that the shader has forbidden.

#include "aco_ir.h"
#include "compiler/options.h"
#include "halfwave/aco_hooks.h"

namespace halfwave {

// v_fma_mixlo_f16 rounds once, straight to f16. That is a contraction of the two operations.
bool must_round_apart(const aco::Program* program, const aco::Instruction* arithmetic,
                      const aco::Instruction* conversion) {
  if (!program->halfwave || !(arithmetic->definitions[0].isNoContract() || conversion->definitions[0].isNoContract())) {
    return false;
  }
  Remarks* remarks = program->halfwave->settings.remarks.get();
  if (remarks && program->halfwave->chip.has_fused_mix()) remarks->made(Rule::RoundApart, {});
  return true;
}

// Such a product is exact only until it overflows, which the fused one would not.
bool may_fuse_exact_product(const aco::Program* program) { return !program->halfwave; }

}  // namespace halfwave
