// SPDX-License-Identifier: MIT
// The virtual GPU under the real driver, on each queue family. It runs inside `halfwave run --gpu CHIP`.
#include <gmock/gmock.h>

#include <numeric>
#include <span>
#include <thread>

#include "tools/vulkan/dispatch.h"
#include "tools/vulkan/spirv.h"

namespace halfwave::vulkan {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr VkDeviceSize kBytes = 1 << 18;
constexpr uint32_t kThreads = 192;
constexpr uint32_t kOutput = 16;

// Uses LDS, a barrier, scratch, a divergent loop, a subgroup sum, a shuffle across the wave and an atomic.
constexpr const char* kShader = R"(#version 450
  #extension GL_EXT_buffer_reference : require
  #extension GL_KHR_shader_subgroup_arithmetic : require
  #extension GL_KHR_shader_subgroup_shuffle : require
  layout(local_size_x = 192) in;
  layout(buffer_reference) buffer Data { uint count, stride, unused[14]; uvec4 results[]; };
  layout(push_constant) uniform Arguments { Data data; };
  shared uint squares[192];
  void main() {
    uint id = gl_LocalInvocationIndex, table[300], steps = 0;
    squares[id] = id * id;
    barrier();
    for (uint i = 0; i < 300; i++) table[i * data.stride % 300] = i + id;
    for (uint n = id + 1; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) steps++;
    uint across = subgroupShuffle(id, gl_SubgroupSize - 1 - gl_SubgroupInvocationID);
    data.results[gl_GlobalInvocationID.x] = uvec4(squares[191 - id], table[id * 7 % 300], steps, subgroupAdd(id) + across);
    atomicAdd(data.count, gl_NumWorkGroups.x);
  })";

// The second wave reads what the first has long since written, if they run in order.
constexpr const char* kRace = R"(#version 450
  layout(local_size_x = 128) in;
  layout(binding = 0) buffer Data { uint results[]; };
  shared uint early[64];
  void main() {
    uint id = gl_LocalInvocationIndex;
    if (id < 64) early[id] = id + 1;
    memoryBarrierShared();
    if (id >= 64) results[gl_WorkGroupID.x] = early[0];
  })";

std::array<uint32_t, 4> expected_result(uint32_t id, uint32_t lanes) {
  uint32_t steps = 0;
  for (uint32_t n = id + 1; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) ++steps;
  const uint32_t first = id / lanes * lanes;
  return {(191 - id) * (191 - id), 2 * id, steps, lanes * first + lanes * (lanes - 1) / 2 + (id ^ (lanes - 1))};
}

