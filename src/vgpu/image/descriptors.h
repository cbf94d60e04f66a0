// SPDX-License-Identifier: MIT
// The descriptors of images and samplers, whichever generation wrote them.
#pragma once

#include <span>

#include "vgpu/image/format.h"
#include "vgpu/image/tiling.h"

namespace halfwave::vgpu {

enum class ImageType : u8 { Line, Plane, Volume, Cube, LineArray, PlaneArray, Multisampled, MultisampledArray };

// Without the layer, or the face of a cube.
constexpr unsigned axes_of(ImageType type) {
  return type == ImageType::Line || type == ImageType::LineArray ? 1 : type == ImageType::Volume ? 3 : 2;
}

constexpr bool has_layers(ImageType type) {
  return type == ImageType::Cube || type == ImageType::LineArray || type == ImageType::PlaneArray;
}

struct ImageView {
  using Words = std::array<u32, 8>;

  // A null descriptor gives zeros, and drops stores.
  static bool is_null(const Words& words) { return !bit(words[3], 31); }
  static ImageType type_of(const Words& words) { return static_cast<ImageType>(bits(words[3], 30, 28)); }

  ImageView(Gfx gfx, const Words& words);

  // Of a level of the surface. For anything but a volume, the third counts the view's layers.
  Extent3 extent_of(unsigned level) const;

  TexelFormat format;
  ImageType type;
  u64 address;
  Surface surface;
  u32 first_level = 0;
  u32 last_level = 0;
  float lowest_level = 0;
  u32 first_slice = 0;
  u32 last_slice = 0;
  // A volume whose slices are counted like an array's layers.
  bool is_sliced = false;
  // Which component of a border colour stands in for each channel.
  std::array<u8, 4> border_components{0, 1, 2, 3};

 private:
  void read_gfx8_or_gfx9(Gfx gfx, const Words& words);
  void read_from_gfx10(Gfx gfx, const Words& words);
  void set_border_components(u32 code);
};

struct Sampler {
  enum class Wrap : u8 { Repeat, Mirror, Clamp, MirrorOnce, Border = 6, MirrorOnceBorder };
  enum class Reduction : u8 { Blend, Minimum, Maximum };
  enum class Levels : u8 { First, Nearest, Blend };
  enum class Border : u8 { Clear, Black, White, FromTable };

  // Bits of `comparison`: the test passes if the reference is less than the texel, equal or greater.
  static constexpr unsigned kLess = 1, kEqual = 2, kGreater = 4;

  Sampler(Gfx gfx, std::span<const u32, 4> words);

  std::array<Wrap, 3> wraps{};
  unsigned max_anisotropy = 1;
  unsigned comparison;
  bool is_unnormalized;
  bool truncates;  // Else a position is rounded to 1/256 before the nearest texel is chosen.
  bool joins_faces;
  Reduction reduction;
  float min_lod;
  float max_lod;
  float lod_bias;
  bool magnifies_linearly;
  bool minifies_linearly;
  bool needs_levels_for_anisotropy;
  Levels levels;
  Border border;
  unsigned border_index;
};

}  // namespace halfwave::vgpu
