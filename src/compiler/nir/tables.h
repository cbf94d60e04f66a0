// SPDX-License-Identifier: MIT
// table[w & 15], table[w >> 8 & 15], ...  =>  the bytes of perm(constants, w & 0x0f0f0f0f)
//
// NIR makes a tree of branches from a small constant array, and a load from a larger one. With up to 16 entries whose
// values differ in one or two bytes, v_perm reads it instead, for four indices at once if they share a word. An index
// outside a tree still gives the nearest entry, and a load is replaced only if its index stays inside. No bit changes.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

bool permute_constant_tables(const PassContext& context);

}  // namespace halfwave
