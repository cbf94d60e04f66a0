// SPDX-License-Identifier: MIT
#include "vgpu/device/address_space.h"

namespace halfwave::vgpu {

void AddressSpace::split_at(u64 address) {
  auto after = regions_.lower_bound(address);
  if (after == regions_.begin()) return;
  Region& head = std::prev(after)->second;
  if (head.end() <= address) return;
  const u64 kept = address - head.address;
  Region tail = {address, head.size - kept, nullptr, head.writable};
  if (head.host) tail.host = {head.host, head.host.get() + kept};
  head.size = kept;
  regions_.emplace(address, std::move(tail));
}

void AddressSpace::erase(u64 address, u64 size) {
  split_at(address);
  split_at(address + size);
  regions_.erase(regions_.lower_bound(address), regions_.lower_bound(address + size));
  snapshot_.reset();
}

void AddressSpace::map(Region region) {
  const std::lock_guard lock(mutex_);
  const u64 address = region.address &= kAddressMask;
  erase(address, region.size);
  regions_.emplace(address, std::move(region));
}

void AddressSpace::unmap(u64 address, u64 size) {
  const std::lock_guard lock(mutex_);
  erase(address & kAddressMask, size);
}

std::shared_ptr<const MemoryMap> AddressSpace::snapshot() {
  const std::lock_guard lock(mutex_);
  if (!snapshot_) {
    std::vector<Region> regions;
    regions.reserve(regions_.size());
    for (const auto& [address, region] : regions_) regions.push_back(region);
    snapshot_ = std::make_shared<const MemoryMap>(std::move(regions));
  }
  return snapshot_;
}

}  // namespace halfwave::vgpu
