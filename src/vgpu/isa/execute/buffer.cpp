// SPDX-License-Identifier: MIT
#include "vgpu/isa/execute/buffer.h"

#include "vgpu/isa/fault.h"

namespace halfwave::vgpu {

Buffer::Buffer(const Wave& wave, const Operand& descriptor)
    : gfx_(wave.gfx),
      base_(wave.pair(descriptor.index) & kAddressMask),
      stride_(bits(wave.sgprs[descriptor.index + 1], 29, 16)),
      records_(wave.sgprs[descriptor.index + 2]),
      format_word_(wave.sgprs[descriptor.index + 3]),
      adds_lane_(bit(format_word_, 23)),
      bounds_(gfx_ >= Gfx::V10 ? static_cast<Bounds>(bits(format_word_, 29, 28)) : Bounds::Raw) {
  const u32 swizzle = bits(wave.sgprs[descriptor.index + 1], 31, 30);
  if (gfx_ >= Gfx::V11) {
    element_bytes_ = swizzle == 0 ? 0 : 2 << swizzle;
  } else if (bit(swizzle, 1)) {
    element_bytes_ = gfx_ == Gfx::V8 ? 2 << bits(format_word_, 20, 19) : 4;
  }
}

bool Buffer::in_bounds(const Position& position, u32 index, u64 byte_offset, unsigned bytes) const {
  // Before GFX11 only the first byte of an access is checked.
  const u64 extent = gfx_ >= Gfx::V11 ? bytes : 1;
  switch (bounds_) {
    case Bounds::IndexAndOffset: return index < records_ && position.offset + extent <= stride_;
    case Bounds::Index: return index < records_;
    case Bounds::NotEmpty: return records_ != 0;
    case Bounds::Raw: break;
  }
  const bool counts_records = stride_ != 0 && (interleaves(position) || (gfx_ == Gfx::V9 && position.indexed));
  if (counts_records) return index < records_ && (!interleaves(position) || position.offset + extent <= stride_);
  return byte_offset + position.scalar_offset + extent <= records_;
}

std::optional<u64> Buffer::address_of(const Position& position, unsigned bytes) const {
  if (!is_known()) throw Fault("a buffer descriptor that ends in {:#010x} is not implemented", format_word_);
  const u32 index = position.index + (adds_lane_ ? position.lane : 0);
  u64 byte_offset = u64{index} * stride_ + position.offset;
  if (interleaves(position)) {
    const u64 interleaved = 8 << bits(format_word_, 22, 21);
    const u32 within_element = position.offset % element_bytes_;
    byte_offset = (index / interleaved * stride_ + position.offset - within_element) * interleaved +
                  index % interleaved * element_bytes_ + within_element;
  }
  if (!in_bounds(position, index, byte_offset, bytes)) return std::nullopt;
  return base_ + position.scalar_offset + byte_offset;
}

BufferLanes::BufferLanes(const Wave& wave, const Instruction& instruction)
    : indices(instruction.indexed ? &wave.vgprs[instruction.src[kAddress].index] : nullptr),
      offsets(instruction.offset_in_vgpr ? &wave.vgprs[instruction.src[kAddress].index + instruction.indexed]
                                         : nullptr),
      immediate(instruction.immediate),
      scalar_offset(wave.read(instruction.src[kScalarOffset])) {}

}  // namespace halfwave::vgpu
