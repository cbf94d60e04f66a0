// SPDX-License-Identifier: MIT

// The hooks that ACO calls between its own passes.

#include "compiler/aco/pass.h"
#include "halfwave/aco_hooks.h"

namespace halfwave {

// v_fma_mixlo_f16 rounds once, straight to f16. That is a contraction of the two operations.
bool must_round_apart(const aco::Program* program, const aco::Instruction* arithmetic,
                      const aco::Instruction* conversion) {
  if (!program->halfwave || !(arithmetic->definitions[0].isNoContract() || conversion->definitions[0].isNoContract())) {
    return false;
  }
  if (program->halfwave->chip->has_fused_mix) remark_rewrite(program->halfwave->settings, Rule::RoundApart, {});
  return true;
}

// Such a product is exact only until it overflows, which the fused one would not.
bool may_fuse_exact_product(const aco::Program* program) { return !program->halfwave; }

void after_optimizer(aco::Program* program) {
  if (!program->halfwave) return;
  const Settings& settings = program->halfwave->settings;
  machine::Context context(program);
  if (settings.runs(Pass::Copies)) machine::cheapen_copies(context);
  if (settings.runs(Pass::Unmix)) machine::share_conversions(context);
  if (settings.runs(Pass::Hoist)) machine::hoist_invariants(context);
}

}  // namespace halfwave
