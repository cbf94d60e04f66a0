// SPDX-License-Identifier: MIT
// The GPU's view of memory: which host bytes lie behind which virtual addresses.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "vgpu/isa/bits.h"

namespace halfwave::vgpu {

// The driver hands out sign-extended addresses, of which the hardware sees 48 bits.
inline constexpr u64 kAddressMask = low_mask(48);

enum class Use : u8 { Read, Write };

struct Region {
  u64 address = 0;
  u64 size = 0;
  std::shared_ptr<std::byte> host;  // Null for unbound sparse memory, which reads as zero and drops writes.
  bool writable = true;

  u64 end() const { return address + size; }
  bool contains(u64 start, u64 bytes) const { return start - address < size && bytes <= end() - start; }
};

// Immutable, so that waves on every core read it without a lock.
class MemoryMap {
 public:
  // The regions are disjoint and in order.
  explicit MemoryMap(std::vector<Region> regions) : regions_(std::move(regions)) {}

  // Null unless the whole range is backed by one region that allows the use.
  std::byte* find(u64 address, u64 bytes, Use use) const;

  // The backed bytes from an address to the end of its region.
  std::span<const std::byte> rest_of_region(u64 address) const;

  // These cross regions, and fault on memory that is unmapped or read-only.
  void read(u64 address, void* data, u64 bytes) const;
  void write(u64 address, const void* data, u64 bytes) const;

  // For an aligned atomic. Null in unbound sparse memory.
  std::byte* locate_atomic(u64 address, unsigned bytes) const;

  template <typename T>
  T read(u64 address) const {
    T value;
    read(address, &value, sizeof value);
    return value;
  }

 private:
  const Region* region_at(u64 address) const;
  const Region& region_for(u64 address, Use use) const;

  std::vector<Region> regions_;
};

}  // namespace halfwave::vgpu
