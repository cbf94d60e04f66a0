// SPDX-License-Identifier: MIT
// Vulkan leaves it to the application to check a shader against the device; drivers may crash otherwise.
#pragma once

#include "tools/vulkan/pipeline.h"

namespace halfwave::vulkan {

// Each throws Unsupported, naming what the device lacks.
void require_wave_size(const Device& device, uint32_t wave_size);
void require_support(const Device& device, const Shader& shader, const PipelineOptions& options);

}  // namespace halfwave::vulkan
