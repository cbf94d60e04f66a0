// SPDX-License-Identifier: MIT

// usage: pipelines [COMPUTE_SHADER | VERTEX FRAGMENT | VERTEX TESS_CONTROL TESS_EVALUATION GEOMETRY FRAGMENT]
//
// An application that describes its driver, and compiles one pipeline through the driver's caches.

#include <fmt/format.h>

#include <array>
#include <iostream>
#include <span>

#include "tools/vulkan/error.h"
#include "tools/vulkan/files.h"
#include "tools/vulkan/pipeline.h"

namespace {

using namespace halfwave::vulkan;

void compile_graphics(const Device& device, std::span<char*> paths) {
  std::vector<Owned<VkShaderModule>> modules;
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  for (const char* path : paths) {
    const Spirv spirv = decode_spirv(read_file(path, kMaxShaderBytes));
    modules.push_back(create(
        device.handle(), vkCreateShaderModule, vkDestroyShaderModule,
        {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = 4 * spirv.size(), .pCode = spirv.data()},
        "create a shader module"));
    stages.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      .stage = static_cast<VkShaderStageFlagBits>(1 << stages.size()),
                      .module = modules.back().get(),
                      .pName = "main"});
  }
  stages.back().stage = VK_SHADER_STAGE_FRAGMENT_BIT;
  const bool tessellates = stages.size() > 2;
  const Owned<VkPipelineLayout> layout =
      create(device.handle(), vkCreatePipelineLayout, vkDestroyPipelineLayout,
             {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO}, "create a layout");

  const VkVertexInputBindingDescription binding{0, 40, VK_VERTEX_INPUT_RATE_VERTEX};
  const std::array<VkVertexInputAttributeDescription, 3> attributes{{{0, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 0},
                                                                     {1, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 16},
                                                                     {2, 0, VK_FORMAT_R16G16B16A16_SFLOAT, 32}}};
  const VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                   nullptr,
                                                   0,
                                                   1,
                                                   &binding,
                                                   attributes.size(),
                                                   attributes.data()};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = tessellates ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkPipelineTessellationStateCreateInfo tessellation{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, .patchControlPoints = 3};
  const VkViewport viewport{0, 0, 1, 1, 0, 1};
  const VkRect2D scissor{{0, 0}, {1, 1}};
  const VkPipelineViewportStateCreateInfo view{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
  const VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                     .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .stageCount = static_cast<uint32_t>(stages.size()),
                                          .pStages = stages.data(),
                                          .pVertexInputState = &input,
                                          .pInputAssemblyState = &assembly,
                                          .pTessellationState = &tessellation,
                                          .pViewportState = &view,
                                          .pRasterizationState = &raster,
                                          .pMultisampleState = &samples,
                                          .layout = layout.get()};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateGraphicsPipelines(device.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline), "create a pipeline");
  vkDestroyPipeline(device.handle(), pipeline, nullptr);
}

}  // namespace

int main(int argc, char** argv) try {
  const Device device;
  fmt::print("driver: {}\ncache UUID: {:02x}\n", device.driver_info(),
             fmt::join(device.properties().pipelineCacheUUID, ""));
  if (argc > 2) compile_graphics(device, {argv + 1, argv + argc});
  if (argc != 2) return 0;

  const Pipeline pipeline(device, make_shader(load_spirv(argv[1])), {.capture = Capture::Statistics});
  const Executable executable = pipeline.executables().at(0);
  for (const Statistic& statistic : executable.statistics) fmt::print("{}: {}\n", statistic.name, statistic.value);
} catch (const Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
