// SPDX-License-Identifier: MIT

// f16(x)  =>  f16(f32 of x, rounded to odd)        for an f64 x, when the rounding mode is declared
//
// A repair. The hardware goes through f32, and RADV's correction for the first rounding misses values
// that overflow f32, that truncate, or that become denormal. Rounding to odd keeps in the last bit
// whether anything was lost, so the second rounding is right in every mode. NaN and zeros pass through.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

bool round_doubles_once(const PassContext& context);

}  // namespace halfwave
