// SPDX-License-Identifier: MIT
#include "tools/vulkan/shader.h"

#include <fmt/core.h>
#include <spirv_cross/spirv_cross.hpp>

#include <algorithm>
#include <set>

#include "tools/vulkan/error.h"
#include "tools/vulkan/instructions.h"

namespace halfwave::vulkan {
namespace {

using spirv_cross::SPIRType;

constexpr std::array kModelsByStage = {spv::ExecutionModelGLCompute, spv::ExecutionModelFragment,
                                       spv::ExecutionModelVertex};

// SPIRV-Cross stops at a declaration that it does not know. These never describe a binding, so plain ones can
// stand in for them.
Spirv without_new_declarations(const Spirv& spirv) {
  enum : uint32_t {
    kExtInstWithForwardRefs = 4433,
    kTypeCooperativeMatrix = 4456,
    kConstantCompositeReplicate = 4461,
    kSpecConstantCompositeReplicate = 4462,
  };
  Spirv plain(spirv.begin(), spirv.begin() + kSpirvHeaderWords);
  // It cannot make a null of one whose length is specialized.
  std::set<uint32_t> aggregates;
  const auto emit = [&](uint32_t opcode, std::initializer_list<uint32_t> operands) {
    plain.push_back((operands.size() + 1) << spv::WordCountShift | opcode);
    plain.insert(plain.end(), operands);
  };
  for (const Instruction words : split_instructions(spirv)) {
    const uint32_t opcode = words.size() >= 3 ? opcode_of(words) : uint32_t{spv::OpNop};
    if (opcode == spv::OpTypeArray || opcode == spv::OpTypeStruct) aggregates.insert(words[1]);
    if (opcode == kTypeCooperativeMatrix || (opcode == spv::OpTypeFloat && words[2] == 8)) {
      emit(spv::OpTypeInt, {words[1], 8, 0});
    } else if (opcode == kConstantCompositeReplicate || opcode == kSpecConstantCompositeReplicate ||
               (opcode == spv::OpConstantNull && aggregates.contains(words[1]))) {
      emit(spv::OpUndef, {words[1], words[2]});
    } else if (opcode != kExtInstWithForwardRefs) {
      plain.insert(plain.end(), words.begin(), words.end());
    }
  }
  return plain;
}

class Module : public spirv_cross::Compiler {
 public:
  explicit Module(const Spirv& spirv) : Compiler(without_new_declarations(spirv)) {}
  using Compiler::evaluate_constant_u32;

  // Those that the entry point lists, or before SPIR-V 1.4, all of them.
  std::vector<spirv_cross::VariableID> shared_variables() const {
    std::vector<spirv_cross::VariableID> variables;
    ir.for_each_typed_id<spirv_cross::SPIRVariable>([&](uint32_t id, const spirv_cross::SPIRVariable& variable) {
      if (variable.storage != spv::StorageClassWorkgroup) return;
      if (ir.get_spirv_version() < 0x10400 || interface_variable_exists_in_entry_point(id)) variables.emplace_back(id);
    });
    return variables;
  }

