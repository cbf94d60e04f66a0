// SPDX-License-Identifier: MIT
#include "vgpu/image/image.h"

#include <algorithm>
#include <cstring>

#include "vgpu/isa/execute/host_vectors.h"
#include "vgpu/isa/execute/vector_alu.h"

namespace halfwave::vgpu {
namespace {

constexpr size_t kMaxImages = 256;

template <unsigned Bytes>
void gather(const std::byte* host, u64 base, const Addresses& addresses, u64 lanes, Texels& words) {
  constexpr unsigned kDwords = (Bytes + 3) / 4;
  for (const unsigned lane : SetBits(lanes)) {
    std::array<u32, kDwords> block{};
    std::memcpy(block.data(), host + (addresses[lane] - base), Bytes);
    for (unsigned i = 0; i < kDwords; ++i) words[i][lane] = block[i];
  }
}

// Adds the addresses of the lanes that share the first one's level, and returns those lanes.
u64 locate(const Layout& layout, const TexelFormat& format, u64 base, u32 channel_bits, const Positions& positions,
           u64 lanes, Addresses& addresses) {
  const unsigned count = lanes_covering(lanes);
  const u32 level = positions.level[std::countr_zero(lanes)];
  const u64 alike = lanes & mask_where(count, [&](size_t lane) { return positions.level[lane] == level; });
  Row active;
  for_each_mask_bit(count, alike, [&](size_t lane, u32 ones) { active[lane] = ones; });

  const std::array shifts = {std::countr_zero(format.block_width()), std::countr_zero(format.block_height()), 0};
  std::array<Addresses, 3> parts;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const u64* entries = &layout.entries[layout.first_entry[axis][level]];
    Row indices;
    for_each_lane(count,
                  [&](size_t lane) { indices[lane] = (positions.at[axis][lane] >> shifts[axis]) & active[lane]; });
    if (mask_where(count, [&](size_t lane) { return indices[lane] != indices[0]; }) == 0) {
      parts[axis].fill(entries[indices[0]]);
    } else {
#pragma GCC unroll 8
      for (unsigned lane = 0; lane < count; ++lane) parts[axis][lane] = entries[indices[lane]];
    }
  }
  const u64 mixed = layout.mixed_bits[level], channel = channel_bits & mixed;
  for_each_lane(count, [&](size_t lane) {
    const u64 offset = Layout::combine(parts[0][lane], parts[1][lane], parts[2][lane], mixed) ^ channel;
    addresses[lane] |= (base + offset) & all_ones_if<u64>(active[lane] != 0);
  });
  return alike;
}

}  // namespace

Image::Image(const ImageView& described, Tiling& tiling, const MemoryMap& memory)
    : view(described),
      memory_(memory),
      layout_(tiling.layout_of(view.surface)),
      base_(view.address & ~u64{layout_->mixed_bits[0]}),
      channel_bits_(view.address - base_),
      host_(memory.find(base_, layout_->bytes, Use::Read)) {
  for (unsigned level = 0; level < view.surface.levels; ++level) {
    for (unsigned axis = 0; axis < 3; ++axis) extents[axis][level] = view.extent_of(level)[axis];
  }
}

Addresses Image::addresses_of(const Positions& positions, u64 lanes) const {
  static const auto locate_all_lanes = vectorized<locate>();
  Addresses addresses{};
  while (lanes != 0)
    lanes &= ~locate_all_lanes(*layout_, view.format, base_, channel_bits_, positions, lanes, addresses);
  return addresses;
}

u64 Image::read(const Positions& positions, u64 lanes, Texels& channels) const {
  const Addresses addresses = addresses_of(positions, lanes);
  const unsigned bytes = view.format.bytes();
  u64 unbound = 0;
  channels = {};
  if (host_) {
    const auto gather_blocks = bytes == 1    ? gather<1>
                               : bytes == 2  ? gather<2>
                               : bytes == 4  ? gather<4>
                               : bytes == 8  ? gather<8>
                               : bytes == 12 ? gather<12>
                                             : gather<16>;
    gather_blocks(host_, base_, addresses, lanes, channels);
  } else {
    for (const unsigned lane : SetBits(lanes)) {
      Texel block{};
      memory_.read(addresses[lane], block.data(), bytes);
      if (memory_.rest_of_region(addresses[lane]).empty()) unbound |= u64{1} << lane;
      for (unsigned i = 0; i < 4; ++i) channels[i][lane] = block[i];
    }
  }
  view.format.decode(channels, lanes, positions.at[0], positions.at[1]);
  return unbound;
}

void Image::write(const Positions& positions, u64 lanes, const Texels& components) const {
  const Addresses addresses = addresses_of(positions, lanes);
  for (const unsigned lane : SetBits(lanes)) {
    const Texel words =
        view.format.encode({components[0][lane], components[1][lane], components[2][lane], components[3][lane]});
    memory_.write(addresses[lane], words.data(), view.format.bytes());
  }
}

const Image& TextureUnit::image(const ImageView::Words& descriptor) {
  if (const auto known = images_.find(descriptor); known != images_.end()) return known->second;
  if (images_.size() == kMaxImages) images_.clear();
  return images_.try_emplace(descriptor, ImageView(gfx_, descriptor), tiling_, memory_).first->second;
}

Texel TextureUnit::border_of(const ImageView& view, const Sampler& sampler) const {
  using enum Sampler::Border;
  const u32 one = view.format.one();
  const u32 grey = sampler.border == White ? one : 0;
  const Texel colour = sampler.border == FromTable
                           ? memory_.read<Texel>(border_colours_ + sizeof(Texel) * sampler.border_index)
                           : Texel{grey, grey, grey, sampler.border == Clear ? 0 : one};
  Texel channels;
  for (unsigned i = 0; i < 4; ++i) channels[i] = colour[view.border_components[i]];
  return channels;
}

}  // namespace halfwave::vgpu
