// SPDX-License-Identifier: MIT
#include "vgpu/isa/memory_map.h"

#include <algorithm>

#include "vgpu/isa/fault.h"

namespace halfwave::vgpu {

const Region* MemoryMap::region_at(u64 address) const {
  const auto after = std::upper_bound(regions_.begin(), regions_.end(), address,
                                      [](u64 wanted, const Region& region) { return wanted < region.address; });
  return after != regions_.begin() && address < after[-1].end() ? &after[-1] : nullptr;
}

const Region& MemoryMap::region_for(u64 address, Use use) const {
  const Region* region = region_at(address);
  if (!region) throw Fault("{} unmapped memory at {:#x}", use == Use::Read ? "read of" : "write to", address);
  if (use == Use::Write && !region->writable) throw Fault("write to read-only memory at {:#x}", address);
  return *region;
}

std::byte* MemoryMap::find(u64 address, u64 bytes, Use use) const {
  address &= kAddressMask;
  const Region* region = region_at(address);
  if (!region || !region->host || !region->contains(address, bytes)) return nullptr;
  if (use == Use::Write && !region->writable) return nullptr;
  return region->host.get() + (address - region->address);
}

std::span<const std::byte> MemoryMap::rest_of_region(u64 address) const {
  address &= kAddressMask;
  const Region* region = region_at(address);
  if (!region || !region->host) return {};
  return {region->host.get() + (address - region->address), region->end() - address};
}

void MemoryMap::read(u64 address, void* data, u64 bytes) const {
  address &= kAddressMask;
  for (u64 done = 0, step = 0; done < bytes; done += step, address += step) {
    const Region& region = region_for(address, Use::Read);
    step = std::min(bytes - done, region.end() - address);
    std::byte* to = static_cast<std::byte*>(data) + done;
    if (region.host) {
      std::memcpy(to, region.host.get() + (address - region.address), step);
    } else {
      std::memset(to, 0, step);
    }
  }
}

void MemoryMap::write(u64 address, const void* data, u64 bytes) const {
  address &= kAddressMask;
  for (u64 done = 0, step = 0; done < bytes; done += step, address += step) {
    const Region& region = region_for(address, Use::Write);
    step = std::min(bytes - done, region.end() - address);
    if (!region.host) continue;
    std::memcpy(region.host.get() + (address - region.address), static_cast<const std::byte*>(data) + done, step);
  }
}

std::byte* MemoryMap::locate_atomic(u64 address, unsigned bytes) const {
  address &= kAddressMask;
  if (address % bytes != 0) throw Fault("misaligned atomic at {:#x}", address);
  const Region& region = region_for(address, Use::Write);
  return region.host ? region.host.get() + (address - region.address) : nullptr;
}

}  // namespace halfwave::vgpu
