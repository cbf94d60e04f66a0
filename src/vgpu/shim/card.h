// SPDX-License-Identifier: MIT
// The one virtual card of this process, which HALFWAVE_GPU chooses.
#pragma once

#include "drm-uapi/amdgpu_drm.h"
#include "vgpu/device/gpu.h"

struct amdgpu_device;

namespace halfwave::vgpu {

class Card {
 public:
  // Fails with ENODEV, after saying why once, if the environment is wrong.
  static Card& instance();

  // The PCI device ID, or zero if HALFWAVE_GPU names no chip.
  static u32 chosen_device_id();

  void answer(const drm_amdgpu_info& query) const;

  // No buffer can be larger than the heaps that it may live in.
  u64 largest_buffer() const;

  Gpu gpu;

 private:
  explicit Card(const amdgpu_device& description);

  const amdgpu_device& description_;
};

}  // namespace halfwave::vgpu
