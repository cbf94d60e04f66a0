// SPDX-License-Identifier: MIT
#include "tools/vulkan/requirements.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/vulkan/error.h"
#include "tools/vulkan/registry.h"

namespace halfwave::vulkan {
namespace {

// Drivers allocate by binding number, so a wild one costs gigabytes.
constexpr uint32_t kMaxBindingNumber = 65535;

void require(const Device& device, const char* feature, const char* purpose) {
  if (!device.supports(feature)) throw Unsupported(fmt::format("{} lacks {}, for {}", device.name(), feature, purpose));
}

void require_at_most(const Device& device, uint64_t value, uint64_t limit, const char* what) {
  if (value > limit) {
    throw Unsupported(
        fmt::format("the shader's {} is {}, but the limit on {} is {}", what, value, device.name(), limit));
  }
}

void require_capability(const Device& device, uint32_t number) {
  const Capability* capability = std::ranges::find(kCapabilities, number, &Capability::number);
  if (capability == kCapabilities.end()) throw Unsupported(fmt::format("Vulkan lacks SPIR-V capability {}", number));
  if (std::ranges::any_of(capability->enablers, [&](const char* name) { return device.supports(name); })) return;
  throw Unsupported(fmt::format("the shader uses the capability {}, but {} lacks {}", capability->name, device.name(),
                                *capability->enablers.begin()));
}

void require_room(const Device& device, const Workgroup& workgroup) {
  const VkPhysicalDeviceLimits& limits = device.properties().limits;
  uint64_t invocations = 1;
  for (size_t axis = 0; axis < 3; axis++) {
    const uint32_t size = workgroup.size[axis];
    if (size == 0) throw Error("the shader's workgroup size is 0");
    require_at_most(device, size, limits.maxComputeWorkGroupSize[axis], "workgroup size");
    invocations *= size;
  }
  require_at_most(device, invocations, limits.maxComputeWorkGroupInvocations, "workgroup size");
  require_at_most(device, workgroup.shared_bytes, limits.maxComputeSharedMemorySize, "shared memory size");
}

}  // namespace

void require_wave_size(const Device& device, uint32_t wave_size) {
  if (wave_size != 0 && !device.supports_wave_size(wave_size)) {
    throw Unsupported(fmt::format("{} has no wave{}", device.name(), wave_size));
  }
}

void require_support(const Device& device, const Shader& shader, const PipelineOptions& options) {
  for (const uint32_t capability : shader.capabilities) require_capability(device, capability);
  require_wave_size(device, options.wave_size);
  if (options.capture != Capture::Nothing) require(device, "pipelineExecutableInfo", "statistics");
  if (shader.stage != Stage::Compute)
    require(device, "graphicsPipelineLibrary", "a vertex or fragment shader on its own");
  if (shader.stage == Stage::Compute) require_room(device, workgroup_of(shader, options.specialization));

  const VkPhysicalDeviceLimits& limits = device.properties().limits;
  require_at_most(device, shader.push_constant_bytes, limits.maxPushConstantsSize, "push constant size");
  for (const Binding& binding : shader.bindings) {
    require_at_most(device, binding.set, limits.maxBoundDescriptorSets - 1, "set number");
    require_at_most(device, binding.binding, kMaxBindingNumber, "binding number");
    require_at_most(device, binding.count, limits.maxPerStageResources, "descriptor count");
  }
}

}  // namespace halfwave::vulkan
