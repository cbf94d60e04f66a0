// SPDX-License-Identifier: MIT
// The elements of an image or a texel buffer, and their conversion to and from what a shader sees.
//
// Dwords in memory hold channels, from the lowest bits up. A descriptor's selectors make components of those.
#pragma once

#include <array>
#include <optional>

#include "vgpu/isa/wave.h"

namespace halfwave::vgpu {

// Four dwords, channels or components for each lane. The last two are f32 or integers.
using Texels = std::array<Row, 4>;
using Texel = std::array<u32, 4>;

class TexelFormat {
 public:
  enum class Number : u8 { Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float = 7, Srgb = 9 };

  // Takes the last dword of a buffer descriptor.
  static TexelFormat of_buffer(Gfx gfx, u32 word);
  // Takes the format field of a tbuffer instruction.
  static TexelFormat of_instruction(Gfx gfx, u32 field);
  // Takes the second and the fourth dword of an image descriptor.
  static TexelFormat of_image(Gfx gfx, u32 format_word, u32 selector_word);

  // Of a block, which is one texel unless they are compressed or subsampled. Zero for a null descriptor.
  unsigned bytes() const { return bytes_; }
  unsigned block_width() const { return block_width_; }
  unsigned block_height() const { return block_height_; }
  Number number() const { return number_; }
  bool is_integer() const { return number_ == Number::Uint || number_ == Number::Sint; }
  u32 one() const;
  // The channel that a component comes from, if it is no constant.
  std::optional<unsigned> channel_of(unsigned component) const;

  // From dwords to channels. The positions pick a texel from a block.
  void decode(Texels& texels, u64 lanes, const Row& x, const Row& y) const;
  // From channels to components.
  void select(Texels& texels) const;
  // From components to dwords.
  Texel encode(const Texel& components) const;

  // For the d16 instructions.
  u32 narrow(u32 component) const;
  u32 widen(u32 half) const;

 private:
  TexelFormat(unsigned layout, Number number, u32 selectors);

  u32 encode_channel(u32 component, unsigned index) const;

  std::array<u8, 4> widths_{};
  Number number_;
  u32 selectors_;
  unsigned library_format_ = 0;  // Mesa's, where channels are not plain bit fields.
  u8 bytes_ = 0;
  u8 block_width_ = 1;
  u8 block_height_ = 1;
};

}  // namespace halfwave::vgpu
