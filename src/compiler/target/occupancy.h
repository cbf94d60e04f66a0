// SPDX-License-Identifier: MIT

// How many waves fit, by ACO's own rules.

#pragma once

#include "compiler/target/chip.h"

struct nir_shader;

namespace halfwave {

// The most VGPRs that a shader which needs `vgprs` can have without running fewer waves at once.
unsigned vgprs_at_same_occupancy(const Chip& chip, const nir_shader* nir, unsigned wave_size, unsigned vgprs);

// The most VGPRs that the passes let NIR's values take, in a shader whose values take `vgprs` now.
unsigned affordable_vgprs(const Chip& chip, const nir_shader* nir, unsigned wave_size, unsigned vgprs);

// The most that they may take in a loop that hides its loads by itself, and so needs few waves.
unsigned vgprs_at_fewest_waves(const Chip& chip, unsigned wave_size);

}  // namespace halfwave
