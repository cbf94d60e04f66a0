// SPDX-License-Identifier: MIT
// Tables of bytes. Integers only, and exact.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

// u8vec4(table[w & 15], table[w >> 8 & 15], ...)  =>  halves(first, third) | halves(second, fourth) << 8
//
// A load can fill half a register with a byte, so four bytes from LDS need one instruction to become a word. Each index
// is taken straight from the word that holds it.
bool gather_bytes(const PassContext& context);

// i < 8 ? (i < 4 ? ... : ...) : ...  =>  perm(constants, i)
//
// NIR makes such a tree of branches from a small constant array. An index outside it still gives the nearest entry.
bool permute_constant_tables(const PassContext& context);

}  // namespace halfwave
