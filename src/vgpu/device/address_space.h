// SPDX-License-Identifier: MIT
// A GPU virtual address space, which the driver edits while submissions run.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "vgpu/isa/memory_map.h"

namespace halfwave::vgpu {

class AddressSpace {
 public:
  // Replaces whatever was mapped in the region's range.
  void map(Region region);
  void unmap(u64 address, u64 size);

  // Keeps its memory alive, so freeing a buffer that is in use harms nothing on the host.
  std::shared_ptr<const MemoryMap> snapshot();

 private:
  void split_at(u64 address);
  void erase(u64 address, u64 size);

  std::mutex mutex_;
  std::map<u64, Region> regions_;
  std::shared_ptr<const MemoryMap> snapshot_;
};

}  // namespace halfwave::vgpu
