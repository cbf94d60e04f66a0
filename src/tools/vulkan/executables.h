// SPDX-License-Identifier: MIT
// What VK_KHR_pipeline_executable_properties tells about a pipeline. Nothing here calls the loader, so a layer
// can use it too.
#pragma once

#include <vulkan/vulkan_core.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace halfwave::vulkan {

struct Statistic {
  std::string name;
  uint64_t value;  // RADV reports only counts and hashes
};

// One piece of machine code: a shader stage, or several merged.
struct Executable {
  std::string name;
  VkShaderStageFlags stages;
  uint32_t wave_size;
  std::vector<Statistic> statistics;
  std::string assembly;  // empty unless it was captured

  std::optional<uint64_t> statistic(std::string_view statistic_name) const;
};

// The pipeline must have been created with CAPTURE_STATISTICS, and with CAPTURE_INTERNAL_REPRESENTATIONS
// if `with_assembly`.
std::vector<Executable> query_executables(PFN_vkGetDeviceProcAddr get_function, VkDevice device, VkPipeline pipeline,
                                          bool with_assembly);

}  // namespace halfwave::vulkan
