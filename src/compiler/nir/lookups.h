// SPDX-License-Identifier: MIT
// u8vec4(table[w & 15], table[w >> 8 & 15], ...)  =>  halves(first, third) | halves(second, fourth) << 8
//
// A load can fill half a register with a byte, so four bytes from LDS need one instruction to become a word. Each index
// is taken straight from the word that holds it. Integers only, and exact.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

bool gather_bytes(const PassContext& context);

}  // namespace halfwave
