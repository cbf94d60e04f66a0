// SPDX-License-Identifier: MIT

// (v * s) * t   =>  v * (s * t)         with s and t uniform
// a * b         =>  mul_i24(a, b)       when both fit in 24 bits, sign included
// v * 18        =>  ((v << 3) + v) << 1
//
// A 32-bit multiplication takes four times as long as other vector instructions. Quantised scales
// and the addresses of quantised blocks are full of them. All three are exact modulo 2^32.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

bool cheapen_multiplications(const PassContext& context);

}  // namespace halfwave
