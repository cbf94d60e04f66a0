// SPDX-License-Identifier: MIT

// A repair: keeps NIR's algebraic rules from folds that Vulkan does not allow.
//
// f16(f32(x)) => x          drops the flush that DenormFlushToZero demands of a conversion.
// f32(f16(x)) => x          drops a rounding, though unpackHalf2x16 reads the bits of an integer.
// (x + y) + x => 2 * x + y  is a contraction only if the multiply-add is fused. Otherwise 2 * x can
//                           overflow, which a shader that keeps infinities and its order would see.

#pragma once

#include "nir.h"

namespace halfwave {

void tighten_float_controls(nir_shader* nir);

}  // namespace halfwave
