// SPDX-License-Identifier: MIT
#include "vgpu/image/detail.h"

#include <algorithm>
#include <cmath>

#include "vgpu/isa/execute/host_vectors.h"
#include "vgpu/isa/execute/vector_alu.h"

namespace halfwave::vgpu {
namespace {

// The precision that RADV reports for the blend of two levels.
constexpr float kLevelSteps = 256;

void choose_levels(Detail& detail, const ImageView& view, const Sampler& sampler, const Lookup& lookup) {
  const auto first = static_cast<float>(view.first_level), last = static_cast<float>(view.last_level);
  const float lowest = std::min(std::max(first, view.lowest_level), last);
  const float highest = sampler.levels == Sampler::Levels::First ? lowest : last;
  const u32 blends = all_ones_if(sampler.levels == Sampler::Levels::Blend && !view.format.is_integer());
  const u32 magnifies = all_ones_if(sampler.magnifies_linearly && !view.format.is_integer());
  const u32 minifies = all_ones_if(sampler.minifies_linearly && !view.format.is_integer());

  Reals min_lod;
  min_lod.fill(sampler.min_lod);
  if (lookup.lowest_lod) {
    for_each_lane(kMaxLanes, [&](size_t lane) { min_lod[lane] = std::max(min_lod[lane], (*lookup.lowest_lod)[lane]); });
  }
  const float max_lod = sampler.max_lod, bias = sampler.lod_bias;
  for_each_lane(lanes_covering(lookup.lanes), [&](size_t lane) {
    detail.unclamped[lane] += bias;
    const float lod = std::rint(clamped(detail.unclamped[lane], min_lod[lane], max_lod) * kLevelSteps) / kLevelSteps;
    const float level = clamped(first + lod, lowest, highest);
    detail.level[lane] = pick(blends, level, std::floor(level + 0.5F));
    detail.is_linear[lane] = choose(lod > 0, minifies, magnifies);
  });
}

}  // namespace

Detail::Detail(const Image& image, const Sampler& sampler, const Lookup& lookup) : unclamped(lookup.lod) {
  static const auto choose_all_levels = vectorized<choose_levels>();
  if (lookup.gradients) measure_footprint(image, sampler, lookup);
  choose_all_levels(*this, image.view, sampler, lookup);
}

void Detail::measure_footprint(const Image& image, const Sampler& sampler, const Lookup& lookup) {
  const ImageView& view = image.view;
  const bool is_isotropic = sampler.needs_levels_for_anisotropy && view.first_level == view.last_level;
  const auto limit = static_cast<float>(is_isotropic || view.format.is_integer() ? 1 : sampler.max_anisotropy);
  const Lookup::Gradients& gradients = lookup.gradients.value();
  for (const unsigned lane : SetBits(lookup.lanes)) {
    std::array<float, 2> squares{};
    for (unsigned axis = 0; axis < lookup.axes; ++axis) {
      const auto size = static_cast<float>(lookup.is_unnormalized ? 1 : image.extents[axis][view.first_level]);
      for (unsigned i = 0; i < 2; ++i) squares[i] += std::pow(gradients[i][axis][lane] * size, 2.0F);
    }
    const bool major = squares[1] > squares[0];
    // A footprint of less than a texel needs one sample, however thin it is.
    const float ratio = limit == 1 ? 1 : clamped(std::sqrt(squares[major] / std::max(squares[!major], 1.0F)), 1, limit);
    unclamped[lane] += std::log2(squares[major] / (ratio * ratio)) / 2;
    samples[lane] = std::ceil(ratio);
    for (unsigned axis = 0; axis < lookup.axes; ++axis)
      spread[axis][lane] = ratio > 1 ? gradients[major][axis][lane] : 0;
    most_samples = std::max(most_samples, static_cast<unsigned>(samples[lane]));
  }
}

}  // namespace halfwave::vgpu
