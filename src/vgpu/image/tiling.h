// SPDX-License-Identifier: MIT
// Where each element of an image lies, according to Mesa's addrlib.
//
// Asking addrlib takes longer than filtering a texel, so it is asked once for each position along each axis. That is
// enough: every tiling adds up whole blocks, and mixes the bits within a block by exclusive or.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "vgpu/chips.h"
#include "vgpu/isa/bits.h"

namespace halfwave::vgpu {

// What the kernel reports of a card's memory.
struct MemoryConfig {
  u32 family = 0;
  u32 revision = 0;
  u32 address_config = 0;
  // GFX8
  u32 ram_config = 0;
  u32 render_backends = 0;
  std::array<u32, 32> tile_modes{};
  std::array<u32, 16> macro_tile_modes{};
};

// All of a descriptor that decides the layout.
struct Surface {
  auto operator<=>(const Surface&) const = default;

  // In texels. The third counts the slices of any image.
  Extent3 extent_of(unsigned level) const;

  Extent3 extent{};
  u32 pitch = 0;  // In blocks, or zero for the usual one.
  u8 dimensions = 0;
  u8 levels = 0;
  u8 block_bytes = 0;
  u8 block_width = 1;
  u8 block_height = 1;
  u8 tiling = 0;  // A swizzle mode, or GFX8's index of a tile mode.
  bool pads_to_powers_of_two = false;
  bool rounds_levels_up = false;
};

struct Layout {
  static constexpr unsigned kMaxLevels = 17;

  // The offset of a block, from an entry for each axis.
  static constexpr u64 combine(u64 x, u64 y, u64 z, u64 mixed) {
    return ((x & ~mixed) + (y & ~mixed) + (z & ~mixed)) | ((x ^ y ^ z) & mixed);
  }

  std::vector<u64> entries;
  std::array<std::array<u32, kMaxLevels>, 3> first_entry{};  // By axis and level.
  std::array<u32, kMaxLevels> mixed_bits{};
  u64 bytes = 0;
};

// Any thread may use it.
class Tiling {
 public:
  Tiling(Gfx gfx, const MemoryConfig& config) : gfx_(gfx), config_(config) {}

  std::shared_ptr<const Layout> layout_of(const Surface& surface);

 private:
  void* library();

  Gfx gfx_;
  MemoryConfig config_;
  std::mutex mutex_;
  std::shared_ptr<void> library_;
  std::map<Surface, std::shared_ptr<const Layout>> layouts_;
};

}  // namespace halfwave::vgpu
