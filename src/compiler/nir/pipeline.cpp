// SPDX-License-Identifier: MIT

#include "compiler/nir/pipeline.h"

#include <cstdio>

#include "compiler/analysis/float_rules.h"
#include "compiler/nir/bytes.h"
#include "compiler/nir/dequant/dequant.h"
#include "compiler/nir/minmax/minmax.h"
#include "compiler/nir/multiply.h"
#include "compiler/nir/narrow.h"
#include "compiler/nir/pack/pack.h"
#include "compiler/nir/pass.h"
#include "compiler/nir/relax.h"
#include "compiler/nir/sums/sums.h"
#include "compiler/repairs/round_to_odd.h"
#include "compiler/repairs/three_bytes.h"
#include "compiler/repairs/tighten.h"
#include "compiler/spirv/spirv.h"
#include "nir/ac_nir.h"

namespace halfwave {
namespace {

void dump(const halfwave_stage& stage, const char* when, std::string_view pass) {
  if (!stage.options->settings.dump_nir) return;
  flockfile(stderr);
  std::fprintf(stderr, "halfwave: NIR %s %s\n", when, std::string(pass).c_str());
  nir_print_shader(stage.nir, stderr);
  funlockfile(stderr);
}

bool run_always(const halfwave_stage& stage, std::string_view name, PassFunction pass) {
  const halfwave_options& options = *stage.options;
  dump(stage, "before", name);
  bool progress = false;
  nir_foreach_function_impl (impl, stage.nir) {
    const PassContext context{options.settings, *options.chip, stage.wave_size, Costs(*options.chip, stage.wave_size),
                              stage.nir,        impl};
    progress |= nir_progress(pass(context), impl, nir_metadata_control_flow);
  }
  if (!progress) return false;

  nir_validate_shader(stage.nir, std::string(name).c_str());
  nir_opt_copy_prop(stage.nir);
  nir_opt_dce(stage.nir);
  dump(stage, "after", name);
  return true;
}

bool run(const halfwave_stage& stage, Pass id, PassFunction pass) {
  return stage.optimize && stage.options->settings.runs(id) &&
         run_always(stage, kPasses[static_cast<int>(id)].name, pass);
}

// The uniform half of a pair that was split goes to the scalar unit, which has few 16-bit operations.
void widen_what_aco_cannot_select(const halfwave_stage& stage) {
  if (!ac_nir_might_lower_bit_size(stage.nir)) return;
  amd_gfx_level level = stage.options->chip->level;
  nir_divergence_analysis(stage.nir);
  if (nir_lower_bit_size(stage.nir, ac_nir_lower_bit_size_callback, &level)) nir_opt_constant_folding(stage.nir);
}

// Capabilities are the first instructions of a module, after its five header words.
bool may_preserve_specials(std::span<const std::uint32_t> words) {
  for (std::size_t i = 5; i + 1 < words.size() && (words[i] & SpvOpCodeMask) == SpvOpCapability; i += 2) {
    const std::uint32_t capability = words[i + 1];
    if (capability == SpvCapabilitySignedZeroInfNanPreserve || capability == SpvCapabilityFloatControls2) return true;
  }
  return false;
}

}  // namespace

void lower_after_spirv(nir_shader* nir, std::span<const std::uint32_t> words) {
  tighten_float_controls(nir);
  if (!may_preserve_specials(words)) note_that_specials_are_ignored(nir);
}

void lower_before_algebraic(const halfwave_stage& stage) {
  run_always(stage, "round to odd", round_doubles_once);
  if (stage.options->settings.is_fast() && run(stage, Pass::Relax, widen_unprofitable_relaxations)) {
    amd_gfx_level level = stage.options->chip->level;
    nir_lower_alu_width(stage.nir, ac_nir_opt_vectorize_cb, &level);
    nir_lower_phis_to_scalar(stage.nir, ac_nir_lower_phis_to_scalar_cb, nullptr);
  }
}

void lower_after_algebraic(const halfwave_stage& stage) {
  bool repeats_itself = run(stage, Pass::Bytes, lower_byte_vectors);
  repeats_itself |= run(stage, Pass::Narrow, narrow_to_f16);
  run(stage, Pass::MinMax, lower_min_max);
  run_always(stage, "clamp bounds", remove_clamp_bounds);
  repeats_itself |= run(stage, Pass::Dequant, lower_bit_fields);
  repeats_itself |= run(stage, Pass::Multiply, cheapen_multiplications);
  repeats_itself |= run(stage, Pass::Sums, pair_sums);
  if (repeats_itself) {
    nir_opt_constant_folding(stage.nir);
    nir_opt_cse(stage.nir);
  }
}

void lower_after_vectorize(const halfwave_stage& stage) {
  if (run(stage, Pass::Pack, pack_halves)) {
    nir_opt_cse(stage.nir);
    widen_what_aco_cannot_select(stage);
  }
  split_vectors_of_three_bytes(stage.nir);
}

}  // namespace halfwave
