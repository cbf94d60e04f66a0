// SPDX-License-Identifier: MIT
#include "vgpu/image/tiling.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <random>

#include "addrlib/inc/addrinterface.h"
#include "vgpu/isa/fault.h"

// NOLINTBEGIN(bugprone-invalid-enum-default-initialization): addrlib takes zeroed structures.
namespace halfwave::vgpu {
namespace {

constexpr size_t kMaxLayouts = 1024;
constexpr unsigned kSpotChecks = 16;
// Graphics engines, as addrlib numbers them in a private header.
constexpr u32 kSouthernIslands = 10;
constexpr u32 kArcticIslands = 13;

void* ADDR_API allocate(const ADDR_ALLOCSYSMEM_INPUT* request) { return std::malloc(request->sizeInBytes); }

ADDR_E_RETURNCODE ADDR_API release(const ADDR_FREESYSMEM_INPUT* request) {
  std::free(request->pVirtAddr);
  return ADDR_OK;
}

// One level, in blocks of texels.
struct Level {
  std::function<u64(const Extent3&)> offset_of;
  u32 mixed_bits;
};

void require(ADDR_E_RETURNCODE result) {
  if (result != ADDR_OK) throw Fault("addrlib does not accept the image's size, format and tiling");
}

u32 divide_up(u32 value, u32 unit) { return (value + unit - 1) / unit; }

Extent3 in_blocks(const Surface& surface, Extent3 extent) {
  return {divide_up(extent[0], surface.block_width), divide_up(extent[1], surface.block_height), extent[2]};
}

// addrlib takes twelve bytes as three elements.
unsigned elements_per_block(const Surface& surface) { return surface.block_bytes == 12 ? 3 : 1; }
unsigned element_bits(const Surface& surface) { return 8 * surface.block_bytes / elements_per_block(surface); }

AddrResourceType resource_type(const Surface& surface) {
  return surface.dimensions == 1 ? ADDR_RSRC_TEX_1D : surface.dimensions == 2 ? ADDR_RSRC_TEX_2D : ADDR_RSRC_TEX_3D;
}

// Each level follows the one before, and a small one has a simpler tile mode.
std::vector<Level> levels_on_gfx8(ADDR_HANDLE library, const Surface& surface) {
  const unsigned elements = elements_per_block(surface);
  const bool is_compressed = surface.block_height > 1;
  const unsigned texels_per_element = is_compressed ? surface.block_width : 1;
  std::vector<Level> levels;
  for (u64 end = 0; levels.size() < surface.levels;) {
    const Extent3 extent = surface.extent_of(levels.size());
    ADDR_TILEINFO tile_info{};
    ADDR_COMPUTE_SURFACE_INFO_INPUT in{.size = sizeof in};
    in.format = !is_compressed ? ADDR_FMT_INVALID : surface.block_bytes == 8 ? ADDR_FMT_BC1 : ADDR_FMT_BC3;
    in.bpp = element_bits(surface);
    in.numSamples = in.numFrags = 1;
    in.mipLevel = levels.size();
    in.basePitch = surface.pitch * elements * texels_per_element;
    in.width = levels.empty() ? in.basePitch : is_compressed ? extent[0] : in_blocks(surface, extent)[0] * elements;
    in.height = extent[1];
    in.numSlices = extent[2];
    in.flags.pow2Pad = surface.pads_to_powers_of_two;
    in.flags.volume = surface.dimensions == 3;
    in.tileIndex = surface.tiling;
    ADDR_COMPUTE_SURFACE_INFO_OUTPUT out{.size = sizeof out};
    out.pTileInfo = &tile_info;
    require(AddrComputeSurfaceInfo(library, &in, &out));

    const u64 start = (end + out.baseAlign - 1) / out.baseAlign * out.baseAlign;
    end = start + out.surfSize;
    ADDR_COMPUTE_SURFACE_ADDRFROMCOORD_INPUT place{.size = sizeof place};
    place.bpp = element_bits(surface);
    place.pitch = levels.empty() ? surface.pitch * elements : out.pitch;
    place.height = out.height;
    place.numSlices = out.depth;
    place.numSamples = place.numFrags = 1;
    place.tileIndex = out.tileIndex;
    const auto offset_of = [=](const Extent3& at) mutable {
      place.x = at[0] * elements;
      place.y = at[1];
      place.slice = at[2];
      ADDR_COMPUTE_SURFACE_ADDRFROMCOORD_OUTPUT found{.size = sizeof found};
      require(AddrComputeSurfaceAddrFromCoord(library, &place, &found));
      return start + found.addr;
    };
    levels.push_back({offset_of, out.tileMode >= ADDR_TM_2D_TILED_THIN1 ? out.baseAlign - 1 : 0});
  }
  return levels;
}

template <typename Output, typename Input, typename Locate>
std::vector<Level> levels_of_swizzled(const Surface& surface, Input place, u32 block_bytes, Locate locate) {
  place.resourceType = resource_type(surface);
  place.bpp = element_bits(surface);
  place.numMipLevels = surface.levels;
  place.numSamples = 1;
  place.pitchInElement = surface.pitch * elements_per_block(surface);
  std::vector<Level> levels;
  for (place.mipId = 0; place.mipId < surface.levels; ++place.mipId) {
    const auto offset_of = [=, elements = elements_per_block(surface)](const Extent3& at) mutable {
      place.x = at[0] * elements;
      place.y = at[1];
      place.slice = at[2];
      Output found{.size = sizeof found};
      require(locate(place, found));
      return found.addr;
    };
    levels.push_back({offset_of, block_bytes - 1});
  }
  return levels;
}

std::vector<Level> levels_from_gfx9(ADDR_HANDLE library, const Surface& surface) {
  // For each four swizzle modes.
  constexpr std::array<u32, 8> kBlockBytes = {256,      4 << 10, 64 << 10, 256 << 10,
                                              64 << 10, 4 << 10, 64 << 10, 256 << 10};
  const Extent3 blocks = in_blocks(surface, surface.extent);
  ADDR2_COMPUTE_SURFACE_ADDRFROMCOORD_INPUT place{.size = sizeof place};
  place.swizzleMode = static_cast<AddrSwizzleMode>(surface.tiling);
  place.unalignedWidth = blocks[0] * elements_per_block(surface);
  place.unalignedHeight = blocks[1];
  place.numSlices = blocks[2];
  return levels_of_swizzled<ADDR2_COMPUTE_SURFACE_ADDRFROMCOORD_OUTPUT>(
      surface, place, surface.tiling == ADDR_SW_LINEAR ? 1 : kBlockBytes[surface.tiling / 4],
      [=](const auto& in, auto& out) { return Addr2ComputeSurfaceAddrFromCoord(library, &in, &out); });
}

std::vector<Level> levels_on_gfx12(ADDR_HANDLE library, const Surface& surface) {
  constexpr std::array<u32, 8> kBlockBytes = {1, 256, 4 << 10, 64 << 10, 256 << 10, 4 << 10, 64 << 10, 256 << 10};
  if (surface.tiling >= kBlockBytes.size()) throw Fault("swizzle mode {} does not exist", surface.tiling);
  const Extent3 blocks = in_blocks(surface, surface.extent);
  ADDR3_COMPUTE_SURFACE_ADDRFROMCOORD_INPUT place{.size = sizeof place};
  place.swizzleMode = static_cast<Addr3SwizzleMode>(surface.tiling);
  place.unAlignedDims = {blocks[0] * elements_per_block(surface), blocks[1], blocks[2]};
  return levels_of_swizzled<ADDR3_COMPUTE_SURFACE_ADDRFROMCOORD_OUTPUT>(
      surface, place, kBlockBytes[surface.tiling],
      [=](const auto& in, auto& out) { return Addr3ComputeSurfaceAddrFromCoord(library, &in, &out); });
}

// The entries of the first axis include the level's origin, and the others only the distance from it.
void add_level(Layout& layout, unsigned index, const Level& level, const Extent3& blocks) {
  const u64 mixed = layout.mixed_bits[index] = level.mixed_bits;
  const u64 origin = level.offset_of({});
  for (unsigned axis = 0; axis < 3; ++axis) {
    layout.first_entry[axis][index] = layout.entries.size();
    const u64 start = axis == 0 ? 0 : origin;
    for (Extent3 at{}; at[axis] < blocks[axis]; ++at[axis]) {
      const u64 offset = level.offset_of(at);
      layout.entries.push_back(((offset & ~mixed) - (start & ~mixed)) | ((offset ^ start) & mixed));
    }
  }

  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed)
  for (unsigned check = 0; check < kSpotChecks; ++check) {
    Extent3 at;
    for (unsigned axis = 0; axis < 3; ++axis) at[axis] = check == 0 ? blocks[axis] - 1 : random() % blocks[axis];
    const auto entry = [&](unsigned axis) { return layout.entries[layout.first_entry[axis][index] + at[axis]]; };
    if (Layout::combine(entry(0), entry(1), entry(2), mixed) != level.offset_of(at)) {
      throw Fault("this tiling of an image is not implemented");
    }
  }

