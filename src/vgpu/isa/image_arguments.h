// SPDX-License-Identifier: MIT
// What an image operation does, and which arguments it takes. These are the bits of its parameter.
#pragma once

#include "vgpu/image/descriptors.h"

namespace halfwave::vgpu {

enum ImageTrait : u32 {
  // The arguments before the coordinates, in their order.
  kHasOffsets = 1 << 0,
  kHasBias = 1 << 1,
  kHasReference = 1 << 2,
  kHasGradients = 1 << 3,
  // One of these may follow the coordinates.
  kHasLevel = 1 << 4,
  kHasLowestLod = 1 << 5,

  kLevelIsZero = 1 << 6,
  kGradientsAre16Bit = 1 << 7,
  kHasNoCoordinates = 1 << 8,
  kUsesSampler = 1 << 9,
  kGathers = 1 << 10,
  kStores = 1 << 11,
};

// 16-bit values come in pairs, but each gradient starts a new dword.
constexpr unsigned count_address_dwords(u32 traits, const ImageFields& fields, unsigned axes, bool has_layer) {
  const auto packed = [](unsigned values, bool are_16_bit) { return are_16_bit ? (values + 1) / 2 : values; };
  const unsigned coordinates = (traits & kHasNoCoordinates) != 0 ? 0 : axes + has_layer;
  return std::popcount(traits & (kHasOffsets | kHasBias | kHasReference)) +
         ((traits & kHasGradients) != 0 ? 2 * packed(axes, fields.has_16_bit_gradients) : 0) +
         packed(coordinates + ((traits & (kHasLevel | kHasLowestLod)) != 0), fields.has_16_bit_addresses);
}

}  // namespace halfwave::vgpu
