// SPDX-License-Identifier: MIT
// One open of /dev/dri/renderD128: the amdgpu kernel driver, as far as RADV uses it.
#pragma once

#include <atomic>

#include "vgpu/device/command_processor.h"
#include "vgpu/shim/buffer_object.h"
#include "vgpu/shim/sync_objects.h"

namespace halfwave::vgpu {

class RenderNode : public File {
 public:
  void ioctl(unsigned long request, void* argument) override;
  void* map(void* address, size_t bytes, int protection, int flags, off_t offset) override;

 private:
  struct Queue {
    std::mutex busy;
    QueueState state;
    u64 submissions = 0;
  };

  struct Context {
    static constexpr unsigned kRings = 8;

    std::array<std::array<Queue, kRings>, AMDGPU_HW_IP_COMPUTE + 1> queues;
    std::atomic<bool> lost = false;
  };

  bool core_ioctl(unsigned number, void* argument);
  bool amdgpu_ioctl(unsigned number, void* argument, size_t bytes);
  void create_buffer(drm_amdgpu_gem_create& request);
  void describe_buffer(const drm_amdgpu_gem_op& request);
  void exchange_metadata(drm_amdgpu_gem_metadata& request);
  void import_buffer(drm_prime_handle& request);
  void change_mapping(const drm_amdgpu_gem_va& request, size_t request_bytes);
  void manage_context(drm_amdgpu_ctx& request);

  // submission.cpp
  void submit(drm_amdgpu_cs& request);

  Handles<BufferObject> buffers_;
  Handles<Context> contexts_;
  SyncObjects sync_objects_;
  AddressSpace address_space_;
};

}  // namespace halfwave::vgpu
