// SPDX-License-Identifier: MIT

#include "compiler/repairs/tighten.h"

#include "compiler/analysis/lanes.h"

namespace halfwave {

void tighten_float_controls(nir_shader* nir) {
  constexpr unsigned kFlushes = FLOAT_CONTROLS_DENORM_FLUSH_TO_ZERO_FP16 | FLOAT_CONTROLS_DENORM_FLUSH_TO_ZERO_FP32 |
                                FLOAT_CONTROLS_DENORM_FLUSH_TO_ZERO_FP64;
  constexpr unsigned kKeepsOrderAndInfinity = nir_fp_no_reassoc | nir_fp_preserve_inf;
  const bool flushes = nir->info.float_controls_execution_mode & kFlushes;

  nir_foreach_function_impl (impl, nir) {
    for_each_alu_lane(impl, [&](Lane lane) {
      nir_alu_instr* alu = lane.alu();
      const bool widens = (alu->op == nir_op_f2f32 || alu->op == nir_op_f2f64) && lane.source(0).bits() < lane.bits();
      if ((flushes && widens) || alu->op == nir_op_unpack_half_2x16) alu->fp_math_ctrl |= nir_fp_no_transform;

      const bool is_unfused =
          lane.bits() == 16 ? nir->options->lower_ffma16 : lane.bits() == 32 && nir->options->lower_ffma32;
      const bool adds = alu->op == nir_op_fadd || alu->op == nir_op_fsub;
      if (adds && is_unfused && (alu->fp_math_ctrl & kKeepsOrderAndInfinity) == kKeepsOrderAndInfinity) {
        alu->fp_math_ctrl |= nir_fp_no_contract;
      }
    });
  }
}

}  // namespace halfwave
