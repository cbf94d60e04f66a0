// SPDX-License-Identifier: MIT
// Which wave of a workgroup runs next, and for how long.
#pragma once

#include <random>

#include "vgpu/isa/bits.h"

namespace halfwave::vgpu {

class Turns {
 public:
  // Without a seed the waves go round in order. A workgroup's turns do not depend on the thread that runs it.
  Turns(u64 seed, u64 workgroup) : is_random_(seed != 0), random_(seed * kLargeOdd + workgroup) {}

  struct Turn {
    unsigned wave;
    u64 instructions;
  };

  Turn next(unsigned waves) {
    if (!is_random_) return {count_++ % waves, kLongTurn};
    // Mostly a few instructions, but now and then one wave gets far ahead.
    const unsigned wave = random_() % waves;
    const u64 longest = u64{1} << (random_() % 4 == 0 ? random_() % kLongestRandomTurnLog2 : 2);
    return {wave, 1 + random_() % longest};
  }

 private:
  // A wave that spins on a flag must let the one that sets it run.
  static constexpr u64 kLongTurn = 8192;
  static constexpr unsigned kLongestRandomTurnLog2 = 10;
  static constexpr u64 kLargeOdd = 0x9e3779b97f4a7c15;

  bool is_random_;
  std::minstd_rand random_;
  unsigned count_ = 0;
};

}  // namespace halfwave::vgpu