  // 0 for a dimension without a size.
  uint32_t array_length(const SPIRType& type, size_t dimension) const {
    return type.array_size_literal[dimension] ? type.array[dimension] : evaluate_constant_u32(type.array[dimension]);
  }
};

// An array without a size takes it from the layout. This one is small enough for every device.
constexpr uint32_t kUnsizedArrayLength = 16;

uint32_t descriptor_count(const Module& module, const SPIRType& type) {
  uint32_t count = 1;
  for (size_t i = 0; i < type.array.size(); i++) {
    const uint32_t length = module.array_length(type, i);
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

uint32_t workgroup_size(const Module& module, uint32_t axis) {
  std::array<spirv_cross::SpecializationConstant, 3> constants{};
  module.get_work_group_size_specialization_constants(constants[0], constants[1], constants[2]);
  if (constants[axis].id != 0) return module.evaluate_constant_u32(constants[axis].id);
  const bool by_id = module.get_execution_mode_bitset().get(spv::ExecutionModeLocalSizeId);
  if (!by_id) return module.get_execution_mode_argument(spv::ExecutionModeLocalSize, axis);
  return module.evaluate_constant_u32(module.get_execution_mode_argument(spv::ExecutionModeLocalSizeId, axis));
}

uint64_t packed_bytes(const Module& module, const SPIRType& type) {
  if (type.pointer) return sizeof(VkDeviceAddress);
  uint64_t bytes = type.member_types.empty() ? type.width / 8 * type.vecsize * type.columns : 0;
  for (const spirv_cross::TypeID member : type.member_types) bytes += packed_bytes(module, module.get_type(member));
  for (size_t i = 0; i < type.array.size(); i++) bytes *= module.array_length(type, i);
  return bytes;
}

uint64_t shared_bytes(const Module& module) {
  uint64_t total = 0;
  for (const spirv_cross::VariableID variable : module.shared_variables()) {
    const SPIRType& type = module.get_type(module.get_type_from_variable(variable).parent_type);
    const uint64_t bytes = packed_bytes(module, type);
    // Blocks all start at the same address.
    total = module.has_decoration(type.self, spv::DecorationBlock) ? std::max(total, bytes) : total + bytes;
  }
  return total;
}

std::vector<Shader> reflect_valid(const Spirv& spirv) {
  Module module(spirv);
  const auto entries = module.get_entry_points_and_stages();
  std::vector<Shader> shaders;
  for (const spirv_cross::EntryPoint& entry : entries) {
    const auto* model = std::ranges::find(kModelsByStage, entry.execution_model);
    if (model == kModelsByStage.end()) continue;
    module.set_entry_point(entry.name, entry.execution_model);
    // Entry points that share a module may give one binding different types.
    const spirv_cross::ShaderResources resources =
        entries.size() > 1 ? module.get_shader_resources(module.get_active_interface_variables())
                           : module.get_shader_resources();
    const auto& capabilities = module.get_declared_capabilities();
    Shader shader{
        .spirv = spirv,
        .stage = static_cast<Stage>(model - kModelsByStage.begin()),
        .entry_point = entry.name,
        .bindings = find_bindings(module, resources),
        .constants = find_constants(module),
        .capabilities = {capabilities.begin(), capabilities.end()},
    };
    for (const spirv_cross::Resource& block : resources.push_constant_buffers) {
      shader.push_constant_bytes = module.get_declared_struct_size(module.get_type(block.base_type_id));
    }
    shaders.push_back(std::move(shader));
  }
  std::ranges::sort(shaders, {}, [](const Shader& shader) { return std::tie(shader.entry_point, shader.stage); });
  return shaders;
}

}  // namespace

std::vector<Shader> reflect(const Spirv& spirv) {
  validate_spirv(spirv);
  try {
    std::vector<Shader> shaders = reflect_valid(spirv);
    if (shaders.empty()) throw Error("the module has no compute, vertex or fragment entry point");
    return shaders;
  } catch (const spirv_cross::CompilerError& error) {
    throw Error(fmt::format("cannot work out the pipeline layout: {}", error.what()));
  }
}

Workgroup workgroup_of(const Shader& shader, const Specialization& specialization) {
  Module module(shader.spirv);
  module.set_entry_point(shader.entry_point, spv::ExecutionModelGLCompute);
  for (const spirv_cross::SpecializationConstant& constant : module.get_specialization_constants()) {
    const auto value = specialization.find(constant.constant_id);
    if (value != specialization.end()) module.get_constant(constant.id).m.c[0].r[0].u64 = value->second;
  }
  Workgroup workgroup;
  try {
    for (uint32_t axis = 0; axis < 3; axis++) workgroup.size[axis] = workgroup_size(module, axis);
    workgroup.shared_bytes = shared_bytes(module);
  } catch (const spirv_cross::CompilerError&) {
    return workgroup;  // it evaluates only arithmetic on 32-bit scalars
  }
  return workgroup;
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
