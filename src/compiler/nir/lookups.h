// SPDX-License-Identifier: MIT
// Tables of bytes in shared memory. Integers only, and exact.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

// u8vec4(table[w & 15], table[w >> 8 & 15], ...)  =>  halves(first, third) | halves(second, fourth) << 8
//
// A load can fill half a register with a byte, so four bytes from LDS need one instruction to become a word. Each index
// is taken straight from the word that holds it.
bool gather_bytes(const PassContext& context);

}  // namespace halfwave
