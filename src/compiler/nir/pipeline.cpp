// SPDX-License-Identifier: MIT

#include "compiler/nir/pipeline.h"

#include <cstdio>
#include <string>

#include "compiler/nir/addresses/addresses.h"
#include "compiler/nir/bytes.h"
#include "compiler/nir/dequant/dequant.h"
#include "compiler/nir/dots.h"
#include "compiler/nir/flags.h"
#include "compiler/nir/integers/integers.h"
#include "compiler/nir/loads/loads.h"
#include "compiler/nir/lookups.h"
#include "compiler/nir/loops.h"
#include "compiler/nir/minmax/minmax.h"
#include "compiler/nir/multiply.h"
#include "compiler/nir/narrow.h"
#include "compiler/nir/pack/pack.h"
#include "compiler/nir/quads/quads.h"
#include "compiler/nir/reductions.h"
#include "compiler/nir/relax.h"
#include "compiler/nir/rotations.h"
#include "compiler/nir/shared/shared.h"
#include "compiler/nir/stores/stores.h"
#include "compiler/nir/sums/sums.h"
#include "compiler/nir/tables.h"
#include "compiler/nir_pass.h"
#include "compiler/repairs/round_to_odd.h"
#include "nir/ac_nir.h"

namespace halfwave {
namespace {

// What NIR's own passes must do once one of ours has changed the shader, and its point has no more passes.
enum Cleanup : unsigned {
  kNothing = 0,
  kScalarize = 1 << 0,
  kFoldConstants = 1 << 1,
  kMergeRepeats = 1 << 2,
  // The uniform half of a pair that was split goes to the scalar unit, which has few 16-bit operations.
  kWiden = 1 << 3,
  // Before the next pass, which would count the repeats.
  kMergeAtOnce = 1 << 4,
  // ACO moves a constant into a buffer instruction by itself, but not into one for LDS.
  kFoldOffsets = 1 << 5,
  // It leaves no copy and no dead code.
  kIsClean = 1 << 6,
};

struct Step {
  Point point;
  // Without a summary, it is needed for right code, and always runs.
  PassName name;
  // Null for a part of the pass before it.
  PassFunction run;
  unsigned cleanup;
  bool is_for_compute = false;

