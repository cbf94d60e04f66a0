// SPDX-License-Identifier: MIT
// f32(dot4(a, b, 0))  =>  as_f32(dot4(a, b, 0x4b400000)) - 12582912
//
// From 2^23 to 2^24 a float's bits count the integers. So a sum of byte products that starts from those of 1.5 * 2^23
// is a float already, and a subtraction, which can be dual-issued, replaces the conversion. Exact: the sum stays within
// 2^22, nothing is NaN or denormal, and a zero is +0 unless the shader rounds downwards, which Vulkan cannot ask for.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

bool start_dots_from_floats(const PassContext& context);

}  // namespace halfwave
