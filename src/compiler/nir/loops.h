// SPDX-License-Identifier: MIT
// Gives loops the shapes that later passes need. No value changes, and nothing runs that did not.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

inline constexpr PassName kLoopsPass{"loops",
                                     "unrolling by the range of the invocation ID, and loops that test at their end"};

// for (i = id / 4; i < 64; i += 16)  =>  for (n = 0; n < 4; n++), where id is below 64
//
// NIR then unrolls the loop, and its loads can be issued together.
bool count_trips(const PassContext& context);

// if (id / 4 < 128) body  =>  body, where id is below 512
bool settle_branches(const PassContext& context);

// while (c) body  =>  if (c) do body while (c)
//
// What moves out of the loop then runs only if the loop does.
bool rotate_loops(const PassContext& context);

}  // namespace halfwave
