// SPDX-License-Identifier: MIT
// The Vulkan layer behind `halfwave run --stats`: its entry points, and its contract with the loader.
#include <vulkan/vk_layer.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "tools/layer/recorder.h"
#include "tools/layer/requests.h"
#include "tools/vulkan/api.h"

namespace halfwave::layer {
namespace {

// The next layer's entry point, for an instance or for a device.
struct Next {
  VkInstance instance;
  PFN_vkGetInstanceProcAddr instance_function;
  PFN_vkGetDeviceProcAddr device_function;
  bool has_statistics;
};

// Never destroyed: an application's threads may still call while it exits.
struct Chains {
  std::mutex mutex;
  std::map<const void*, Next> by_key;
}& chains = *new Chains;

// The loader's dispatch table, which an instance shares with its physical devices.
const void* key_of(const void* handle) { return *static_cast<const void* const*>(handle); }

Next next_of(const void* handle) {
  const std::lock_guard lock(chains.mutex);
  return chains.by_key[key_of(handle)];
}

// An entry outlives its handle, until a new one gets the same key.
void set_next(const void* handle, const Next& next) {
  const std::lock_guard lock(chains.mutex);
  chains.by_key[key_of(handle)] = next;
}

// Takes this layer's link off the list that the loader passes down.
template <typename LoaderInfo>
auto take_link(const void* chain, VkStructureType type) {
  const LoaderInfo* info = find_in_chain<LoaderInfo>(chain, type);
  while (info->function != VK_LAYER_LINK_INFO) info = find_in_chain<LoaderInfo>(info->pNext, type);
  auto* link = info->u.pLayerInfo;
  const_cast<LoaderInfo*>(info)->u.pLayerInfo = link->pNext;
  return *link;
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* instance) {
  const auto link = take_link<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  const auto create =
      reinterpret_cast<PFN_vkCreateInstance>(link.pfnNextGetInstanceProcAddr(nullptr, "vkCreateInstance"));
  const VkResult result = create(info, allocator, instance);
  if (result == VK_SUCCESS) set_next(*instance, {*instance, link.pfnNextGetInstanceProcAddr});
  return result;
}

bool has_statistics(VkPhysicalDevice gpu) {
  const Next next = next_of(gpu);
  const auto query = reinterpret_cast<PFN_vkEnumerateDeviceExtensionProperties>(
      next.instance_function(next.instance, "vkEnumerateDeviceExtensionProperties"));
  return std::ranges::any_of(vulkan::enumerate(VkExtensionProperties{}, query, gpu, nullptr), [](const auto& each) {
    return each.extensionName == std::string_view(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
  });
}

VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info, const VkAllocationCallbacks* allocator,
                       VkDevice* device) {
  const auto link = take_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  const auto create =
      reinterpret_cast<PFN_vkCreateDevice>(link.pfnNextGetInstanceProcAddr(next_of(gpu).instance, "vkCreateDevice"));
  const bool records = has_statistics(gpu);
  if (!records) warn("the program uses a driver that gives no statistics");
  const DeviceRequest request(*info);
  const VkResult result = create(gpu, records ? &request.info : info, allocator, device);
  if (result == VK_SUCCESS) {
    set_next(*device, {.device_function = link.pfnNextGetDeviceProcAddr, .has_statistics = records});
  }
  return result;
}

template <typename Info>
std::span<const VkPipelineShaderStageCreateInfo> stages_of(const Info& info) {
  if constexpr (std::is_same_v<Info, VkComputePipelineCreateInfo>) {
    return {&info.stage, 1};
  } else {
    return {info.pStages, info.pStages ? info.stageCount : 0};
  }
}

// `create` calls the next layer with the changed infos.
template <typename Info, typename Create>
VkResult create_pipelines(VkDevice device, const char* type, std::span<const Info> originals, VkPipeline* pipelines,
                          Create create) {
  std::vector<Info> infos(originals.begin(), originals.end());
  std::list<PipelineRequest> requests;
  for (Info& info : infos) requests.emplace_back(info.flags, info.pNext, stages_of(info).size());

  const auto start = std::chrono::steady_clock::now();
  const VkResult result = create(infos.data());
  const auto time_each = (std::chrono::steady_clock::now() - start) / std::max<size_t>(infos.size(), 1);

  auto request = requests.begin();
  for (size_t i = 0; i < infos.size(); i++, ++request) {
    if (pipelines[i] == VK_NULL_HANDLE) continue;
    record(next_of(device).device_function, device,
           {pipelines[i], type, time_each, stages_of(infos[i]), request->feedback});
  }
  return result;
}

template <typename Function>
Function next_function(VkDevice device, const char* name) {
  return reinterpret_cast<Function>(next_of(device).device_function(device, name));
}

VkResult create_compute(VkDevice device, VkPipelineCache cache, uint32_t count,
                        const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks* allocator,
                        VkPipeline* pipelines) {
  const auto create = next_function<PFN_vkCreateComputePipelines>(device, "vkCreateComputePipelines");
  return create_pipelines(device, "COMPUTE", std::span(infos, count), pipelines,
                          [&](const auto* ours) { return create(device, cache, count, ours, allocator, pipelines); });
}

VkResult create_graphics(VkDevice device, VkPipelineCache cache, uint32_t count,
                         const VkGraphicsPipelineCreateInfo* infos, const VkAllocationCallbacks* allocator,
                         VkPipeline* pipelines) {
  const auto create = next_function<PFN_vkCreateGraphicsPipelines>(device, "vkCreateGraphicsPipelines");
  return create_pipelines(device, "GRAPHICS", std::span(infos, count), pipelines,
                          [&](const auto* ours) { return create(device, cache, count, ours, allocator, pipelines); });
}

// RADV never defers the work, so the copies live long enough. Fossilize files these under COMPUTE too.
VkResult create_ray_tracing(VkDevice device, VkDeferredOperationKHR deferred, VkPipelineCache cache, uint32_t count,
                            const VkRayTracingPipelineCreateInfoKHR* infos, const VkAllocationCallbacks* allocator,
                            VkPipeline* pipelines) {
  const auto create = next_function<PFN_vkCreateRayTracingPipelinesKHR>(device, "vkCreateRayTracingPipelinesKHR");
  return create_pipelines(device, "COMPUTE", std::span(infos, count), pipelines, [&](const auto* ours) {
    return create(device, deferred, cache, count, ours, allocator, pipelines);
  });
}

VkResult create_shaders(VkDevice device, uint32_t count, const VkShaderCreateInfoEXT* infos,
                        const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
  warn("the program uses shader objects, for which Vulkan has no statistics");
  return next_function<PFN_vkCreateShadersEXT>(device, "vkCreateShadersEXT")(device, count, infos, allocator, shaders);
}

template <typename Function>
PFN_vkVoidFunction erased(Function function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

PFN_vkVoidFunction get_device_function(VkDevice device, const char* function_name) {
  const std::string_view name = function_name;
  if (name == "vkGetDeviceProcAddr") return erased(get_device_function);
  const Next next = next_of(device);
  const PFN_vkVoidFunction original = next.device_function(device, function_name);
  if (!original || !next.has_statistics) return original;
  if (name == "vkCreateComputePipelines") return erased(create_compute);
  if (name == "vkCreateGraphicsPipelines") return erased(create_graphics);
  if (name == "vkCreateRayTracingPipelinesKHR") return erased(create_ray_tracing);
  if (name == "vkCreateShadersEXT") return erased(create_shaders);
  return original;
}

PFN_vkVoidFunction get_instance_function(VkInstance instance, const char* function_name) {
  const std::string_view name = function_name;
  if (name == "vkGetInstanceProcAddr") return erased(get_instance_function);
  if (name == "vkGetDeviceProcAddr") return erased(get_device_function);
  if (name == "vkCreateInstance") return erased(create_instance);
  if (name == "vkCreateDevice") return erased(create_device);
  return instance ? next_of(instance).instance_function(instance, function_name) : nullptr;
}

}  // namespace
}  // namespace halfwave::layer

extern "C" [[gnu::visibility("default")]] VkResult vkNegotiateLoaderLayerInterfaceVersion(
    VkNegotiateLayerInterface* interface) {
  constexpr uint32_t kVersion = 2;
  if (interface->loaderLayerInterfaceVersion < kVersion) return VK_ERROR_INITIALIZATION_FAILED;
  interface->loaderLayerInterfaceVersion = kVersion;
  interface->pfnGetInstanceProcAddr = halfwave::layer::get_instance_function;
  interface->pfnGetDeviceProcAddr = halfwave::layer::get_device_function;
  interface->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
