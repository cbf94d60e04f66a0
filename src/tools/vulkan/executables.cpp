// SPDX-License-Identifier: MIT
#include "tools/vulkan/executables.h"

#include <cstring>

#include "tools/vulkan/api.h"

namespace halfwave::vulkan {
namespace {

std::vector<Statistic> query_statistics(PFN_vkGetDeviceProcAddr get_function, VkDevice device,
                                        const VkPipelineExecutableInfoKHR& executable) {
  const auto query = reinterpret_cast<PFN_vkGetPipelineExecutableStatisticsKHR>(
      get_function(device, "vkGetPipelineExecutableStatisticsKHR"));
  const VkPipelineExecutableStatisticKHR blank{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
  std::vector<Statistic> statistics;
  for (const auto& each : enumerate(blank, query, device, &executable)) {
    if (each.format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR) {
      statistics.push_back({each.name, each.value.u64});
    }
  }
  return statistics;
}

std::string query_assembly(PFN_vkGetDeviceProcAddr get_function, VkDevice device,
                           const VkPipelineExecutableInfoKHR& executable) {
  const auto query = reinterpret_cast<PFN_vkGetPipelineExecutableInternalRepresentationsKHR>(
      get_function(device, "vkGetPipelineExecutableInternalRepresentationsKHR"));
  const VkPipelineExecutableInternalRepresentationKHR blank{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR};
  auto forms = enumerate(blank, query, device, &executable);
  for (auto& form : forms) {
    if (std::strcmp(form.name, "Assembly") != 0) continue;
    std::string text(form.dataSize, '\0');
    form.pData = text.data();
    auto count = static_cast<uint32_t>(forms.size());
    query(device, &executable, &count, forms.data());
    text.resize(std::strlen(text.c_str()));
    return text;
  }
  return {};
}

}  // namespace

std::optional<uint64_t> Executable::statistic(std::string_view statistic_name) const {
  for (const Statistic& each : statistics) {
    if (each.name == statistic_name) return each.value;
  }
  return std::nullopt;
}

std::vector<Executable> query_executables(PFN_vkGetDeviceProcAddr get_function, VkDevice device, VkPipeline pipeline,
                                          bool with_assembly) {
  const auto query = reinterpret_cast<PFN_vkGetPipelineExecutablePropertiesKHR>(
      get_function(device, "vkGetPipelineExecutablePropertiesKHR"));
  const VkPipelineInfoKHR info{.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline};
  const VkPipelineExecutablePropertiesKHR blank{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
  std::vector<Executable> executables;
  for (const auto& properties : enumerate(blank, query, device, &info)) {
    const VkPipelineExecutableInfoKHR executable{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
        .pipeline = pipeline,
        .executableIndex = static_cast<uint32_t>(executables.size()),
    };
    executables.push_back({
        .name = properties.name,
        .stages = properties.stages,
        .wave_size = properties.subgroupSize,
        .statistics = query_statistics(get_function, device, executable),
        .assembly = with_assembly ? query_assembly(get_function, device, executable) : "",
    });
  }
  return executables;
}

}  // namespace halfwave::vulkan