  bool is_optional() const { return !name.summary.empty(); }
};

using enum Point;
constexpr PassName kBytesPass{"bytes", "byte vectors computed in place"};
constexpr unsigned kSimplify = kFoldConstants | kMergeRepeats;

// No test executes a loop or a load of any other stage.
constexpr bool kComputeOnly = true;

constexpr auto kSteps = std::to_array<Step>({
    {AfterSsa, kRelaxPass, widen_hopeless_relaxations, kNothing},
    {BeforeUnrolling, kLoopsPass, count_trips, kNothing, kComputeOnly},
    {BeforeUnrolling, kLoopsPass, settle_branches, kNothing, kComputeOnly},
    {BeforeUnrolling, kBytesPass, permute_constant_tables, kNothing, kComputeOnly},
    {AfterUnrolling, kLoopsPass, see_through_flags, kNothing, kComputeOnly},
    {AfterUnrolling, kSharedPass, permute_shared_tables, kSimplify, kComputeOnly},
    {AfterUnrolling, kSharedPass, unpack_before_storing, kSimplify, kComputeOnly},
    {AfterUnrolling, kSharedPass, pad_shared_rows, kSimplify, kComputeOnly},
    {BeforeAlgebraic, kBytesPass, permute_constant_tables, kNothing},
    {BeforeAlgebraic, kLoopsPass, rotate_loops, kNothing, kComputeOnly},
    {BeforeAlgebraic, {"round to odd", ""}, round_doubles_once, kNothing},
    {BeforeAlgebraic, kRelaxPass, widen_unprofitable_relaxations, kScalarize},
    {AfterAlgebraic,
     {"stores", "neighbouring stores merged across their bounds checks"},
     merge_stores,
     kMergeAtOnce | kFoldConstants,
     kComputeOnly},
    {AfterAlgebraic, kAddressesPass, split_addresses, kMergeAtOnce | kFoldConstants | kFoldOffsets, kComputeOnly},
    {AfterAlgebraic, kIntegersPass, pack_words, kSimplify},
    {AfterAlgebraic, kIntegersPass, merge_accumulators, kNothing},
    {AfterAlgebraic, kIntegersPass, form_integer_dots, kSimplify},
    {AfterAlgebraic, kBytesPass, lower_byte_vectors, kSimplify},
    {AfterAlgebraic, kBytesPass, gather_bytes, kSimplify},
    {AfterAlgebraic, {"narrow", "f32 arithmetic between f16 values as f16"}, narrow_to_f16, kSimplify},
    {AfterAlgebraic, kMinMaxPass, sort_decision_trees, kMergeAtOnce},
    {AfterAlgebraic, kMinMaxPass, lower_min_max, kMergeRepeats},
    {AfterAlgebraic, {"clamp bounds", ""}, remove_clamp_bounds, kNothing},
    {AfterAlgebraic, {"dequant", "cheap conversions of small integers to floats"}, lower_bit_fields, kSimplify},
    {AfterAlgebraic, kIntegersPass, select_bits, kSimplify},
    {AfterAlgebraic, kBytesPass, rotate_fields, kSimplify},
    {AfterAlgebraic,
     {"dots", "integer dot products that start from a float's bits"},
     start_dots_from_floats,
     kSimplify},
    {AfterAlgebraic, {"multiply", "cheaper 32-bit integer multiplications"}, cheapen_multiplications, kSimplify},
    {AfterAlgebraic, {"sums", "long sums computed two terms at a time"}, pair_sums, kSimplify},
    {AfterAlgebraic, kDot2Pass, nullptr, kNothing},
    {AfterVectorize, {"pack", "pairing and unpairing of 16-bit operations"}, pack_halves, kMergeRepeats | kWiden},
    {AfterMoves,
     {"reductions", "subgroup reductions that share their steps"},
     share_reductions,
     kNothing,
     kComputeOnly},
    {AfterMoves,
     {"quads", "arithmetic that a quad repeats, spread over its lanes"},
     spread_over_quads,
     kNothing,
     kComputeOnly},
    {AfterMoves, kSharedPass, widen_shared_loads, kNothing, kComputeOnly},
    {AfterMoves, kLoadsPass, sink_scalar_loads, kIsClean, kComputeOnly},
    {AfterMoves, kLoadsPass, hoist_loads, kIsClean | kMergeAtOnce, kComputeOnly},
    {AfterMoves, kLoadsPass, forget_stale_values, kNothing, kComputeOnly},
    {AfterMoves, kLoadsPass, batch_loads, kIsClean | kMergeAtOnce, kComputeOnly},
    {AfterMoves, kLoadsPass, defer_unpacking, kNothing, kComputeOnly},
    {AfterMoves, kLoadsPass, prefetch_tiles, kNothing, kComputeOnly},
    {AfterMoves, kSharedPass, hoist_shared_loads, kIsClean, kComputeOnly},
    {AfterMoves, kAddressesPass, cheapen_counts, kNothing, kComputeOnly},
});

void dump(const halfwave_stage& stage, const char* when, const Step& step) {
  if (!stage.options->settings.dump_nir) return;
  flockfile(stderr);
  std::fprintf(stderr, "halfwave: NIR %s %s\n", when, std::string(step.name.name).c_str());
  nir_print_shader(stage.nir, stderr);
  funlockfile(stderr);
}

bool halfwave_step(nir_shader* nir, const halfwave_stage& stage, const Step& step) {
  const halfwave_options& options = *stage.options;
  const Costs costs(options.chip, stage.wave_size);
  bool progress = false;
  nir_foreach_function_impl (impl, nir) {
    nir_metadata_require(impl, nir_metadata_block_index);
    const PassContext context{options.settings, options.chip, stage.wave_size, costs, nir, impl};
    progress |= nir_progress(step.run(context), impl, nir_metadata_control_flow);
  }
  return progress;
}

void fold_shared_offsets(nir_shader* nir, amd_gfx_level level) {
  nir_opt_offsets_options options{};
  options.shared_max = UINT16_MAX;
  options.allow_offset_wrap_cb = ac_nir_allow_offset_wrap_cb;
  options.cb_data = &level;
  NIR_PASS(_, nir, nir_opt_offsets, &options);
}

bool run(const halfwave_stage& stage, const Step& step) {
  if (!step.run || (step.is_optional() && !(stage.optimize && stage.options->settings.runs(step.name)))) return false;
  if (step.is_for_compute && stage.nir->info.stage != MESA_SHADER_COMPUTE) return false;
  dump(stage, "before", step);
  bool progress = false;
  NIR_PASS(progress, stage.nir, halfwave_step, stage, step);
  if (!progress) return false;
  if (Attempt* attempt = stage.options->settings.attempt) attempt->is_changed |= step.is_optional();
  if (!(step.cleanup & kIsClean)) NIR_PASS(_, stage.nir, nir_opt_copy_prop);
  if ((step.cleanup & kFoldOffsets) && stage.nir->info.shared_size > 0)
    fold_shared_offsets(stage.nir, stage.options->chip.level);
  if (!(step.cleanup & kIsClean)) NIR_PASS(_, stage.nir, nir_opt_dce);
  if (step.cleanup & kMergeAtOnce) {
    if (step.cleanup & kFoldConstants) NIR_PASS(_, stage.nir, nir_opt_constant_folding);
    NIR_PASS(_, stage.nir, nir_opt_cse);
  }
  dump(stage, "after", step);
  return true;
}

void clean_up(nir_shader* nir, amd_gfx_level level, unsigned cleanup) {
  if (cleanup & kScalarize) {
    NIR_PASS(_, nir, nir_lower_alu_width, ac_nir_opt_vectorize_cb, &level);
    NIR_PASS(_, nir, nir_lower_phis_to_scalar, ac_nir_lower_phis_to_scalar_cb, nullptr);
  }
  if (cleanup & kFoldConstants) NIR_PASS(_, nir, nir_opt_constant_folding);
  if (cleanup & kMergeRepeats) NIR_PASS(_, nir, nir_opt_cse);
  if ((cleanup & kWiden) && ac_nir_might_lower_bit_size(nir)) {
    nir_divergence_analysis(nir);
    bool widened = false;
    NIR_PASS(widened, nir, nir_lower_bit_size, ac_nir_lower_bit_size_callback, &level);
    if (widened) NIR_PASS(_, nir, nir_opt_constant_folding);
  }
}

}  // namespace

void run_nir_passes(const halfwave_stage& stage, Point point) {
  unsigned cleanup = kNothing;
  for (const Step& step : kSteps) {
    if (step.point == point && run(stage, step)) cleanup |= step.cleanup;
  }
  clean_up(stage.nir, stage.options->chip.level, cleanup);
}

std::vector<PassName> nir_pass_names() {
  std::vector<PassName> names;
  for (const Step& step : kSteps) {
    if (step.is_optional() && std::ranges::count(names, step.name.name, &PassName::name) == 0)
      names.push_back(step.name);
  }
  return names;
}

}  // namespace halfwave
