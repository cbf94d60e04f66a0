// SPDX-License-Identifier: MIT

#include "compiler/target/occupancy.h"

#include "ac_shader_util.h"
#include "aco_ir.h"
#include "compiler/target/tuning.h"
#include "nir.h"

namespace halfwave {
namespace {

constexpr unsigned kFewestWaves = 4;
// On each SIMD. Fewer do not hide the latency of LDS itself.
constexpr std::uint64_t kFewestInvocations = 192;

// For each 16 lanes that a SIMD computes in a cycle.
unsigned registers_of(const Chip& chip, unsigned wave_size) {
  return chip.info.num_physical_wave64_vgprs_per_simd * (64 / wave_size) / (chip.level >= GFX10 ? 2 : 1);
}

}  // namespace

// ACO answers for a program, so it gets an empty one with the shader's workgroup and LDS.
unsigned vgprs_at_same_occupancy(const Chip& chip, const nir_shader* nir, unsigned wave_size, unsigned vgprs) {
  const bool has_workgroup = mesa_shader_stage_uses_workgroup(nir->info.stage);
  ac_shader_config config{};
  config.lds_size = has_workgroup ? nir->info.shared_size : 0;
  aco_shader_info info{};  // NOLINT(bugprone-invalid-enum-default-initialization)
  info.wave_size = wave_size;
  aco_compiler_options options{};
  options.compiler_info = &chip.info;
  options.family = chip.family;
  options.gfx_level = chip.level;

  aco::Program program;
  aco::init_program(&program, aco::compute_cs, &info, &options, &config);
  program.workgroup_size = has_workgroup ? nir_static_workgroup_size(nir) : wave_size;
  aco::calc_min_waves(&program);
  aco::update_vgpr_sgpr_demand(&program, {static_cast<std::int16_t>(std::min<unsigned>(vgprs, INT16_MAX)), 0});
  return program.max_reg_demand.vgpr;
}

bool affords_shared_bytes(const Chip& chip, const nir_shader* nir, std::uint64_t bytes, bool at_any_cost) {
  // The SIMDs that share those bytes hold about so many invocations.
  constexpr std::uint64_t kLdsBytes = 64 << 10, kInvocations = 2048;
  const auto workgroups = [&](std::uint64_t each) {
    return std::min(kLdsBytes / align64(each, ac_shader_get_lds_alloc_granularity(chip.level)),
                    kInvocations / nir_static_workgroup_size(nir));
  };
  const std::uint64_t before = workgroups(nir->info.shared_size), after = workgroups(bytes);
  const bool leaves_enough =
      after * nir_static_workgroup_size(nir) >= kFewestInvocations * chip.info.num_simd_per_compute_unit;
  return at_any_cost ? after > 0 : after == before || (3 * after >= 2 * before && leaves_enough);
}

// ACO's scheduler gives up waves for room to start loads early, until four are left. Source: aco_scheduler.cpp.
unsigned vgprs_at_fewest_waves(const Chip& chip, unsigned wave_size) {
  return registers_of(chip, wave_size) / kFewestWaves - tuning::kMarginVgprs;
}

unsigned affordable_vgprs(const Chip& chip, const nir_shader* nir, unsigned wave_size, unsigned vgprs) {
  constexpr unsigned kLeastDemand = 24, kRoom = 12;
  const unsigned registers = registers_of(chip, wave_size);
  const unsigned room = kRoom * registers / 256;
  const auto limit = [&](unsigned demand) { return vgprs_at_same_occupancy(chip, nir, wave_size, demand); };
  const unsigned demand = vgprs + tuning::kMarginVgprs;
  const unsigned scheduled = limit(std::max(demand, kLeastDemand) + room);
  const unsigned affordable =
      scheduled < registers / kFewestWaves ? scheduled - room : std::max(limit(demand), registers / kFewestWaves);
  return std::max(affordable, demand) - tuning::kMarginVgprs;
}

}  // namespace halfwave
