// SPDX-License-Identifier: MIT

// x = fma(a.x, k, x);  y = fma(b.x, k, y)   =>   xy = pk_fma(perm(a, b), k.xx, xy)
//
// Chooses which 16-bit operations share a packed instruction, wherever their operands lie and through
// phis, and splits the pairs that cost more in shuffles than they save. It starts from RADV's own
// pairs, and changes them only where the cost model sees a gain.
//
// Each half computes what it did alone: the same NaNs, zeros, denormals and rounding. A product is
// fused with a sum only where both allow contraction. The two exceptions, SignSelect and mode fast's
// Truncate, state their conditions where they are recognised.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

bool pack_halves(const PassContext& context);

}  // namespace halfwave
