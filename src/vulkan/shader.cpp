// SPDX-License-Identifier: MIT
#include "vulkan/shader.h"

#include <fmt/core.h>
#include <spirv_cross/spirv_cross.hpp>

#include <algorithm>

#include "vulkan/error.h"

namespace halfwave::vulkan {
namespace {

using spirv_cross::SPIRType;

class Module : public spirv_cross::Compiler {
 public:
  using Compiler::Compiler;
  using Compiler::evaluate_constant_u32;
};

// An array without a size takes it from the layout. This one is small enough for every device.
constexpr uint32_t kUnsizedArrayLength = 16;

uint32_t descriptor_count(const Module& module, const SPIRType& type) {
  uint32_t count = 1;
  for (size_t i = 0; i < type.array.size(); i++) {
    const uint32_t length = type.array_size_literal[i] ? type.array[i] : module.evaluate_constant_u32(type.array[i]);
    count *= length > 0 ? length : kUnsizedArrayLength;
  }
  return count;
}

std::vector<Binding> find_bindings(const Module& module, const spirv_cross::ShaderResources& resources) {
  std::map<std::pair<uint32_t, uint32_t>, Binding> slots;
  const auto add = [&](const auto& variables, VkDescriptorType kind, std::optional<VkDescriptorType> texel_kind = {}) {
    for (const spirv_cross::Resource& variable : variables) {
      const SPIRType& type = module.get_type(variable.type_id);
      const Binding binding{
          .set = module.get_decoration(variable.id, spv::DecorationDescriptorSet),
          .binding = module.get_decoration(variable.id, spv::DecorationBinding),
          .type = texel_kind && type.image.dim == spv::DimBuffer ? *texel_kind : kind,
          .count = descriptor_count(module, type),
      };
      // Several variables may view one binding. A sampler and an image that share one make a combined one.
      Binding& slot = slots.try_emplace({binding.set, binding.binding}, binding).first->second;
      slot.count = std::max(slot.count, binding.count);
      if (kind == VK_DESCRIPTOR_TYPE_SAMPLER && slot.type == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE) {
        slot.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
      }
    }
  };
  add(resources.storage_buffers, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
  add(resources.uniform_buffers, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
  add(resources.storage_images, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER);
  add(resources.sampled_images, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER);
  add(resources.separate_images, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER);
  add(resources.separate_samplers, VK_DESCRIPTOR_TYPE_SAMPLER);
  add(resources.subpass_inputs, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT);
  add(resources.acceleration_structures, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR);

  std::vector<Binding> bindings;
  bindings.reserve(slots.size());
  for (const auto& [slot, binding] : slots) bindings.push_back(binding);
  return bindings;
}

SpecConstant::Kind kind_of(const SPIRType& type) {
  switch (type.basetype) {
    case SPIRType::Boolean: return SpecConstant::Kind::Bool;
    case SPIRType::Half:
    case SPIRType::Float:
    case SPIRType::Double: return SpecConstant::Kind::Float;
    case SPIRType::SByte:
    case SPIRType::Short:
    case SPIRType::Int:
    case SPIRType::Int64: return SpecConstant::Kind::Signed;
    default: return SpecConstant::Kind::Unsigned;
  }
}

std::vector<SpecConstant> find_constants(const Module& module) {
  std::vector<SpecConstant> constants;
  for (const spirv_cross::SpecializationConstant& constant : module.get_specialization_constants()) {
    const SPIRType& type = module.get_type(module.get_constant(constant.id).constant_type);
    const uint32_t bytes = type.basetype == SPIRType::Boolean ? sizeof(VkBool32) : type.width / 8;
    constants.push_back({constant.constant_id, module.get_name(constant.id), kind_of(type), bytes});
  }
  return constants;
}

void find_workgroup_size(const Module& module, Shader& shader) {
  std::array<spirv_cross::SpecializationConstant, 3> constants{};
  module.get_work_group_size_specialization_constants(constants[0], constants[1], constants[2]);
  const bool by_id = module.get_execution_mode_bitset().get(spv::ExecutionModeLocalSizeId);
  for (uint32_t axis = 0; axis < 3; axis++) {
    if (module.has_decoration(constants[axis].id, spv::DecorationSpecId)) {
      shader.workgroup_ids[axis] = constants[axis].constant_id;
      shader.workgroup_size[axis] = module.evaluate_constant_u32(constants[axis].id);
    } else if (by_id) {
      const uint32_t id = module.get_execution_mode_argument(spv::ExecutionModeLocalSizeId, axis);
      shader.workgroup_size[axis] = module.evaluate_constant_u32(id);
    } else {
      shader.workgroup_size[axis] = module.get_execution_mode_argument(spv::ExecutionModeLocalSize, axis);
    }
  }
}

std::vector<Shader> reflect_valid(const Spirv& spirv) {
  Module module(spirv);
  const auto entries = module.get_entry_points_and_stages();
  std::vector<Shader> shaders;
  for (const spirv_cross::EntryPoint& entry : entries) {
    const bool compute = entry.execution_model == spv::ExecutionModelGLCompute;
    if (!compute && entry.execution_model != spv::ExecutionModelFragment) continue;
    module.set_entry_point(entry.name, entry.execution_model);
    // Entry points that share a module may give one binding different types.
    const spirv_cross::ShaderResources resources =
        entries.size() > 1 ? module.get_shader_resources(module.get_active_interface_variables())
                           : module.get_shader_resources();
    const auto& capabilities = module.get_declared_capabilities();
    Shader shader{
        .spirv = spirv,
        .stage = compute ? Stage::Compute : Stage::Fragment,
        .entry_point = entry.name,
        .bindings = find_bindings(module, resources),
        .constants = find_constants(module),
        .capabilities = {capabilities.begin(), capabilities.end()},
    };
    if (compute) find_workgroup_size(module, shader);
    for (const spirv_cross::Resource& block : resources.push_constant_buffers) {
      shader.push_constant_bytes = module.get_declared_struct_size(module.get_type(block.base_type_id));
    }
    shaders.push_back(std::move(shader));
  }
  return shaders;
}

}  // namespace

std::vector<Shader> reflect(const Spirv& spirv) {
  validate_spirv(spirv);
  try {
    std::vector<Shader> shaders = reflect_valid(spirv);
    if (shaders.empty()) throw Error("the module has no compute or fragment entry point");
    return shaders;
  } catch (const spirv_cross::CompilerError& error) {
    throw Error(fmt::format("cannot work out the pipeline layout: {}", error.what()));
  }
}

Shader make_shader(const Spirv& spirv, std::string_view entry_point) {
  std::vector<Shader> shaders = reflect(spirv);
  if (entry_point.empty() && shaders.size() == 1) return std::move(shaders.front());
  std::string names;
  for (Shader& shader : shaders) {
    if (shader.entry_point == entry_point) return std::move(shader);
    names += (names.empty() ? "" : ", ") + shader.entry_point;
  }
  if (entry_point.empty()) throw Error("the module has several entry points: " + names);
  throw Error(fmt::format("no entry point is called '{}'; the module has: {}", entry_point, names));
}

}  // namespace halfwave::vulkan
