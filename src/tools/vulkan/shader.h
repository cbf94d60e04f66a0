// SPDX-License-Identifier: MIT
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <map>

#include "tools/vulkan/spirv.h"

namespace halfwave::vulkan {

struct Binding {
  uint32_t set;
  uint32_t binding;
  VkDescriptorType type;
  uint32_t count;
};

struct SpecConstant {
  enum class Kind { Bool, Signed, Unsigned, Float };

  uint32_t id;
  std::string name;  // empty in a stripped module
  Kind kind;
  uint32_t bytes;
};

// The bits of specialization constants, by constant_id.
using Specialization = std::map<uint32_t, uint64_t>;

// One entry point of a valid module, and the interface that it declares.
struct Shader {
  Spirv spirv;
  Stage stage;
  std::string entry_point;
  std::vector<Binding> bindings;  // by set, then binding
  std::vector<SpecConstant> constants;
  std::vector<uint32_t> capabilities;
  size_t push_constant_bytes = 0;
};

// What a compute shader asks of the device. A size that reflection cannot work out is left at its least.
struct Workgroup {
  std::array<uint32_t, 3> size = {1, 1, 1};
  uint64_t shared_bytes = 0;  // without padding
};

Workgroup workgroup_of(const Shader& shader, const Specialization& specialization);

// The module's compute, vertex and fragment entry points, by name, of which there is at least one. Validates the
// module.
std::vector<Shader> reflect(const Spirv& spirv);

// The entry point of that name. With no name, the module must have just one.
Shader make_shader(const Spirv& spirv, std::string_view entry_point = {});

}  // namespace halfwave::vulkan
