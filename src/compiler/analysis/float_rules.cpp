// SPDX-License-Identifier: MIT

#include "compiler/analysis/float_rules.h"

#include <cmath>

#include "util/half_float.h"

namespace halfwave {
namespace {

constexpr unsigned kMaxMoveDepth = 4;
constexpr std::uint32_t kIgnoresSpecials = 1u << 31;
constexpr std::uint32_t kHasInvariantResults = 1u << 30;

bool only_read_as_float(const nir_def* def, unsigned depth) {
  nir_foreach_use_including_if (use, def) {
    if (nir_src_is_if(use) || nir_src_parent_instr(use)->type != nir_instr_type_alu) return false;
    const nir_alu_instr* user = nir_instr_as_alu(nir_src_parent_instr(use));
    // ACO negates and takes absolute values with integer operations where it can.
    const bool passes_bits_on = nir_op_is_vec_or_mov(user->op) || user->op == nir_op_bcsel || user->op == nir_op_fneg ||
                                user->op == nir_op_fabs;
    if (passes_bits_on) {
      if (depth == kMaxMoveDepth || !only_read_as_float(&user->def, depth + 1)) return false;
      continue;
    }
    for (unsigned i = 0; i < nir_op_infos[user->op].num_inputs; i++) {
      const nir_alu_type type = nir_op_infos[user->op].input_types[i];
      if (&user->src[i].src == use && nir_alu_type_get_base_type(type) != nir_type_float) return false;
    }
  }
  return true;
}

}  // namespace

bool FloatRules::may_be(Lane lane, fp_class_mask classes) {
  // A denormal that is flushed is a zero too.
  if (lane.is_constant() && (classes & FP_CLASS_ANY_ZERO) && std::abs(lane.as_float()) < smallest_normal(lane.bits())) {
    return true;
  }
  return nir_analyze_fp_class(&classes_, lane.def) & classes;
}

// NIR has no bit to spare, so until the module is translated the flag marks what is not to get it.
void note_matrix_product(nir_builder* builder) { builder->fp_math_ctrl |= nir_fp_written_sum; }

void note_written_sums(nir_shader* nir) {
  nir_foreach_function_impl (impl, nir) {
    for_each_alu_lane(impl, [](Lane lane) {
      const nir_op op = lane.op();
      const bool adds = op == nir_op_fadd || op == nir_op_fsub || op == nir_op_ffma || op == nir_op_flrp;
      const bool is_of_matrix = lane.alu()->fp_math_ctrl & nir_fp_written_sum;
      if (lane.component == 0 && (adds || is_of_matrix)) lane.alu()->fp_math_ctrl ^= nir_fp_written_sum;
    });
  }
}

void note_invariant_results(nir_shader* nir) { nir->info.float_controls_execution_mode |= kHasInvariantResults; }

bool has_invariant_results(const nir_shader* nir) {
  return nir->info.float_controls_execution_mode & kHasInvariantResults;
}

// Other stages take in code from their neighbours, and a fragment shader takes in uniform expressions.
void note_that_specials_are_ignored(nir_shader* nir) {
  if (nir->info.stage == MESA_SHADER_COMPUTE || nir->info.stage == MESA_SHADER_FRAGMENT) {
    nir->info.float_controls_execution_mode |= kIgnoresSpecials;
  }
}

bool is_loose_comparison(Lane comparison) {
  assert(comparison.bits() == 1);
  const nir_shader* nir = nir_cf_node_get_function(&comparison.instr()->block->cf_node)->function->shader;
  return comparison.def->divergent && (nir->info.float_controls_execution_mode & kIgnoresSpecials);
}

double smallest_normal(unsigned bits) { return std::ldexp(1.0, bits == 16 ? -14 : bits == 32 ? -126 : -1022); }

bool is_exact_in_f16(double value) {
  return _mesa_half_to_float(_mesa_float_to_half(static_cast<float>(value))) == value;
}

bool only_read_as_float(const nir_def* def) { return only_read_as_float(def, 0); }

}  // namespace halfwave
