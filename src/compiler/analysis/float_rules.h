// SPDX-License-Identifier: MIT

// What a shader's float controls allow, and what is known of its float values.

#pragma once

#include "compiler/analysis/lanes.h"
#include "nir_range_analysis.h"

namespace halfwave {

class FloatRules {
 public:
  FloatRules(const nir_shader* nir, nir_function_impl* impl)
      : modes_(nir->info.float_controls_execution_mode), classes_(nir_create_fp_analysis_state(impl)) {}
  ~FloatRules() { nir_free_fp_analysis_state(&classes_); }
  FloatRules(const FloatRules&) = delete;
  FloatRules& operator=(const FloatRules&) = delete;

  bool must_flush(unsigned bits) const { return nir_is_denorm_flush_to_zero(modes_, bits); }
  bool must_keep_denormals(unsigned bits) const { return nir_is_denorm_preserve(modes_, bits); }
  // What ACO sets the hardware to. f16 and f64 share one switch.
  bool keeps_denormals(unsigned bits) const {
    return bits == 32 ? must_keep_denormals(32) : !must_flush(16) && !must_flush(64);
  }

  bool declares_rounding(unsigned bits) const {
    return nir_is_rounding_mode_rtne(modes_, bits) || nir_is_rounding_mode_rtz(modes_, bits);
  }
  // What ACO sets the hardware to. f16 and f64 share one switch.
  bool truncates(unsigned bits) const {
    return bits == 32 ? nir_is_rounding_mode_rtz(modes_, 32)
                      : nir_is_rounding_mode_rtz(modes_, 16) || nir_is_rounding_mode_rtz(modes_, 64);
  }

  // Only for lanes that existed when these rules were made.
  bool may_be(Lane lane, fp_class_mask classes);

 private:
  unsigned modes_;
  nir_fp_analysis_state classes_;
};

// What NIR would forget of a module is noted as soon as it has been translated.

// Only the additions of a dot(), which NIR makes later, and of a matrix product will lack nir_fp_written_sum.
// NIR's rewrites hand the flag on.
void note_matrix_product(nir_builder* builder);
void note_written_sums(nir_shader* nir);

// NIR preserves NaN in every comparison and records nothing of zeros there, whatever the shader asked.
// So a module that asks for neither says so in a spare bit of its float controls.
void note_that_specials_are_ignored(nir_shader* nir);
// Whether Vulkan lets a choice by this comparison go either way for NaN, and for zeros of either sign.
bool is_loose_comparison(Lane comparison);

// NIR has no flag that says so of a minimum or maximum.
void note_invariant_results(nir_shader* nir);
bool has_invariant_results(const nir_shader* nir);

double smallest_normal(unsigned bits);
bool is_exact_in_f16(double value);

// Whether every reader of a value is float arithmetic, which may flush it anyway.
bool only_read_as_float(const nir_def* def);

}  // namespace halfwave
