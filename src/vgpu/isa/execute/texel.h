// SPDX-License-Identifier: MIT
// The elements of a texel buffer, and their conversion to and from what a shader sees.
#pragma once

#include <array>

#include "vgpu/chips.h"
#include "vgpu/isa/bits.h"

namespace halfwave::vgpu {

class TexelFormat {
 public:
  using Bytes = std::array<u32, 4>;
  using Components = std::array<u32, 4>;  // f32 or integers.

  // Takes the last dword of a buffer descriptor.
  TexelFormat(Gfx gfx, u32 format_word);

  // Takes the format field of a tbuffer instruction.
  static TexelFormat of_instruction(Gfx gfx, u32 field);

  // Zero for the invalid format of a null descriptor.
  unsigned bytes() const;

  Components unpack(const Bytes& bytes) const;
  Bytes pack(const Components& components) const;

  // For the d16 instructions.
  u32 narrow(u32 component) const;
  u32 widen(u32 half) const;

 private:
  enum class Number : u8 { Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float = 7 };

  bool is_integer() const { return number_ == Number::Uint || number_ == Number::Sint; }
  unsigned selector(unsigned component) const { return bits(selectors_, 3 * component + 2, 3 * component); }
  u32 decode_channel(u32 field, unsigned width) const;
  u32 encode_channel(u32 component, unsigned width) const;

  std::array<u8, 4> widths_{};
  Number number_ = Number::Unorm;
  u32 selectors_;
};

}  // namespace halfwave::vgpu
