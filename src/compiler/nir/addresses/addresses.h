// SPDX-License-Identifier: MIT
// load(((row * stride + 8 * id + 2048 * n + 512) >> 5) * 18)  =>  load(lane + uniform, offset: 288)
//
// Splits each address, and each other index, into a part that differs between lanes, a uniform part and a constant. The
// first leaves the loop, the second goes to the scalar unit, and the third into the instruction.
//
// Every index keeps all its bits, so a bounds check sees the offset that it saw before. Where that needs a sum not to
// wrap, or a stride to be whole blocks, and the ranges do not show it, the block gets a guard.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

inline constexpr PassName kAddressesPass{"addresses",
                                         "indices split into a varying part, a uniform part and a constant"};

bool split_addresses(const PassContext& context);

// start + id < n ? passes + 1 : passes  =>  passes + (id < n - start)
//
// So a lane counts its passes over a row. Both halves are exact: the sum cannot wrap, and the difference saturates.
bool cheapen_counts(const PassContext& context);

}  // namespace halfwave
