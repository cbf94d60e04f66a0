// SPDX-License-Identifier: MIT
#pragma once

#include <cstddef>

#include "drm-uapi/amdgpu_drm.h"
#include "vgpu/shim/descriptors.h"

namespace halfwave::vgpu {

// Each buffer is a shared anonymous mapping of its own. So it needs no descriptor, starts as zeros, takes memory
// only where it is touched, and is freed by the kernel once its last mapping is gone.
class BufferObject : public File {
 public:
  explicit BufferObject(const drm_amdgpu_gem_create_in& request);

  // Memory that the program owns.
  explicit BufferObject(const drm_amdgpu_gem_userptr& request);

  void* map(void* address, size_t bytes, int protection, int flags, off_t offset) override;

  // Owns the memory from `offset` on. Fails unless the buffer has that many bytes there.
  std::shared_ptr<std::byte> share(u64 offset, u64 bytes) const;

  const drm_amdgpu_gem_create_in& description() const { return description_; }

  decltype(drm_amdgpu_gem_metadata::data) metadata{};

 private:
  drm_amdgpu_gem_create_in description_;
  std::shared_ptr<std::byte> memory_;
  bool is_user_memory_ = false;
};

}  // namespace halfwave::vgpu
