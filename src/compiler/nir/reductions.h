// SPDX-License-Identifier: MIT
// subgroupAdd(a), subgroupAdd(b)  =>  x = odd lane ? b + next(b) : a + next(a), and one tree for x
//
// A reduction is a tree whose levels combine lanes that are 1, 2, 4 ... apart. After the first, half of the lanes
// repeat the other half, so they can carry a second value, and after the next a third and a fourth. The tree is the
// one that ACO builds, so every rounding, zero and denormal is as before. A NaN stays a NaN.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

bool share_reductions(const PassContext& context);

}  // namespace halfwave
