// SPDX-License-Identifier: MIT
// ((w >> s) & 0x01010101) << 4  =>  rotate_right(w, s - 4) & 0x10101010
//
// Moves a field of each byte to its place with one operation, for a count that is known only at run time. The mask
// must keep no bit that the first shift fills with zero. Integers only, and exact.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

bool rotate_fields(const PassContext& context);

}  // namespace halfwave
