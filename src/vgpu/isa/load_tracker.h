// SPDX-License-Identifier: MIT
// A load takes effect at once here, but on hardware its registers are not ready until a wait has covered it.
// This follows the wait counters, to catch code that would only work by luck.
#pragma once

#include <array>

#include "vgpu/isa/instruction.h"

namespace halfwave::vgpu {

enum class Queue : u8 { VectorMemory, Lds, ScalarMemory };

class LoadTracker {
 public:
  // An access without a destination is issued too, if it takes a place in the counter.
  void issue(Queue queue, const Instruction& load, u64 lanes);

  // Returns once the counter is at most `allowed`.
  void wait(Queue queue, unsigned allowed);

  void clear();

  void check(const Instruction& instruction, u64 lanes) const {
    u64 overlap = 0;
    for (unsigned word = 0; word < busy_.size(); ++word) overlap |= busy_[word] & instruction.touched[word];
    if (overlap != 0) check_lanes(instruction, lanes);
  }

 private:
  // No counter is wider than six bits: the hardware stalls rather than have more in flight.
  static constexpr unsigned kCapacity = 64;

  struct Load {
    const Instruction* instruction;
    u64 lanes;
  };

  struct InFlight {
    std::array<Load, kCapacity> loads{};
    unsigned retired = 0;
    unsigned issued = 0;
  };

  void retire_oldest(InFlight& in_flight);
  void check_lanes(const Instruction& instruction, u64 lanes) const;

  RegisterSet busy_{};
  std::array<u8, kVectorCount + kScalarCount> loads_into_{};
  std::array<InFlight, 3> queues_;
};

// The bits of a RegisterSet that an operand covers.
struct RegisterRange {
  unsigned first = 0;
  unsigned end = 0;
};

constexpr RegisterRange registers_of(const Operand& operand) {
  const unsigned end = operand.index + operand.dwords;
  if (operand.kind == Operand::Kind::Vector && end <= kVectorCount) return {operand.index, end};
  if (operand.kind != Operand::Kind::Scalar || end > kScalarCount) return {};
  return {kVectorCount + operand.index, kVectorCount + end};
}

}  // namespace halfwave::vgpu
