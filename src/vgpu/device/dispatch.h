// SPDX-License-Identifier: MIT
#pragma once

#include "vgpu/device/gpu.h"
#include "vgpu/device/launch.h"
#include "vgpu/device/profile.h"

namespace halfwave::vgpu {

// Runs every workgroup of a launch, on as many cores as it is worth, and adds its counts to the profile.
Work dispatch(Gpu& gpu, const MemoryMap& memory, const Launch& launch, Profile& profile);

}  // namespace halfwave::vgpu
