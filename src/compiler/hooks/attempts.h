// SPDX-License-Identifier: MIT
// The cost model cannot foresee ACO's scheduler and allocator. So a shader that our last passes have changed is
// compiled again without them, and the better code is kept. Only that one's remarks are passed on.

#pragma once

#include "compiler/options.h"

namespace halfwave {

inline constexpr PassName kRetryPass{"retry",
                                     "the second compilation without these passes, which is kept if it is better"};

}  // namespace halfwave
