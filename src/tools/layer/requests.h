// SPDX-License-Identifier: MIT
// Copies of an application's create infos that also ask for statistics. The originals may be read-only.
#pragma once

#include <vulkan/vulkan_core.h>

#include <list>
#include <vector>

namespace halfwave::layer {

template <typename Struct>
const Struct* find_in_chain(const void* chain, VkStructureType type) {
  for (auto* link = static_cast<const VkBaseInStructure*>(chain); link; link = link->pNext) {
    if (link->sType == type) return reinterpret_cast<const Struct*>(link);
  }
  return nullptr;
}

class DeviceRequest {
 public:
  explicit DeviceRequest(const VkDeviceCreateInfo& original);
  DeviceRequest(const DeviceRequest&) = delete;

  VkDeviceCreateInfo info;

 private:
  std::vector<const char*> extensions_;
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR feature_;
};

// Owns what it adds to one pipeline's create info.
class PipelineRequest {
 public:
  PipelineRequest(VkPipelineCreateFlags& flags, const void*& chain, size_t stage_count);
  PipelineRequest(const PipelineRequest&) = delete;

  const VkPipelineCreationFeedbackCreateInfo* feedback;  // the application's, if it asked too

 private:
  void capture_in_flags2(const void*& chain);

  std::list<std::vector<uint64_t>> copied_links_;
  VkPipelineCreationFeedback pipeline_feedback_{};
  std::vector<VkPipelineCreationFeedback> stage_feedback_;
  VkPipelineCreationFeedbackCreateInfo own_feedback_{};
};

}  // namespace halfwave::layer
