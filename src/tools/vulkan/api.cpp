// SPDX-License-Identifier: MIT
#include "tools/vulkan/api.h"

#include <fmt/core.h>

#include "tools/vulkan/error.h"

namespace halfwave::vulkan {

void check(VkResult result, const char* action) {
  const auto because = [&](std::string_view cause) { return fmt::format("cannot {}: {}", action, cause); };
  switch (result) {
    case VK_ERROR_DEVICE_LOST: throw DeviceLost(because("the device was lost"));
    case VK_ERROR_OUT_OF_HOST_MEMORY: throw Error(because("out of memory"));
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: throw Error(because("out of GPU memory"));
    case VK_ERROR_INITIALIZATION_FAILED: throw Error(because("the driver refused to start"));
    case VK_ERROR_INCOMPATIBLE_DRIVER: throw Error(because("the loader found no driver that starts"));
    case VK_ERROR_LAYER_NOT_PRESENT: throw Error(because("a requested layer is not installed"));
    default:
      if (result < 0) throw Error(because(fmt::format("VkResult {}", static_cast<int>(result))));
  }
}

}  // namespace halfwave::vulkan
