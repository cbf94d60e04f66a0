// SPDX-License-Identifier: MIT
// a = exp(x - m), b = exp(y - n), ...  =>  e = exp((x, y, ...)[lane] - (m, n, ...)[lane]), a = e of lane 0, b = e of
// lane 1
//
// After a sum across a cluster, all four lanes of a quad hold the same values, and repeat each other's arithmetic.
// Where it comes in like chains, as in the softmax of several rows, each lane computes one chain for all.
//
// Every operation has the operands that it had, so NaNs, zeros, denormals and rounding are as before. A product may
// lose its fusion with a sum. Under a divergent branch, the old code runs once that branch has split any quad.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

bool spread_over_quads(const PassContext& context);

}  // namespace halfwave
