// SPDX-License-Identifier: MIT

// The hooks that Mesa calls while it makes and optimises NIR.

#include <algorithm>

#include "compiler/analysis/float_rules.h"
#include "compiler/analysis/module.h"
#include "compiler/nir/minmax/minmax.h"
#include "compiler/nir/pipeline.h"
#include "compiler/nir/relax.h"
#include "halfwave/hooks.h"

const halfwave_options* halfwave_options_for_module(const halfwave_options* options, const uint32_t* words,
                                                    size_t word_count, unsigned stage, bool invariant_geometry) {
  if (!options) return nullptr;
  const bool makes_geometry = stage <= MESA_SHADER_GEOMETRY || stage == MESA_SHADER_MESH;
  const bool is_invariant =
      (invariant_geometry && makes_geometry) || halfwave::Module::of({words, word_count}).has_invariant_results;
  return is_invariant ? options->for_invariance : options;
}

nir_def* halfwave_clamp_bound(const halfwave_options* options, nir_builder* builder, unsigned marker, nir_def** src) {
  if (!options || !options->settings.is_fast() || !options->settings.runs(halfwave::kMinMaxPass)) return src[2];
  return halfwave::mark_clamp_bound(builder, static_cast<nir_op>(marker), src[2], src[1]);
}

bool halfwave_may_relax(const halfwave_options* options, const nir_builder* builder, const glsl_type* result_type,
                        unsigned spirv_opcode, unsigned extended_opcode) {
  return options && halfwave::may_relax(*options, *builder, result_type, spirv_opcode, extended_opcode);
}

void halfwave_before_matrix_product(const halfwave_options* options, nir_builder* builder) {
  if (options) halfwave::note_matrix_product(builder);
}

void halfwave_after_spirv(const halfwave_options* options, nir_shader* nir, const uint32_t* words, size_t word_count) {
  if (!options) return;
  halfwave::note_written_sums(nir);
  if (!halfwave::Module::of({words, word_count}).may_preserve_specials) halfwave::note_that_specials_are_ignored(nir);
  if (options->is_for_invariance()) halfwave::note_invariant_results(nir);
}

// At these three points the wave size is not chosen yet. The largest is the one that RADV prefers.
void halfwave_after_ssa(const halfwave_options* options, nir_shader* nir) {
  const halfwave_stage stage{options, nir, nir->info.max_subgroup_size, true};
  if (options) halfwave::run_nir_passes(stage, halfwave::Point::AfterSsa);
}

void halfwave_before_unrolling(const halfwave_options* options, nir_shader* nir, bool optimize) {
  const halfwave_stage stage{options, nir, nir->info.max_subgroup_size, optimize};
  if (options) halfwave::run_nir_passes(stage, halfwave::Point::BeforeUnrolling);
}

void halfwave_after_unrolling(const halfwave_options* options, nir_shader* nir, bool optimize) {
  const halfwave_stage stage{options, nir, nir->info.max_subgroup_size, optimize};
  if (options) halfwave::run_nir_passes(stage, halfwave::Point::AfterUnrolling);
}

void halfwave_before_algebraic(const halfwave_stage* stage) {
  if (stage->options) halfwave::run_nir_passes(*stage, halfwave::Point::BeforeAlgebraic);
}

void halfwave_after_algebraic(const halfwave_stage* stage) {
  if (stage->options) halfwave::run_nir_passes(*stage, halfwave::Point::AfterAlgebraic);
}

void halfwave_after_vectorize(const halfwave_stage* stage) {
  if (stage->options) halfwave::run_nir_passes(*stage, halfwave::Point::AfterVectorize);
}

void halfwave_after_moves(const halfwave_stage* stage) {
  if (stage->options) halfwave::run_nir_passes(*stage, halfwave::Point::AfterMoves);
}

// Not a clamp's marked bound: med3 can exceed it, so no written min or mask may go on its strength.
bool halfwave_has_upper_bound(unsigned op) {
  switch (op) {
    case nir_op_imin3_amd:
    case nir_op_imax3_amd:
    case nir_op_imed3_amd:
    case nir_op_umin3_amd:
    case nir_op_umax3_amd:
    case nir_op_umed3_amd: return true;
    default: return false;
  }
}

uint32_t halfwave_upper_bound(unsigned op, const uint32_t* source_bounds) {
  std::array sorted = {source_bounds[0], source_bounds[1], source_bounds[2]};
  std::ranges::sort(sorted);
  // Whatever the order, the result is one of the sources.
  return sorted[op == nir_op_umin3_amd ? 0 : op == nir_op_umed3_amd ? 1 : 2];
}
