// SPDX-License-Identifier: MIT
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "vgpu/isa/memory_map.h"
#include "vgpu/isa/program.h"

namespace halfwave::vgpu {

// Decoded shaders. The driver reuses the addresses of freed ones, so a hit also compares the code.
class CodeCache {
 public:
  std::shared_ptr<const Program> find(const Chip& chip, unsigned lanes, const MemoryMap& memory, u64 address);

 private:
  std::mutex mutex_;
  std::map<std::pair<u64, unsigned>, std::shared_ptr<const Program>> programs_;
  size_t cached_words_ = 0;
};

}  // namespace halfwave::vgpu
