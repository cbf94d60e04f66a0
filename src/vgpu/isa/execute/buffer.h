// SPDX-License-Identifier: MIT
// A buffer descriptor: where its elements lie, and which are in bounds.
#pragma once

#include <optional>

#include "vgpu/isa/wave.h"

namespace halfwave::vgpu {

class Buffer {
 public:
  Buffer(const Wave& wave, const Operand& descriptor);

  u64 base() const { return base_; }
  u32 format_word() const { return format_word_; }

  // The size in bytes as scalar loads see it.
  u64 scalar_size() const { return gfx_ == Gfx::V8 || stride_ == 0 ? records_ : u64{records_} * stride_; }

  // Whether an offset alone decides both the address and the bounds, which are then scalar_size().
  bool is_raw() const {
    return bounds_ == Bounds::Raw && stride_ == 0 && element_bytes_ == 0 && !adds_lane_ && is_known();
  }

  struct Position {
    unsigned lane;
    u32 index;
    u32 offset;
    u32 scalar_offset;
    bool indexed;
  };

  // Empty if out of bounds.
  std::optional<u64> address_of(const Position& position, unsigned bytes) const;

 private:
  enum class Bounds : u8 { IndexAndOffset, Index, NotEmpty, Raw };

  // ACO's descriptor for a shader's constant tables is a sign-extended address, so its stride and swizzle bits are
  // all set. Cards read those tables in order, so an access without any index must ignore them.
  bool interleaves(const Position& position) const { return element_bytes_ != 0 && (position.indexed || adds_lane_); }
  // Not with another type, GFX9's USER_VM_ENABLE or GFX12's STRIDE_SCALE.
  bool is_known() const {
    const u32 own_field = gfx_ == Gfx::V9 ? bit(format_word_, 19) : gfx_ >= Gfx::V12 ? bits(format_word_, 19, 18) : 0;
    return (bits(format_word_, 31, 30) | own_field) == 0;
  }

  bool in_bounds(const Position& position, u32 index, u64 byte_offset, unsigned bytes) const;

  Gfx gfx_;
  u64 base_;
  u32 stride_;
  u32 records_;
  u32 format_word_;
  bool adds_lane_;
  unsigned element_bytes_ = 0;  // Not zero if the elements of neighbouring indices are interleaved.
  Bounds bounds_;
};

// Where in its buffer each lane of an instruction points.
struct BufferLanes {
  BufferLanes(const Wave& wave, const Instruction& instruction);

  Buffer::Position position(unsigned lane, unsigned byte) const {
    const u32 offset = (offsets ? (*offsets)[lane] : 0) + immediate + byte;
    return {lane, indices ? (*indices)[lane] : 0, offset, scalar_offset, indices != nullptr};
  }

  const Row* indices;
  const Row* offsets;
  u32 immediate;
  u32 scalar_offset;
};

}  // namespace halfwave::vgpu
