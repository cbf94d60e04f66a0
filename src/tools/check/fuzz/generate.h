// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>

#include "tools/check/program/program.h"

namespace halfwave::check {

// What the generator may use. A seed gives the same shader wherever these are the same.
struct Features {
  bool f16_arithmetic = true;
  bool wave32 = true;
  bool wave64 = true;
  bool trinary_minmax = true;
  bool float_controls2 = true;
  bool subgroups = true;
  bool robustness = true;
};

// A random shader, made of the idioms that the lowering looks for and of near misses of them.
Program generate_program(uint64_t seed, const Features& features = {});

// A random shader that knows nothing of the lowering: variables, loops, branches and switches, with exact values.
Program generate_ordinary_program(uint64_t seed, const Features& features = {});

// A random shader of strided and tiled loops over a buffer, with sums that wrap and indices past its end.
Program generate_memory_program(uint64_t seed, const Features& features = {});

}  // namespace halfwave::check
