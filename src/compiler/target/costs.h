// SPDX-License-Identifier: MIT

// What a vector instruction costs on a chip at a wave size. Source: ACO's cycle model, in
// aco_statistics.cpp and aco_scheduler_ilp.cpp, except where measurements differ (docs/time-model.md).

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
  // add, mul, min, max, move and select, in each width.
  Cost simple_16bit;
  Cost simple_f32;
  // These read three VGPRs, which is too many for the double rate of wave64. With fewer, an FMA is simple.
  Cost fma_16bit;
  Cost fma_f32;
  Cost mix;
  Cost dot2;
  // v_mul_lo_u32.
  Cost quarter_rate;

  // Of 32-bit integers up to these, and by a constant.
  Cost multiplication(std::uint32_t a, std::uint32_t b) const { return (a | b) >> 24 == 0 ? ordinary : quarter_rate; }
  // The product loses the other factor's top byte anyway, so ACO takes the instruction for 24 bits.
  static constexpr bool ignores_top_byte(std::uint32_t factor) {
    return factor % 256 == 0 && (factor >> 24 == 0 || factor >= 0xff800000);
  }
  Cost multiplication_by(std::uint32_t factor, std::uint32_t other) const;

  // The rest are estimates, chosen on the corpus by ACO's statistics.

  // The scalar unit works beside the vector unit, but each wave issues one instruction at a time.
  Cost scalar() const { return ordinary / 4; }
  // Each of two operations that share one instruction.
  static constexpr Cost shared_by_two(Cost instruction) { return instruction / 2; }
  // VOP3 is twice the size, so it loses a tie.
  Cost three_input() const { return ordinary + 1; }
  // Bringing two halves together. The result also takes a register of its own.
  Cost shuffle() const { return ordinary + ordinary / 16; }
  // The allocator usually makes two such instructions write the halves of one register; one in four needs a move.
  static constexpr Cost placing_halves(Cost each) { return each / 4; }
  // Single halves that live long tend to waste the rest of their registers.
  Cost lone_half_phi() const { return ordinary / 8; }
  // Where two single operations only tie with it, a written pair still halves the code and the latency.
  Cost splitting_written_pair() const { return ordinary / 8; }

  // A smaller gain is within the error of the estimates.
  Cost min_gain_to_regroup() const { return ordinary * 3 / 8; }
  Cost min_gain_to_pair() const { return ordinary * 3 / 32; }
  Cost min_gain_of_sum() const { return ordinary / 8; }
  Cost min_gain_of_dots() const { return ordinary * 3 / 4; }
  Cost min_gain_of_indices() const { return ordinary / 2; }
  Cost min_gain_of_fields() const { return ordinary / 4; }
};

}  // namespace halfwave
