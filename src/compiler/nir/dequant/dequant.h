// SPDX-License-Identifier: MIT

// f16((w >> 8) & 15) - 8  =>  as_f16(0x6400 | byte1(w & 0x0f0f0f0f)) - 1032
// f32((w >> 8) & 15)      =>  cvt_f32_ubyte1(w & 0x0f0f0f0f)
// ((w >> 8) & 15) << 2    =>  bfe(w & 0x0f0f0f0f, 6, 6)
//
// Quantised weights are small fields, four to a word. One mask serves all four, and in the first form
// a v_perm and a packed addition convert two. Every value is an integer that its type holds exactly,
// so nothing rounds, nothing is NaN or denormal, and a zero is +0 as before.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

bool lower_bit_fields(const PassContext& context);

}  // namespace halfwave
