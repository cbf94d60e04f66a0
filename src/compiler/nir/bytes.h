// SPDX-License-Identifier: MIT

// u8vec4(a) + u8vec4(b)  =>  bfi(0x00ff00ff, pk_add(a, b), pk_add(a & 0xff00ff00, b))
//
// Computes a vector of four bytes in one register, with one packed 16-bit operation for the even bytes
// and one for the odd ones. Integers only, and exact.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

bool lower_byte_vectors(const PassContext& context);

// The operation on each of the four bytes of two words. A shift takes the same count in each byte of `y`.
nir_def* build_bytewise(nir_builder* b, nir_op op, nir_def* x, nir_def* y);

}  // namespace halfwave
