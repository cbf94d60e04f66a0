// SPDX-License-Identifier: MIT
// What each atomic computes, whether in LDS or in memory.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "vgpu/isa/operation.h"

namespace halfwave::vgpu {

struct Atomic {
  const char* memory_name;  // The end of buffer_atomic_..., if there is one.
  const char* lds_stem;     // The two parts of ds_..._rtn_..., if there is one.
  const char* lds_type;
  u8 dwords;
  bool has_second_operand;
  AtomicKernel kernel;
};

// A compare-and-swap takes the new value as `data`, and the expected one as `second`.
std::span<const Atomic> all_atomics();

Access access_of(const Atomic& atomic, bool returns);

// Returns the old value. Workgroups on other cores may be using the same location.
u64 apply_atomic(const Access& access, std::byte* location, u64 data, u64 second);

// One lane of an instruction with its data at kData. Without an address it only returns zero.
void run_atomic(Wave& wave, const Instruction& instruction, const Access& access, unsigned lane,
                std::optional<u64> address);

void full_fence();

}  // namespace halfwave::vgpu
