// SPDX-License-Identifier: MIT
// What an opcode does, apart from how it is encoded. Operations go by the names in ACO's opcode list.
#pragma once

#include <array>
#include <string_view>

#include "vgpu/isa/instruction.h"

namespace halfwave::vgpu {

struct LaneJob;

using LaneKernel = void (*)(const LaneJob&);
using ScalarKernel = u64 (*)(u64 a, u64 b, bool& scc);
using AtomicKernel = u64 (*)(u64 old, u64 data, u64 second);

// Departures from the usual operands of an operation's format.
enum Trait : u32 {
  kAccumulates = 1 << 0,    // The destination is also the last source.
  kLiteralAddend = 1 << 1,  // a * b + K
  kLiteralFactor = 1 << 2,  // a * K + b
  kWritesMask = 1 << 3,
  kWritesExec = 1 << 4,
  kScalarResult = 1 << 5,
  kZeroesHighHalf = 1 << 6,
  kSaturates = 1 << 7,  // An integer operation that honours clamp.
  kPacked = 1 << 8,
  kMixed = 1 << 9,
  kWritesHighHalf = 1 << 10,
  kReadsHighHalf = 1 << 11,
  kOpSelIsVariant = 1 << 12,
  kNegIsVariant = 1 << 13,
  kUnsignedImmediate = 1 << 14,
  kBranches = 1 << 15,
  kNeverFallsThrough = 1 << 16,
  kMovesFloats = 1 << 17,  // It moves bits, yet takes abs and neg.
  kMatrix = 1 << 18,       // WMMA. Its access gives the bytes of a factor.
};

// The data that a memory operation moves.
struct Access {
  enum class Half : u8 { None, Low, High };

  u8 bytes = 0;
  bool sign_extend = false;
  Half half = Half::None;
  u8 result_dwords = 0;
  u8 data_dwords = 0;
  u8 second_dwords = 0;  // Of a second data operand.
  u16 pair_stride = 0;   // The unit of the two offsets of ds_read2 and ds_write2.
  bool has_address = true;
  AtomicKernel atomic = nullptr;
};

struct Operation {
  Handler execute = nullptr;
  Type result = Type::None;
  std::array<Type, 3> sources{};
  u32 traits = 0;
  u32 parameter = 0;  // Tells apart the operations that share a kernel.
  LaneKernel lanes = nullptr;
  ScalarKernel scalar = nullptr;
  Access access{};

  bool has(u32 trait) const { return (traits & trait) != 0; }

  unsigned source_count() const {
    return (sources[0] != Type::None) + (sources[1] != Type::None) + (sources[2] != Type::None);
  }

  Operation with(u32 more_traits, Handler handler = nullptr) const {
    Operation changed = *this;
    changed.traits |= more_traits;
    if (handler) changed.execute = handler;
    return changed;
  }

  Operation with_parameter(u32 value) const {
    Operation changed = *this;
    changed.parameter = value;
    return changed;
  }
};

// Null for an operation that is not implemented.
const Operation* find_operation(std::string_view name);

}  // namespace halfwave::vgpu
