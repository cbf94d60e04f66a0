// SPDX-License-Identifier: MIT

// The hooks that Mesa calls while it makes and optimises NIR.

#include <algorithm>

#include "compiler/nir/minmax/minmax.h"
#include "compiler/nir/pipeline.h"
#include "compiler/nir/relax.h"
#include "halfwave/hooks.h"

nir_def* halfwave_clamp_bound(const halfwave_options* options, nir_builder* builder, unsigned marker, nir_def** src) {
  if (!options || !options->settings.runs(halfwave::kMinMaxPass)) return src[2];
  return halfwave::mark_clamp_bound(builder, static_cast<nir_op>(marker), src[2], src[1]);
}

bool halfwave_may_relax(const halfwave_options* options, const nir_builder* builder, const glsl_type* result_type,
                        unsigned spirv_opcode, unsigned extended_opcode) {
  return options && halfwave::may_relax(*options, *builder, result_type, spirv_opcode, extended_opcode);
}

void halfwave_after_spirv(const halfwave_options* options, nir_shader* nir, const uint32_t* words, size_t word_count) {
  if (options) halfwave::lower_after_spirv(nir, {words, word_count});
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

bool halfwave_has_upper_bound(unsigned op) {
  switch (op) {
    case nir_op_imin3_amd:
    case nir_op_imax3_amd:
    case nir_op_imed3_amd:
    case nir_op_umin3_amd:
    case nir_op_umax3_amd:
    case nir_op_umed3_amd:
    case nir_op_iclamp_bound_amd:
    case nir_op_uclamp_bound_amd: return true;
    default: return false;
  }
}

uint32_t halfwave_upper_bound(unsigned op, const uint32_t* source_bounds) {
  if (op == nir_op_iclamp_bound_amd || op == nir_op_uclamp_bound_amd) return source_bounds[0];
  std::array sorted = {source_bounds[0], source_bounds[1], source_bounds[2]};
  std::ranges::sort(sorted);
  // Whatever the order, the result is one of the sources.
  return sorted[op == nir_op_umin3_amd ? 0 : op == nir_op_umed3_amd ? 1 : 2];
}
