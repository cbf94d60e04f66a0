// SPDX-License-Identifier: MIT
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "tools/vulkan/api.h"

namespace halfwave::vulkan {

// A Vulkan 1.3 instance. While one lives, the loader keeps the drivers in memory.
Owned<VkInstance> create_instance();

// A GPU and one compute queue, with every feature on that a shader can ask for. Robust access stays off,
// since it changes the code. The driver reads its environment when a Device is made.
class Device {
 public:
  // Takes the best GPU whose name contains `name`: discrete, then integrated, then the rest.
  // If `only_extensions` names any, the others count as unsupported.
  // The queue is of the first family, from `first_family` on, that can compute.
  explicit Device(std::string_view name = {}, const std::set<std::string_view>& only_extensions = {},
                  uint32_t first_family = 0);

  // Passes on what RADV says about a module that it cannot translate. It crashes if `handler` returns.
  void on_invalid_spirv(void (*handler)(const std::string& cause));

  VkInstance instance() const { return instance_.get(); }
  VkDevice handle() const { return device_.get(); }
  VkPhysicalDevice physical() const { return physical_; }
  VkQueue queue() const { return queue_; }
  uint32_t queue_family() const { return queue_family_; }
  uint32_t timestamp_bits() const { return timestamp_bits_; }

  std::string_view name() const { return properties_.properties.deviceName; }
  std::string_view driver_info() const { return vulkan12_.driverInfo; }
  const VkPhysicalDeviceProperties& properties() const { return properties_.properties; }
  const VkPhysicalDeviceVulkan11Properties& vulkan11() const { return vulkan11_; }
  const VkPhysicalDeviceVulkan12Properties& vulkan12() const { return vulkan12_; }
  const VkPhysicalDeviceVulkan13Properties& vulkan13() const { return vulkan13_; }

  // Takes the name of a feature, an extension or a float control, such as "shaderFloat16".
  bool supports(std::string_view name) const { return supported_.contains(name); }
  const std::set<std::string, std::less<>>& supported() const { return supported_; }
  bool supports_wave_size(uint32_t size) const;

 private:
  void choose_queue_family(uint32_t first);
  void create_device();

  Owned<VkInstance> instance_;
  Owned<VkDebugReportCallbackEXT> callback_;
  VkPhysicalDevice physical_;
  VkPhysicalDeviceProperties2 properties_{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceVulkan11Properties vulkan11_{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the driver fills it in
  VkPhysicalDeviceVulkan12Properties vulkan12_{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceVulkan13Properties vulkan13_{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  std::set<std::string, std::less<>> supported_;
  uint32_t queue_family_ = 0;
  uint32_t timestamp_bits_ = 0;
  Owned<VkDevice> device_;
  VkQueue queue_ = VK_NULL_HANDLE;
};

}  // namespace halfwave::vulkan
