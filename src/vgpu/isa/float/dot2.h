// SPDX-License-Identifier: MIT
// a.x * b.x + a.y * b.y + c, where `a` and `b` are pairs of 16-bit floats.
#pragma once

#include "vgpu/isa/float/format.h"

namespace halfwave::vgpu {

F32 dot2_f32_f16(u32 a, u32 b, F32 c, Env env);
F16 dot2_f16_f16(u32 a, u32 b, F16 c, Env env);
F32 dot2_f32_bf16(u32 a, u32 b, F32 c, Env env);
Bf16 dot2_bf16_bf16(u32 a, u32 b, Bf16 c, Env env);

}  // namespace halfwave::vgpu