  u64 last_block = 0;
  for (unsigned axis = 0; axis < 3; ++axis) {
    last_block += *std::max_element(&layout.entries[layout.first_entry[axis][index]],
                                    &layout.entries[layout.first_entry[axis][index]] + blocks[axis]) &
                  ~mixed;
  }
  layout.bytes = std::max(layout.bytes, last_block + mixed + 1);
}

}  // namespace

Extent3 Surface::extent_of(unsigned level) const {
  const auto halved = [&](u32 size) {
    return std::max(rounds_levels_up ? divide_up(size, 1 << level) : size >> level, 1U);
  };
  return {halved(extent[0]), halved(extent[1]), dimensions == 3 ? std::max(extent[2] >> level, 1U) : extent[2]};
}

void* Tiling::library() {
  if (library_) return library_.get();
  ADDR_CREATE_INPUT in{.size = sizeof in};
  in.chipFamily = config_.family;
  in.chipRevision = config_.revision;
  in.chipEngine = gfx_ >= Gfx::V9 ? kArcticIslands : kSouthernIslands;
  in.regValue.gbAddrConfig = config_.address_config;
  if (gfx_ < Gfx::V9) {
    in.createFlags.useTileIndex = 1;
    in.regValue.noOfBanks = bits(config_.ram_config, 1, 0);
    in.regValue.noOfRanks = bit(config_.ram_config, 2);
    in.regValue.backendDisables = config_.render_backends;
    in.regValue.pTileConfig = config_.tile_modes.data();
    in.regValue.noOfEntries = config_.tile_modes.size();
    in.regValue.pMacroTileConfig = config_.macro_tile_modes.data();
    in.regValue.noOfMacroEntries = config_.macro_tile_modes.size();
  }
  in.callbacks.allocSysMem = allocate;
  in.callbacks.freeSysMem = release;
  ADDR_CREATE_OUTPUT out{.size = sizeof out};
  if (AddrCreate(&in, &out) != ADDR_OK) throw Fault("addrlib does not know this chip");
  library_.reset(out.hLib, AddrDestroy);
  return out.hLib;
}

std::shared_ptr<const Layout> Tiling::layout_of(const Surface& surface) {
  const std::lock_guard lock(mutex_);
  if (const auto known = layouts_.find(surface); known != layouts_.end()) return known->second;
  if (surface.levels > Layout::kMaxLevels) throw Fault("an image has {} levels", surface.levels);

  const auto describe = gfx_ >= Gfx::V12 ? levels_on_gfx12 : gfx_ >= Gfx::V9 ? levels_from_gfx9 : levels_on_gfx8;
  const std::vector<Level> levels = describe(library(), surface);
  auto layout = std::make_shared<Layout>();
  for (unsigned index = 0; index < levels.size(); ++index) {
    add_level(*layout, index, levels[index], in_blocks(surface, surface.extent_of(index)));
  }
  // A linear image ends with its last block of texels.
  if (layout->mixed_bits[0] == 0) layout->bytes += surface.block_bytes - 1;
  if (layouts_.size() == kMaxLayouts) layouts_.clear();
  return layouts_[surface] = layout;
}

}  // namespace halfwave::vgpu
// NOLINTEND(bugprone-invalid-enum-default-initialization)
