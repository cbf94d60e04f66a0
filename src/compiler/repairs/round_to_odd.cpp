// SPDX-License-Identifier: MIT

#include "compiler/repairs/round_to_odd.h"

#include "compiler/analysis/lanes.h"

namespace halfwave {
namespace {

nir_def* round_to_odd(nir_builder* b, nir_def* exact) {
  nir_def* rounded = nir_f2f32(b, exact);
  nir_def* magnitude = nir_fabs(b, exact);
  nir_def* rounded_magnitude = nir_fabs(b, nir_f2f64(b, rounded));
  nir_def* went_up = nir_flt(b, magnitude, rounded_magnitude);
  nir_def* went_down = nir_flt(b, rounded_magnitude, magnitude);
  nir_def* truncated = nir_isub(b, rounded, nir_b2i32(b, went_up));
  return nir_ior(b, truncated, nir_b2i32(b, nir_ior(b, went_up, went_down)));
}

}  // namespace

bool round_doubles_once(const PassContext& context) {
  const unsigned modes = context.nir->info.float_controls_execution_mode;
  const bool is_declared = nir_is_rounding_mode_rtne(modes, 16) || nir_is_rounding_mode_rtz(modes, 16);
  bool progress = false;
  for_each_alu_lane(context.impl, [&](Lane lane) {
    const nir_op op = lane.op();
    const bool has_mode = op == nir_op_f2f16_rtne || op == nir_op_f2f16_rtz || (op == nir_op_f2f16 && is_declared);
    if (!has_mode) return;
    nir_alu_src& source = lane.alu()->src[0];
    if (source.src.ssa->bit_size != 64) return;

    context.made(Rule::RoundToOdd, lane.instr());
    nir_builder b = nir_builder_at(nir_before_instr(lane.instr()));
    b.fp_math_ctrl = nir_fp_no_fast_math;
    std::array<nir_def*, NIR_MAX_VEC_COMPONENTS> narrowed{};
    for (unsigned c = 0; c < lane.def->num_components; c++) {
      narrowed[c] = round_to_odd(&b, nir_channel(&b, source.src.ssa, source.swizzle[c]));
      source.swizzle[c] = c;
    }
    nir_src_rewrite(&source.src, nir_vec(&b, narrowed.data(), lane.def->num_components));
    progress = true;
  });
  return progress;
}

}  // namespace halfwave