// The parameter is the queue family: graphics, then compute.
class Queue : public testing::TestWithParam<uint32_t> {
 protected:
  Queue() {
    create_device();
    create_buffer();
    pool_ =
        create(device(), vkCreateCommandPool, vkDestroyCommandPool,
               {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = GetParam()}, "make a pool");
    const VkPushConstantRange address = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(VkDeviceAddress)};
    layout_ = create(device(), vkCreatePipelineLayout, vkDestroyPipelineLayout,
                     {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                      .pushConstantRangeCount = 1,
                      .pPushConstantRanges = &address},
                     "make a layout");
  }

  static const Device& gpu() {
    static const Device instance;
    return instance;
  }

  VkDevice device() const { return device_.get(); }

  Owned<VkPipeline> make_pipeline(uint32_t lanes) const {
    static const Spirv spirv = compile_glsl(kShader, "test.comp");
    const auto module = create(
        device(), vkCreateShaderModule, vkDestroyShaderModule,
        {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = 4 * spirv.size(), .pCode = spirv.data()},
        "make a module");
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = lanes};
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, lanes == 32 ? &size : nullptr, 0,
                  VK_SHADER_STAGE_COMPUTE_BIT, module.get(), "main"},
        .layout = layout_.get()};
    VkPipeline pipeline = VK_NULL_HANDLE;
    check(vkCreateComputePipelines(device(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline), "make a pipeline");
    return {pipeline, [this](VkPipeline owned) { vkDestroyPipeline(device(), owned, nullptr); }};
  }

  Owned<VkSemaphore> make_timeline() const {
    const VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                            .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    return create(device(), vkCreateSemaphore, vkDestroySemaphore,
                  {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type}, "make a timeline");
  }

  Owned<VkFence> make_fence() const {
    return create(device(), vkCreateFence, vkDestroyFence, {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO},
                  "make a fence");
  }

  void signal(VkSemaphore timeline) const {
    const VkSemaphoreSignalInfo info = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, .semaphore = timeline, .value = 1};
    check(vkSignalSemaphore(device(), &info), "signal");
  }

  VkCommandBuffer begin() const {
    const VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_.get(), .commandBufferCount = 1};
    const VkCommandBufferBeginInfo begin_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    check(vkAllocateCommandBuffers(device(), &info, &commands), "allocate commands");
    check(vkBeginCommandBuffer(commands, &begin_info), "record commands");
    return commands;
  }

  void bind(VkCommandBuffer commands, VkPipeline pipeline, VkDeviceAddress address) const {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdPushConstants(commands, layout_.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof address, &address);
  }

  // If there is a timeline, the commands wait for it to reach 1.
  VkResult submit(VkCommandBuffer commands, VkFence fence = VK_NULL_HANDLE,
                  VkSemaphore timeline = VK_NULL_HANDLE) const {
    check(vkEndCommandBuffer(commands), "record commands");
    const VkSemaphoreSubmitInfo wait = {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, timeline, 1,
                                        VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    const VkCommandBufferSubmitInfo work = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, commands};
    const VkSubmitInfo2 info = {VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, timeline ? 1U : 0U, &wait, 1, &work};
    return vkQueueSubmit2(queue_, 1, &info, fence);
  }

  VkResult wait(VkFence fence, uint64_t nanoseconds = UINT64_MAX) const {
    return vkWaitForFences(device(), 1, &fence, true, nanoseconds);
  }

  void run(VkCommandBuffer commands) const {
    check(submit(commands), "submit");
    check(vkQueueWaitIdle(queue_), "wait");
  }

  Owned<VkDevice> device_;
  VkQueue queue_ = VK_NULL_HANDLE;
  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  Owned<VkCommandPool> pool_;
  Owned<VkPipelineLayout> layout_;
  VkDeviceAddress address_ = 0;
  std::span<uint32_t> data_;

 private:
  void create_device() {
    VkPhysicalDeviceVulkan13Features vulkan13 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                                 .subgroupSizeControl = true,
                                                 .synchronization2 = true};
    const VkPhysicalDeviceVulkan12Features vulkan12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                       .pNext = &vulkan13,
                                                       .timelineSemaphore = true,
                                                       .bufferDeviceAddress = true};
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, GetParam(), 1, &priority};
    const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &vulkan12, 0, 1, &queue};
    VkDevice handle = VK_NULL_HANDLE;
    check(vkCreateDevice(gpu().physical(), &info, nullptr, &handle), "make a device");
    device_ = {handle, [](VkDevice owned) { vkDestroyDevice(owned, nullptr); }};
    vkGetDeviceQueue(handle, GetParam(), 0, &queue_);
  }

  // In device-local memory, where RADV fills and copies with its own shaders.
  void create_buffer() {
    constexpr VkMemoryPropertyFlags kWanted =
        VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    constexpr VkBufferUsageFlags kUsage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                          VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                                          VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(gpu().physical(), &properties);
    uint32_t type = 0;
    while ((properties.memoryTypes[type].propertyFlags & kWanted) != kWanted) ++type;
    const VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    memory_ = create(device(), vkAllocateMemory, vkFreeMemory,
                     {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, kBytes, type}, "allocate");
    buffer_ = create(device(), vkCreateBuffer, vkDestroyBuffer,
                     {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = kBytes, .usage = kUsage}, "make a buffer");
    void* mapping = nullptr;
    check(vkBindBufferMemory(device(), buffer_.get(), memory_.get(), 0), "bind memory");
    check(vkMapMemory(device(), memory_.get(), 0, kBytes, 0, &mapping), "map memory");
    data_ = {static_cast<uint32_t*>(mapping), kBytes / 4};
    const VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                            .buffer = buffer_.get()};
    address_ = vkGetBufferDeviceAddress(device(), &info);
  }
};

