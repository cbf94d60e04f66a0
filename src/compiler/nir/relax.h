// SPDX-License-Identifier: MIT

// mediump float t = a * b + c  =>  f32(f16(a) * f16(b) + f16(c))        (mode fast)
//
// RelaxedPrecision allows f16's precision and range. SPIR-V is translated that way wherever no float
// control forbids it. Once the extent of each such computation is known, those whose conversions
// would cost more than pairing saves go back to f32.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

inline constexpr PassName kRelaxPass{"relax", "RelaxedPrecision as f16 (mode fast)"};

bool may_relax(const halfwave_options& options, const nir_builder& builder, const glsl_type* result_type,
               unsigned spirv_opcode, unsigned extended_opcode);

// Before constants are rounded to f16, so that what goes back now is as if it had never been relaxed.
bool widen_hopeless_relaxations(const PassContext& context);
// Once the shader is optimised.
bool widen_unprofitable_relaxations(const PassContext& context);

}  // namespace halfwave
