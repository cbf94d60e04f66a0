// SPDX-License-Identifier: MIT
// Filtering and gathering, by the formulas of Vulkan's chapter on texturing and at the precision that RADV reports.
#pragma once

#include "vgpu/image/lookup.h"

namespace halfwave::vgpu {

struct Sampling {
  const Image& image;
  const Sampler& sampler;
  const Lookup& lookup;
  Texel border;
  // GFX8 takes the nearest texel of an integer format as the first of the four.
  bool gathers_integers_from_nearest;
};

// These give components, and return the lanes that met unbound memory.
u64 sample(const Sampling& sampling, Texels& result);
u64 gather(const Sampling& sampling, unsigned component, Texels& result);

}  // namespace halfwave::vgpu
