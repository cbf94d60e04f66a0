// SPDX-License-Identifier: MIT
#include "tools/vulkan/pipeline.h"

#include <algorithm>

#include "tools/vulkan/error.h"
#include "tools/vulkan/requirements.h"

namespace halfwave::vulkan {
namespace {

constexpr uint32_t kPushConstantBytes = 256;

VkPipelineCreateFlags capture_flags(Capture capture) {
  VkPipelineCreateFlags flags = 0;
  if (capture != Capture::Nothing) flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
  if (capture == Capture::StatisticsAndAssembly) flags |= VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
  return flags;
}

VkResult create_library(VkDevice device, const VkComputePipelineCreateInfo& common, VkPipeline* pipeline) {
  const VkGraphicsPipelineLibraryCreateInfoEXT library{
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
      .pNext = common.pNext,
      .flags = common.stage.stage == VK_SHADER_STAGE_VERTEX_BIT
                   ? VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT
                   : VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT,
  };
  const VkViewport viewport{0, 0, 1, 1, 0, 1};
  const VkRect2D scissor{{0, 0}, {1, 1}};
  const VkPipelineViewportStateCreateInfo viewports{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
  const VkPipelineRasterizationStateCreateInfo rasterization{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .lineWidth = 1,
  };
  const VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
  };
  const VkPipelineDepthStencilStateCreateInfo depth{.sType =
                                                        VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};
  const VkGraphicsPipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = &library,
      .flags = common.flags | VK_PIPELINE_CREATE_LIBRARY_BIT_KHR,
      .stageCount = 1,
      .pStages = &common.stage,
      .pViewportState = &viewports,
      .pRasterizationState = &rasterization,
      .pMultisampleState = &multisample,
      .pDepthStencilState = &depth,
      .layout = common.layout,
  };
  return vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, pipeline);
}

}  // namespace

Pipeline::Pipeline(const Device& device, const Shader& shader, const PipelineOptions& options)
    : device_(&device), capture_(options.capture), bindings_(shader.bindings) {
  require_support(device, shader, options);
  const auto stage = std::array{VK_SHADER_STAGE_COMPUTE_BIT, VK_SHADER_STAGE_FRAGMENT_BIT,
                                VK_SHADER_STAGE_VERTEX_BIT}[static_cast<int>(shader.stage)];
  create_layout(stage);

  const auto module = create(device.handle(), vkCreateShaderModule, vkDestroyShaderModule,
                             {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                              .codeSize = shader.spirv.size() * sizeof(uint32_t),
                              .pCode = shader.spirv.data()},
                             "create a shader module");

  std::vector<VkSpecializationMapEntry> entries;
  std::vector<uint64_t> values;
  for (const auto& [id, bits] : options.specialization) {
    const auto constant = std::ranges::find(shader.constants, id, &SpecConstant::id);
    if (constant == shader.constants.end()) continue;
    entries.push_back({id, static_cast<uint32_t>(values.size() * sizeof bits), constant->bytes});
    values.push_back(bits);
  }
  const VkSpecializationInfo specialization{static_cast<uint32_t>(entries.size()), entries.data(),
                                            values.size() * sizeof(uint64_t), values.data()};

  // A device with one wave size does not let a pipeline require it.
  const bool require_size = options.wave_size != 0 && (device.vulkan13().requiredSubgroupSizeStages & stage);
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo wave_size{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = options.wave_size,
  };
  create_pipeline(
      {
          .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
          .pNext = require_size ? &wave_size : nullptr,
          .stage = stage,
          .module = module.get(),
          .pName = shader.entry_point.c_str(),
          .pSpecializationInfo = entries.empty() ? nullptr : &specialization,
      },
      options.is_robust);
}

void Pipeline::set_name(const std::string& name) const {
  const auto name_object = reinterpret_cast<PFN_vkSetDebugUtilsObjectNameEXT>(
      vkGetInstanceProcAddr(device_->instance(), "vkSetDebugUtilsObjectNameEXT"));
  const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr,
                                           VK_OBJECT_TYPE_PIPELINE, reinterpret_cast<uint64_t>(handle()), name.c_str()};
  check(name_object(device_->handle(), &info), "name a pipeline");
}

std::vector<Executable> Pipeline::executables() const {
  if (capture_ == Capture::Nothing) throw Error("the pipeline was created without statistics");
  return query_executables(vkGetDeviceProcAddr, device_->handle(), handle(),
                           capture_ == Capture::StatisticsAndAssembly);
}

void Pipeline::create_layout(VkShaderStageFlags stage) {
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets(bindings_.empty() ? 0 : bindings_.back().set + 1);
  for (const Binding& each : bindings_) sets[each.set].push_back({each.binding, each.type, each.count, stage, nullptr});

  std::vector<VkDescriptorSetLayout> handles;
  for (const auto& set : sets) {
    set_layouts_.push_back(create(device_->handle(), vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                                  {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                   .bindingCount = static_cast<uint32_t>(set.size()),
                                   .pBindings = set.data()},
                                  "create a descriptor set layout"));
    handles.push_back(set_layouts_.back().get());
  }

  const uint32_t push_bytes = std::min(kPushConstantBytes, device_->properties().limits.maxPushConstantsSize);
  const VkPushConstantRange push_constants{stage, 0, push_bytes};
  layout_ = create(device_->handle(), vkCreatePipelineLayout, vkDestroyPipelineLayout,
                   {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                    .setLayoutCount = static_cast<uint32_t>(handles.size()),
                    .pSetLayouts = handles.data(),
                    .pushConstantRangeCount = 1,
                    .pPushConstantRanges = &push_constants},
                   "create a pipeline layout");
}

void Pipeline::create_pipeline(const VkPipelineShaderStageCreateInfo& stage, bool is_robust) {
  VkPipelineCreationFeedback pipeline_feedback{};
  VkPipelineCreationFeedback stage_feedback{};
  const VkPipelineCreationFeedbackCreateInfo feedback{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO,
      .pPipelineCreationFeedback = &pipeline_feedback,
      .pipelineStageCreationFeedbackCount = 1,
      .pPipelineStageCreationFeedbacks = &stage_feedback,
  };
  const VkPipelineRobustnessCreateInfoEXT robustness{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
      .pNext = &feedback,
      .storageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT,
  };
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .pNext = is_robust ? static_cast<const void*>(&robustness) : &feedback,
      .flags = capture_flags(capture_),
      .stage = stage,
      .layout = layout(),
  };

  VkDevice device = device_->handle();
  VkPipeline pipeline = VK_NULL_HANDLE;
  const auto start = std::chrono::steady_clock::now();
  check(stage.stage == VK_SHADER_STAGE_COMPUTE_BIT
            ? vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline)
            : create_library(device, info, &pipeline),
        "compile the shader");
  compile_time_ = {std::chrono::steady_clock::now() - start, std::chrono::nanoseconds(pipeline_feedback.duration),
                   std::chrono::nanoseconds(stage_feedback.duration)};
  pipeline_ = {pipeline, [device](VkPipeline owned) { vkDestroyPipeline(device, owned, nullptr); }};
}

}  // namespace halfwave::vulkan
