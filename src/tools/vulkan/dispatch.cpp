// SPDX-License-Identifier: MIT
#include "tools/vulkan/dispatch.h"

#include <fmt/core.h>

#include "tools/vulkan/error.h"

namespace halfwave::vulkan {
namespace {

struct Descriptors {
  Owned<VkDescriptorPool> pool;
  std::vector<VkDescriptorSet> sets;
};

Descriptors write_descriptors(const Pipeline& pipeline, const std::vector<const Buffer*>& buffers) {
  std::vector<VkDescriptorPoolSize> sizes;
  size_t declared = 0;
  for (const Binding& binding : pipeline.bindings()) {
    if (binding.type != VK_DESCRIPTOR_TYPE_STORAGE_BUFFER && binding.type != VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER) {
      throw Error(fmt::format("binding {} of set {} is not a buffer", binding.binding, binding.set));
    }
    sizes.push_back({binding.type, binding.count});
    declared += binding.count;
  }
  if (declared != buffers.size()) {
    throw Error(fmt::format("the shader declares {} buffers, but was given {}", declared, buffers.size()));
  }
  if (buffers.empty()) return {};

  VkDevice device = pipeline.device().handle();
  std::vector<VkDescriptorSetLayout> layouts;
  for (const auto& layout : pipeline.set_layouts()) layouts.push_back(layout.get());
  Descriptors descriptors{
      .pool = create(device, vkCreateDescriptorPool, vkDestroyDescriptorPool,
                     {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                      .maxSets = static_cast<uint32_t>(layouts.size()),
                      .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                      .pPoolSizes = sizes.data()},
                     "create a descriptor pool"),
      .sets = std::vector<VkDescriptorSet>(layouts.size()),
  };
  const VkDescriptorSetAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = descriptors.pool.get(),
      .descriptorSetCount = static_cast<uint32_t>(layouts.size()),
      .pSetLayouts = layouts.data(),
  };
  check(vkAllocateDescriptorSets(device, &allocation, descriptors.sets.data()), "allocate descriptor sets");

  auto next_buffer = buffers.begin();
  for (const Binding& binding : pipeline.bindings()) {
    for (uint32_t element = 0; element < binding.count; element++) {
      const VkDescriptorBufferInfo buffer{(*next_buffer++)->handle(), 0, VK_WHOLE_SIZE};
      const VkWriteDescriptorSet write{
          .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
          .dstSet = descriptors.sets[binding.set],
          .dstBinding = binding.binding,
          .dstArrayElement = element,
          .descriptorCount = 1,
          .descriptorType = binding.type,
          .pBufferInfo = &buffer,
      };
      vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
    }
  }
  return descriptors;
}

void make_writes_visible(VkCommandBuffer commands, VkPipelineStageFlags stage, VkAccessFlags access) {
  const VkMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
      .dstAccessMask = access,
  };
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, stage, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

// `timestamps` may be null.
void record(VkCommandBuffer commands, const Pipeline& pipeline, const Dispatch& work,
            const std::vector<VkDescriptorSet>& sets, VkQueryPool timestamps) {
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands, &begin), "record commands");
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle());
  if (!sets.empty()) {
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout(), 0, sets.size(), sets.data(), 0,
                            nullptr);
  }
  if (!work.push_constants.empty()) {
    vkCmdPushConstants(commands, pipeline.layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0, work.push_constants.size(),
                       work.push_constants.data());
  }
  if (timestamps) vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, timestamps, 0);
  for (uint32_t repeat = 0; repeat < work.repeats; repeat++) {
    if (repeat > 0) {
      make_writes_visible(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                          VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
    }
    vkCmdDispatch(commands, work.workgroups[0], work.workgroups[1], work.workgroups[2]);
  }
  if (timestamps) vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps, 1);
  make_writes_visible(commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
  check(vkEndCommandBuffer(commands), "record commands");
}

Owned<VkQueryPool> create_timestamps(const Device& device) {
  if (device.timestamp_bits() == 0) return {};
  auto pool =
      create(device.handle(), vkCreateQueryPool, vkDestroyQueryPool,
             {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2},
             "create a query pool");
  vkResetQueryPool(device.handle(), pool.get(), 0, 2);
  return pool;
}

std::chrono::nanoseconds elapsed(const Device& device, VkQueryPool timestamps) {
  uint64_t ticks[2] = {};
  const VkResult result = vkGetQueryPoolResults(device.handle(), timestamps, 0, 2, sizeof ticks, ticks, sizeof ticks[0],
                                                VK_QUERY_RESULT_64_BIT);
  check(result, "read timestamps");
  if (result == VK_NOT_READY) throw Error("the GPU finished without running the commands");
  const uint64_t count = (ticks[1] - ticks[0]) & (~uint64_t{0} >> (64 - device.timestamp_bits()));
  const double period = device.properties().limits.timestampPeriod;
  return std::chrono::nanoseconds(static_cast<int64_t>(static_cast<double>(count) * period));
}

}  // namespace

std::chrono::nanoseconds dispatch(const Pipeline& pipeline, const Dispatch& work) {
  const Device& device = pipeline.device();
  const Descriptors descriptors = write_descriptors(pipeline, work.buffers);
  const Owned<VkQueryPool> timestamps = create_timestamps(device);
  const auto pool =
      create(device.handle(), vkCreateCommandPool, vkDestroyCommandPool,
             {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = device.queue_family()},
             "create a command pool");
  const VkCommandBufferAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = pool.get(),
      .commandBufferCount = 1,
  };
  VkCommandBuffer commands = VK_NULL_HANDLE;
  check(vkAllocateCommandBuffers(device.handle(), &allocation, &commands), "allocate a command buffer");
  record(commands, pipeline, work, descriptors.sets, timestamps.get());

  const VkSubmitInfo submit{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  check(vkQueueSubmit(device.queue(), 1, &submit, VK_NULL_HANDLE), "run the shader");
  check(vkQueueWaitIdle(device.queue()), "run the shader");
  return timestamps ? elapsed(device, timestamps.get()) : std::chrono::nanoseconds(0);
}

}  // namespace halfwave::vulkan
