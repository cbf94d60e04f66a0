// SPDX-License-Identifier: MIT
// Merges stores that only their bounds checks keep apart. The memory system handles a line once for each store that
// touches it, so four words in one store cost a quarter.
//
//   if (i < n) d[i] = a;  if (i + 1 < n) d[i + 1] = b;  ...
//     =>  if (all lanes have i <= i + 3 < n) d[i : i + 3] = a, b, ...;  else as written
//
// RDNA3's cooperative matrices give neighbouring words to lanes that are 16 apart. Those lanes trade words first.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

bool merge_stores(const PassContext& context);

}  // namespace halfwave
