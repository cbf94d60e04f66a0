// SPDX-License-Identifier: MIT
// What a sample or gather instruction asks for, in each lane.
#pragma once

#include <optional>

#include "vgpu/image/image.h"

namespace halfwave::vgpu {

struct alignas(64) Reals : std::array<float, kMaxLanes> {};

// These two have no branches, so that loops over lanes are vectorised. NaN gives the lower bound.
constexpr float clamped(float value, float low, float high) {
  const float raised = value > low ? value : low;
  return raised < high ? raised : high;
}

constexpr float pick(u32 mask, float if_set, float if_clear) {
  return std::bit_cast<float>((std::bit_cast<u32>(if_set) & mask) | (std::bit_cast<u32>(if_clear) & ~mask));
}

struct Lookup {
  using Gradients = std::array<std::array<Reals, 3>, 2>;

  u64 lanes = 0;
  // On a cube, the first two reach from 0 to 1 across a face.
  std::array<Reals, 3> at{};
  Row slice{};  // Of the surface. A volume has none, unless it is used as a plane.
  unsigned axes = 0;
  bool is_unnormalized = false;

  // The level of detail, or with gradients its bias.
  Reals lod{};
  std::optional<Gradients> gradients;
  std::optional<Reals> lowest_lod;
  std::optional<Reals> reference;
  const Row* offsets = nullptr;  // Six bits in each byte.
};

}  // namespace halfwave::vgpu
