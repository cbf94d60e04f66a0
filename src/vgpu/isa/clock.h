// SPDX-License-Identifier: MIT
#pragma once

#include <chrono>

#include "vgpu/isa/bits.h"

namespace halfwave::vgpu {

// Every counter of the GPU ticks with the host's monotonic clock.
inline u64 clock_ticks(u64 kilohertz = 100'000) {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  return static_cast<unsigned __int128>(now.count()) * kilohertz / 1'000'000;
}

}  // namespace halfwave::vgpu
