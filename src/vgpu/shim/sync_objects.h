// SPDX-License-Identifier: MIT
// DRM's sync objects. A submission is complete when its ioctl returns, so a fence is signalled from the moment it
// exists, and waiting means waiting for another thread to submit or signal.
#pragma once

#include "drm-uapi/drm.h"
#include "vgpu/shim/descriptors.h"

namespace halfwave::vgpu {

struct SyncObject : File {
  bool has_fence = false;
  u64 point = 0;
};

class SyncObjects {
 public:
  // False if the request is not about sync objects.
  bool ioctl(unsigned number, void* argument);

  // Point zero means a binary sync object.
  void signal(u32 handle, u64 point);

  // Fails as the kernel does if the fence does not exist, at once or after a while.
  void require(u32 handle, u64 point, u32 flags);

  // After a fault, Mesa drops the submissions that it was holding back, and their fences never come. So while a lost
  // context exists, a wait that stays blocked fails.
  void count_lost_contexts(int change);

 private:
  u32 wait(std::span<const u32> handles, std::span<const u64> points, u32 flags, i64 deadline_ns);
  void create(drm_syncobj_create& request);
  void reset(const drm_syncobj_array& request);
  void query(const drm_syncobj_timeline_array& request);
  void signal_all(u64 handles, u64 points, u32 count);
  void export_object(drm_syncobj_handle& request);
  void import_object(drm_syncobj_handle& request);

  Handles<SyncObject> objects_;
  int lost_contexts_ = 0;
};

}  // namespace halfwave::vgpu
