// SPDX-License-Identifier: MIT

// What a vector instruction costs on a chip at a wave size. Source: ACO's cycle model, in
// aco_statistics.cpp and aco_scheduler_ilp.cpp.

#pragma once

#include <cstdint>

#include "compiler/target/chip.h"

namespace halfwave {

// Issue time in 1024ths of an ordinary instruction's, plus one, so that fewer instructions win a tie.
using Cost = std::int64_t;

struct Costs {
  Costs(const Chip& chip, unsigned wave_size);

  // v_pk_*, three-input min/max, conversions, v_perm, v_pack, and 32-bit integer operations.
  Cost ordinary;
  // add, mul, fma, min, max, move and select, in each width.
  Cost simple_16bit;
  Cost simple_f32;
  Cost mix;
  Cost dot2;
  // v_mul_lo_u32.
  Cost quarter_rate;
};

// The most VGPRs that a shader which needs `vgprs` can have without running fewer waves at once.
unsigned vgprs_at_same_occupancy(const Chip& chip, unsigned wave_size, unsigned vgprs, unsigned workgroup_size,
                                 unsigned lds_bytes);

}  // namespace halfwave
