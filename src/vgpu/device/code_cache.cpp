// SPDX-License-Identifier: MIT
#include "vgpu/device/code_cache.h"

#include <algorithm>

#include "vgpu/isa/fault.h"

namespace halfwave::vgpu {
namespace {

// Decoded code is some fifty times the size of the binary.
constexpr size_t kMaxCachedWords = 1 << 20;

}  // namespace

std::shared_ptr<const Program> CodeCache::find(const Chip& chip, unsigned lanes, const MemoryMap& memory, u64 address) {
  const std::span<const std::byte> bytes = memory.rest_of_region(address);
  if (address % 4 != 0) throw Fault("execution reaches the misaligned address {:#x}", address);
  if (bytes.size() < 4) throw Fault("execution reaches unmapped memory at {:#x}", address);
  const std::span code(reinterpret_cast<const u32*>(bytes.data()), bytes.size() / 4);

  const std::lock_guard lock(mutex_);
  if (cached_words_ > kMaxCachedWords) {
    programs_.clear();
    cached_words_ = 0;
  }
  std::shared_ptr<const Program>& program = programs_[{address, lanes}];
  if (program) {
    const std::span<const u32> words = program->words();
    if (words.size() <= code.size() && std::equal(words.begin(), words.end(), code.begin())) return program;
    cached_words_ -= words.size();
  }
  program = std::make_shared<const Program>(chip, lanes, address, code);
  cached_words_ += program->words().size();
  return program;
}

}  // namespace halfwave::vgpu
