// SPDX-License-Identifier: MIT

// The order of our NIR passes, at the points where RADV calls them.

#pragma once

#include <cstdint>
#include <span>

#include "compiler/options.h"
#include "halfwave/hooks.h"

namespace halfwave {

void lower_after_spirv(nir_shader* nir, std::span<const std::uint32_t> words);
void lower_before_algebraic(const halfwave_stage& stage);
void lower_after_algebraic(const halfwave_stage& stage);
void lower_after_vectorize(const halfwave_stage& stage);

}  // namespace halfwave
