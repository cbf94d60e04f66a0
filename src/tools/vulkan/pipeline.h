// SPDX-License-Identifier: MIT
#pragma once

#include <chrono>

#include "tools/vulkan/device.h"
#include "tools/vulkan/executables.h"
#include "tools/vulkan/shader.h"

namespace halfwave::vulkan {

enum class Capture { Nothing, Statistics, StatisticsAndAssembly };

struct PipelineOptions {
  uint32_t wave_size = 0;  // 0 leaves it to the driver
  Specialization specialization;
  Capture capture = Capture::Nothing;
  bool is_robust = false;  // Storage buffers as under robustBufferAccess2. Needs pipelineRobustness.
};

struct CompileTime {
  std::chrono::nanoseconds wall;      // of the whole call
  std::chrono::nanoseconds pipeline;  // as the driver reports them
  std::chrono::nanoseconds stage;
};

// A compute pipeline, or a pipeline library of one fragment shader. Its layout has the bindings that the shader
// declares and one range of push constants, 256 bytes where the device has them.
class Pipeline {
 public:
  // Throws Unsupported if the device lacks something that the shader or the options need.
  Pipeline(const Device& device, const Shader& shader, const PipelineOptions& options = {});

  // For profiles and debuggers.
  void set_name(const std::string& name) const;

  // Needs a Capture other than Nothing.
  std::vector<Executable> executables() const;
  const CompileTime& compile_time() const { return compile_time_; }

  const Device& device() const { return *device_; }
  VkPipeline handle() const { return pipeline_.get(); }
  VkPipelineLayout layout() const { return layout_.get(); }
  const std::vector<Owned<VkDescriptorSetLayout>>& set_layouts() const { return set_layouts_; }
  const std::vector<Binding>& bindings() const { return bindings_; }

 private:
  void create_layout(VkShaderStageFlags stage);
  void create_pipeline(const VkPipelineShaderStageCreateInfo& stage, bool is_robust);

  const Device* device_;
  Capture capture_;
  std::vector<Binding> bindings_;
  std::vector<Owned<VkDescriptorSetLayout>> set_layouts_;
  Owned<VkPipelineLayout> layout_;
  Owned<VkPipeline> pipeline_;
  CompileTime compile_time_{};
};

}  // namespace halfwave::vulkan
