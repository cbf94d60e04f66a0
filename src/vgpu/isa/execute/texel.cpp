// SPDX-License-Identifier: MIT
#include "vgpu/isa/execute/texel.h"

#include <numeric>

#include "vgpu/isa/execute/integer.h"
#include "vgpu/isa/fault.h"
#include "vgpu/isa/float/exact.h"

namespace halfwave::vgpu {
namespace {

// Before GFX10 a descriptor names a layout and a number format. Later ones name their combination, counting
// through the layouts in the same order, and through the number formats that each has.
struct Layout {
  std::array<u8, 4> widths;  // From the lowest bits up.
  u8 gfx10_numbers;
  u8 gfx11_numbers;
};

constexpr u8 kFixed = 0x3f;
constexpr u8 kAny = 0xbf;
constexpr u8 kUnconverted = 0xb0;
constexpr u8 kOnlyFloat = 0x80;
constexpr u8 kFixedUnscaled = 0x33;

constexpr std::array<Layout, 15> kLayouts = {{
    {{}, 1, 1},
    {{8}, kFixed, kFixed},
    {{16}, kAny, kAny},
    {{8, 8}, kFixed, kFixed},
    {{32}, kUnconverted, kUnconverted},
    {{16, 16}, kAny, kAny},
    {{11, 11, 10}, kAny, kOnlyFloat},
    {{10, 11, 11}, kAny, kOnlyFloat},
    {{2, 10, 10, 10}, kFixed, kFixedUnscaled},
    {{10, 10, 10, 2}, kFixed, kFixed},
    {{8, 8, 8, 8}, kFixed, kFixed},
    {{32, 32}, kUnconverted, kUnconverted},
    {{16, 16, 16, 16}, kAny, kAny},
    {{32, 32, 32}, kUnconverted, kUnconverted},
    {{32, 32, 32, 32}, kUnconverted, kUnconverted},
}};

// The indices of the layout and the number format.
std::pair<unsigned, unsigned> split_format(Gfx gfx, u32 word) {
  if (gfx < Gfx::V10) return {bits(word, 18, 15), bits(word, 14, 12)};
  u32 remaining = bits(word, gfx >= Gfx::V12 ? 17 : 18, 12);
  for (unsigned layout = 0; layout < kLayouts.size(); ++layout) {
    for (const unsigned number :
         SetBits(gfx >= Gfx::V11 ? kLayouts[layout].gfx11_numbers : kLayouts[layout].gfx10_numbers)) {
      if (remaining-- == 0) return {layout, number};
    }
  }
  return {kLayouts.size(), 0};
}

constexpr unsigned kSelectOne = 1;
constexpr unsigned kSelectFirstChannel = 4;
constexpr Env kTruncating = {.mode = kModeRounding | kModeDenormals};

// Floats of 10 and 11 bits are an f16 without its sign and low bits.
u32 to_small_float(F32 value, unsigned width) {
  if (width == 16) return convert<F16>(value, kTruncating).bits;
  return value.sign() != 0 && !value.is_nan() ? 0 : convert<F16>(value, kTruncating).magnitude() >> (15 - width);
}

}  // namespace

TexelFormat::TexelFormat(Gfx gfx, u32 format_word) : selectors_(format_word) {
  const auto [layout, number] = split_format(gfx, format_word);
  if (layout >= kLayouts.size() || !bit(kAny, number)) throw Fault("this buffer format is not implemented");
  widths_ = kLayouts[layout].widths;
  number_ = static_cast<Number>(number);
}

TexelFormat TexelFormat::of_instruction(Gfx gfx, u32 field) {
  constexpr u32 kChannelsInOrder = 4 | 5 << 3 | 6 << 6 | 7 << 9;
  return {gfx, kChannelsInOrder | (gfx >= Gfx::V10 ? field << 12 : bits(field, 3, 0) << 15 | bits(field, 6, 4) << 12)};
}

unsigned TexelFormat::bytes() const { return std::accumulate(widths_.begin(), widths_.end(), 0U) / 8; }

u32 TexelFormat::decode_channel(u32 field, unsigned width) const {
  const double signed_field = sign_extend(field, width);
  switch (number_) {
    case Number::Unorm: return as_f32(static_cast<double>(field) / low_mask(width)).bits;
    case Number::Snorm: return as_f32(std::max(signed_field / low_mask(width - 1), -1.0)).bits;
    case Number::Uscaled: return as_f32(field).bits;
    case Number::Sscaled: return as_f32(signed_field).bits;
    case Number::Uint: return field;
    case Number::Sint: return sign_extend(field, width);
    case Number::Float: break;
  }
  return width == 32 ? field : vgpu::widen({width == 16 ? field : field << (15 - width)}).bits;
}

u32 TexelFormat::encode_channel(u32 component, unsigned width) const {
  if (number_ == Number::Float) return width == 32 ? component : to_small_float({component}, width);
  const bool is_signed = number_ == Number::Snorm || number_ == Number::Sscaled || number_ == Number::Sint;
  const double highest = low_mask(width - is_signed);
  const double lowest = !is_signed ? 0 : number_ == Number::Snorm ? -highest : -highest - 1;
  double value = is_signed ? static_cast<double>(static_cast<i32>(component)) : component;
  if (!is_integer()) value = F32{component}.is_nan() ? 0 : as_double(F32{component});
  if (number_ == Number::Unorm || number_ == Number::Snorm) value *= highest;
  return static_cast<i64>(std::nearbyint(std::clamp(value, lowest, highest))) & low_mask(width);
}

TexelFormat::Components TexelFormat::unpack(const Bytes& bytes) const {
  Components channels{};
  for (unsigned i = 0, offset = 0; i < 4 && widths_[i] != 0; offset += widths_[i++]) {
    channels[i] = decode_channel((bytes[offset / 32] >> offset % 32) & low_mask(widths_[i]), widths_[i]);
  }
  Components components{};
  for (unsigned i = 0; i < 4; ++i) {
    if (selector(i) == kSelectOne) components[i] = is_integer() ? 1 : F32::kOne;
    if (selector(i) >= kSelectFirstChannel) components[i] = channels[selector(i) - kSelectFirstChannel];
  }
  return components;
}

TexelFormat::Bytes TexelFormat::pack(const Components& components) const {
  Components channels{};
  for (unsigned i = 4; i-- > 0;) {
    if (selector(i) >= kSelectFirstChannel) channels[selector(i) - kSelectFirstChannel] = components[i];
  }
  Bytes bytes{};
  for (unsigned i = 0, offset = 0; i < 4 && widths_[i] != 0; offset += widths_[i++]) {
    bytes[offset / 32] |= encode_channel(channels[i], widths_[i]) << offset % 32;
  }
  return bytes;
}

u32 TexelFormat::narrow(u32 component) const {
  if (number_ == Number::Uint) return saturate_to<u16>(component);
  if (number_ == Number::Sint) return static_cast<u16>(saturate_to<i16>(static_cast<i32>(component)));
  return to_small_float({component}, 16);
}

u32 TexelFormat::widen(u32 half) const { return is_integer() ? decode_channel(half, 16) : vgpu::widen({half}).bits; }

}  // namespace halfwave::vgpu
