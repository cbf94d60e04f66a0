// SPDX-License-Identifier: MIT

// s + a.x * b.x + a.y * b.y + ...  =>  t = pk_fma(a, b, t); ...; s + t.x + t.y
//                                  =>  dot2(a, b, s), ...                         (mode fast)
//
// A sum whose terms lie side by side in registers is computed two terms at a time. In a loop the two
// partial sums, or dot2's f32, stay in the accumulator until the loop ends.
//
// Both need every operation to allow contraction and reassociation. The packed form then changes only
// the order of the additions, which mode safe allows within a dot(). dot2 is inexact, ignores the
// rounding and denormal modes and returns no -0, so it needs mode fast and no control that any of
// those would break. A written difference stays together.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

inline constexpr PassName kDot2Pass{"dot2", "dot2 in those sums (mode fast)"};

bool pair_sums(const PassContext& context);

}  // namespace halfwave