TEST_P(Queue, DispatchesDirectlyAndIndirectlyInEachWaveSize) {
  constexpr uint32_t kWorkgroups = 5;
  for (const uint32_t lanes : {64, 32}) {
    if (lanes == 32 && !gpu().supports_wave_size(32)) continue;
    const Owned<VkPipeline> pipeline = make_pipeline(lanes);
    for (const bool indirect : {false, true}) {
      std::ranges::fill(data_, 0);
      std::ranges::copy(std::array{0U, 7U, 0U, kWorkgroups, 1U, 1U}, data_.begin());
      VkCommandBuffer commands = begin();
      bind(commands, pipeline.get(), address_);
      indirect ? vkCmdDispatchIndirect(commands, buffer_.get(), 12) : vkCmdDispatch(commands, kWorkgroups, 1, 1);
      run(commands);
      EXPECT_EQ(data_[0], kWorkgroups * kWorkgroups * kThreads);
      for (uint32_t i = 0; i < kWorkgroups * kThreads; ++i) {
        ASSERT_THAT(data_.subspan(kOutput + 4 * i, 4), testing::ElementsAreArray(expected_result(i % kThreads, lanes)))
            << "wave" << lanes << ", invocation " << i;
      }
    }
  }
}

// RADV uses packets for the small size, and shaders for the large one.
TEST_P(Queue, FillsAndCopies) {
  for (const size_t dwords : {3, 20'001}) {
    std::iota(data_.begin(), data_.end(), 0);
    std::vector<uint32_t> expected(data_.begin(), data_.end());
    std::fill_n(&expected[1], dwords, 0xdeadbeef);
    std::iota(&expected[45'000], &expected[45'000 + dwords], 22'000);
    const VkBufferCopy region = {4 * 22'000, 4 * 45'000, 4 * dwords};
    VkCommandBuffer commands = begin();
    vkCmdFillBuffer(commands, buffer_.get(), 4, 4 * dwords, 0xdeadbeef);
    vkCmdCopyBuffer(commands, buffer_.get(), buffer_.get(), 1, &region);
    run(commands);
    EXPECT_TRUE(std::ranges::equal(data_, expected)) << dwords;
  }
}

TEST_P(Queue, SetsAndWaitsForEvents) {
  constexpr VkPipelineStageFlags kStage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  const auto event =
      create(device(), vkCreateEvent, vkDestroyEvent, {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO}, "make an event");
  VkEvent handle = event.get();
  VkCommandBuffer commands = begin();
  vkCmdSetEvent(commands, handle, kStage);
  vkCmdWaitEvents(commands, 1, &handle, kStage, kStage, 0, nullptr, 0, nullptr, 0, nullptr);
  EXPECT_EQ(vkGetEventStatus(device(), handle), VK_EVENT_RESET);
  run(commands);
  EXPECT_EQ(vkGetEventStatus(device(), handle), VK_EVENT_SET);
}

TEST_P(Queue, WaitsForATimelineThatIsSignalledLater) {
  const Owned<VkSemaphore> timeline = make_timeline();
  const Owned<VkFence> fence = make_fence();
  VkCommandBuffer commands = begin();
  vkCmdFillBuffer(commands, buffer_.get(), 0, 8, 7);
  ASSERT_EQ(submit(commands, fence.get(), timeline.get()), VK_SUCCESS);
  EXPECT_EQ(wait(fence.get(), 1'000'000), VK_TIMEOUT);
  EXPECT_THAT(data_.first(3), Each(0));
  const std::jthread signaller([&] { signal(timeline.get()); });
  EXPECT_EQ(wait(fence.get()), VK_SUCCESS);
  EXPECT_THAT(data_.first(3), ElementsAre(7, 7, 0));
}

TEST_P(Queue, AFaultLosesTheDeviceAndSaysWhy) {
  const Owned<VkPipeline> pipeline = make_pipeline(64);
  VkCommandBuffer commands = begin();
  bind(commands, pipeline.get(), 0x1230);
  vkCmdDispatch(commands, 1, 1, 1);
  testing::internal::CaptureStderr();
  EXPECT_EQ(submit(commands), VK_ERROR_DEVICE_LOST);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("is lost: read of unmapped memory at 0x1234\n  at 0x"));
}

TEST(Waves, AMissingBarrierShowsOnlyWhenTheyInterleave) {
  constexpr uint32_t kWorkgroups = 32;
  const Device device;
  const Pipeline pipeline(device, make_shader(compile_glsl(kRace, "race.comp")));
  const Buffer results(device, sizeof(uint32_t) * kWorkgroups);
  dispatch(pipeline, {.buffers = {&results}, .workgroups = {kWorkgroups, 1, 1}});
  const bool is_hidden = std::ranges::count(results.as<uint32_t>(), 1) == kWorkgroups;
  EXPECT_EQ(is_hidden, getenv("HALFWAVE_INTERLEAVE") == nullptr);
}

INSTANTIATE_TEST_SUITE_P(Families, Queue, testing::Values(0, 1));

}  // namespace
}  // namespace halfwave::vulkan
