// SPDX-License-Identifier: MIT
// The level of detail of a lookup, by the formulas of Vulkan's chapter on texturing.
#pragma once

#include "vgpu/image/lookup.h"

namespace halfwave::vgpu {

struct Detail {
  Detail(const Image& image, const Sampler& sampler, const Lookup& lookup);

  Reals unclamped;  // With its biases.
  Reals level;      // Of the surface, and with a fraction only if two are blended.
  Row is_linear;    // All ones or zero.

  // Anisotropic filtering takes this many samples, spread along a line of this length.
  Reals samples;
  std::array<Reals, 3> spread;
  unsigned most_samples = 1;

 private:
  void measure_footprint(const Image& image, const Sampler& sampler, const Lookup& lookup);
};

}  // namespace halfwave::vgpu
