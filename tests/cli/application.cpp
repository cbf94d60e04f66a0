// SPDX-License-Identifier: MIT
// Stands in for a user's application under `halfwave run --stats`. It asks for no statistics itself, and creates
// pipelines in the ways that real programs do. Prints whether the shader cache was warm.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

#include "tools/vulkan/pipeline.h"

namespace {

using namespace halfwave::vulkan;

constexpr char kCompute[] = R"(#version 460
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint kMedians = 0;
layout(binding = 0) buffer Data { vec4 v[]; };
void main() {
  for (uint n = 0; n < kMedians; n++) {
    const uint i = gl_GlobalInvocationID.x + 64 * n;
    v[i].w = max(min(v[i].x, v[i].y), min(max(v[i].x, v[i].y), v[i].z));
  }
})";

constexpr char kFragment[] = R"(#version 460
layout(location = 0) out vec4 colour;
void main() { colour = gl_FragCoord; })";

constexpr char kVertex[] = R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main"
%void = OpTypeVoid
%action = OpTypeFunction %void
%main = OpFunction %void None %action
%start = OpLabel
OpReturn
OpFunctionEnd)";

Owned<VkShaderModule> make_module(const Device& device, const Spirv& spirv) {
  return create(
      device.handle(), vkCreateShaderModule, vkDestroyShaderModule,
      {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = spirv.size() * 4, .pCode = spirv.data()},
      "create a module");
}

VkPipelineShaderStageCreateInfo stage_info(VkShaderStageFlagBits stage, const Owned<VkShaderModule>& module) {
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
          .stage = stage,
          .module = module.get(),
          .pName = "main"};
}

// Two pipelines in one call. The first has its flags in a read-only struct, behind the application's own feedback.
void compile_batch(const Device& device, const Shader& shader, VkPipelineLayout layout, uint32_t first_constant) {
  static constexpr VkPipelineCreateFlags2CreateInfo kFlags{.sType =
                                                               VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO};
  VkPipelineCreationFeedback feedback{};
  const VkPipelineCreationFeedbackCreateInfo chain{VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, &kFlags,
                                                   &feedback};
  const auto module = make_module(device, shader.spirv);
  const VkSpecializationMapEntry entry{0, 0, sizeof(uint32_t)};
  const uint32_t constants[] = {first_constant, first_constant + 1};
  VkSpecializationInfo specializations[2];
  VkComputePipelineCreateInfo infos[2];
  for (size_t i = 0; i < 2; i++) {
    specializations[i] = {1, &entry, sizeof(uint32_t), &constants[i]};
    infos[i] = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, i == 0 ? &chain : nullptr, 0,
                stage_info(VK_SHADER_STAGE_COMPUTE_BIT, module), layout};
    infos[i].stage.pSpecializationInfo = &specializations[i];
  }
  VkPipeline pipelines[2];
  check(vkCreateComputePipelines(device.handle(), VK_NULL_HANDLE, 2, infos, nullptr, pipelines), "compile a batch");
  for (VkPipeline pipeline : pipelines) vkDestroyPipeline(device.handle(), pipeline, nullptr);
  if (!(feedback.flags & VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT)) std::abort();
}

// As DXVK does: a library, then a quick link that compiles nothing more.
void compile_graphics(const Device& device, VkPipelineLayout layout) {
  const auto vertex = make_module(device, assemble_spirv(kVertex));
  const auto fragment = make_module(device, compile_glsl(kFragment, "plain.frag"));
  const VkPipelineShaderStageCreateInfo stages[] = {stage_info(VK_SHADER_STAGE_VERTEX_BIT, vertex),
                                                    stage_info(VK_SHADER_STAGE_FRAGMENT_BIT, fragment)};
  const VkPipelineVertexInputStateCreateInfo input{.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkViewport area{.width = 1, .height = 1};
  const VkRect2D scissor{};
  const VkPipelineViewportStateCreateInfo viewport{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &area, 1, &scissor};
  const VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                     .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkGraphicsPipelineLibraryCreateInfoEXT parts{
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
      .flags = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
               VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
               VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
               VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT,
  };
  const VkGraphicsPipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = &parts,
      .flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR,
      .stageCount = 2,
      .pStages = stages,
      .pVertexInputState = &input,
      .pInputAssemblyState = &assembly,
      .pViewportState = &viewport,
      .pRasterizationState = &raster,
      .pMultisampleState = &samples,
      .layout = layout,
  };
  VkPipeline library = VK_NULL_HANDLE;
  check(vkCreateGraphicsPipelines(device.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &library), "compile graphics");

  const VkPipelineLibraryCreateInfoKHR libraries{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, nullptr, 1,
                                                 &library};
  const VkGraphicsPipelineCreateInfo link{
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, .pNext = &libraries, .layout = layout};
  VkPipeline linked = VK_NULL_HANDLE;
  check(vkCreateGraphicsPipelines(device.handle(), VK_NULL_HANDLE, 1, &link, nullptr, &linked), "link graphics");
  for (VkPipeline pipeline : {linked, library}) vkDestroyPipeline(device.handle(), pipeline, nullptr);
}

}  // namespace

int main() {
  const Shader shader = make_shader(compile_glsl(kCompute, "medians.comp"));
  const pid_t child = fork();
  {
    const Device device;
    const Pipeline in_both_processes(device, shader, {.specialization = {{0, 1}}});
    if (child == 0) {
      const Pipeline in_the_child(device, shader, {.specialization = {{0, 2}}});
      compile_graphics(device, in_the_child.layout());
    } else {
      std::vector<std::jthread> threads;
      for (const uint32_t constant : {3, 5, 7}) {
        threads.emplace_back([&, constant] { compile_batch(device, shader, in_both_processes.layout(), constant); });
      }
      // No stage is compiled for a pipeline that comes from the cache.
      std::printf("%s\n", in_both_processes.compile_time().stage.count() == 0 ? "warm" : "cold");
    }
  }
  int status = 0;
  return child != 0 && (wait(&status) != child || status != 0);
}
