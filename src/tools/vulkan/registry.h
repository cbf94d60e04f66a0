// SPDX-License-Identifier: MIT
// Facts from the Vulkan registry. gen_registry.py defines them.
#pragma once

#include <vulkan/vulkan_core.h>

#include <initializer_list>
#include <vector>

namespace halfwave::vulkan {

using Names = std::initializer_list<const char*>;

// A struct that extends VkPhysicalDeviceFeatures2: sType, pNext, then one VkBool32 per feature.
struct FeatureStruct {
  const char* provider;  // an extension or a core version
  VkStructureType type;
  Names features;
};

// A SPIR-V capability, which any one of `enablers` allows: features, properties, extensions or core versions.
struct Capability {
  uint32_t number;
  const char* name;
  Names enablers;
};

extern const Names kShaderExtensions;  // the device extensions beyond Vulkan 1.3 that the client can use
extern const Names kBasicFeatures;     // the members of VkPhysicalDeviceFeatures
extern const std::initializer_list<FeatureStruct> kFeatureStructs;
extern const std::initializer_list<Capability> kCapabilities;

// The enablers among a device's properties.
std::vector<const char*> shader_properties(const VkPhysicalDeviceVulkan11Properties& vulkan11,
                                           const VkPhysicalDeviceVulkan12Properties& vulkan12);

// The size of a struct that extends a pipeline's create info, or 0 for any other.
size_t pipeline_struct_size(VkStructureType type);

}  // namespace halfwave::vulkan
