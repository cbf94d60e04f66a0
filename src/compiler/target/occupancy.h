// SPDX-License-Identifier: MIT

// How many waves fit, by ACO's own rules.

#pragma once

#include <cstdint>

#include "compiler/target/chip.h"

struct nir_shader;

namespace halfwave {

// The most VGPRs that a shader which needs `vgprs` can have without running fewer waves at once.
unsigned vgprs_at_same_occupancy(const Chip& chip, const nir_shader* nir, unsigned wave_size, unsigned vgprs);

// The most VGPRs that the passes let NIR's values take, in a shader whose values take `vgprs` now.
unsigned affordable_vgprs(const Chip& chip, const nir_shader* nir, unsigned wave_size, unsigned vgprs);

// Whether a workgroup's shared memory can grow to so many bytes. Unless `at_any_cost`, it may lose a third of the
// workgroups that fit, and only if several waves stay on each SIMD.
bool affords_shared_bytes(const Chip& chip, const nir_shader* nir, std::uint64_t bytes, bool at_any_cost);

// The most that they may take in a loop that hides its loads by itself, and so needs few waves.
unsigned vgprs_at_fewest_waves(const Chip& chip, unsigned wave_size);

}  // namespace halfwave
