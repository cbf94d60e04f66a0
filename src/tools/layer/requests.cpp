// SPDX-License-Identifier: MIT
#include "tools/layer/requests.h"

#include <algorithm>
#include <cstring>
#include <string_view>

#include "tools/vulkan/registry.h"

namespace halfwave::layer {

DeviceRequest::DeviceRequest(const VkDeviceCreateInfo& original)
    : info(original),
      extensions_(original.ppEnabledExtensionNames, original.ppEnabledExtensionNames + original.enabledExtensionCount),
      feature_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
               const_cast<void*>(original.pNext), VK_TRUE} {
  for (const char* needed :
       {VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME, VK_EXT_PIPELINE_CREATION_FEEDBACK_EXTENSION_NAME}) {
    if (std::ranges::count(extensions_, std::string_view(needed)) == 0) extensions_.push_back(needed);
  }
  info.enabledExtensionCount = extensions_.size();
  info.ppEnabledExtensionNames = extensions_.data();
  // If the application lists the feature as off, RADV answers all the same.
  if (!find_in_chain<void>(info.pNext, feature_.sType)) info.pNext = &feature_;
}

PipelineRequest::PipelineRequest(VkPipelineCreateFlags& flags, const void*& chain, size_t stage_count)
    : feedback(find_in_chain<VkPipelineCreationFeedbackCreateInfo>(
          chain, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO)),
      stage_feedback_(stage_count) {
  // The flag is part of RADV's cache key, and its cache keeps the statistics, so a warm cache loses nothing.
  flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
  if (find_in_chain<void>(chain, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO)) capture_in_flags2(chain);
  if (feedback) return;
  own_feedback_ = {VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, chain, &pipeline_feedback_,
                   static_cast<uint32_t>(stage_count), stage_feedback_.data()};
  chain = feedback = &own_feedback_;
}

// These flags replace the plain ones. To change them, the chain is copied as far as their struct.
void PipelineRequest::capture_in_flags2(const void*& chain) {
  VkBaseInStructure head{.pNext = static_cast<const VkBaseInStructure*>(chain)};
  VkBaseInStructure* last = &head;
  while (last->sType != VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO) {
    const VkBaseInStructure* original = last->pNext;
    const size_t size = vulkan::pipeline_struct_size(original->sType);
    if (size == 0) {
      last->pNext = original->pNext;  // newer than the driver, which would ignore it
      continue;
    }
    void* copy = std::memcpy(copied_links_.emplace_back(size / sizeof(uint64_t) + 1).data(), original, size);
    last->pNext = static_cast<VkBaseInStructure*>(copy);
    last = static_cast<VkBaseInStructure*>(copy);
  }
  reinterpret_cast<VkPipelineCreateFlags2CreateInfo*>(last)->flags |= VK_PIPELINE_CREATE_2_CAPTURE_STATISTICS_BIT_KHR;
  chain = head.pNext;
}

}  // namespace halfwave::layer
