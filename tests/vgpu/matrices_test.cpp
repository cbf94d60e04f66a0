// SPDX-License-Identifier: MIT
// Each cooperative matrix type that RADV advertises, against the CPU. It runs inside `halfwave run --gpu CHIP`.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <bit>
#include <cstring>
#include <map>
#include <random>

#include "tools/vulkan/dispatch.h"
#include "tools/vulkan/spirv.h"

namespace halfwave::vulkan {
namespace {

constexpr size_t kSide = 16;
constexpr size_t kElements = kSide * kSide;

// Each matrix starts at a multiple of 256 words. The assembler may not know the newest enumerants, so they are numbers.
constexpr std::string_view kShader = R"(
  OpCapability Shader
  OpCapability Float16
  OpCapability Int8
  OpCapability VulkanMemoryModel
  OpCapability CooperativeMatrixKHR
  {capabilities}
  OpExtension "SPV_KHR_cooperative_matrix"
  OpMemoryModel Logical Vulkan
  OpEntryPoint GLCompute %main "main" %data
  OpExecutionMode %main LocalSize {lanes} 1 1
  OpDecorate %words ArrayStride 4
  OpDecorate %block Block
  OpMemberDecorate %block 0 Offset 0
  OpDecorate %data DescriptorSet 0
  OpDecorate %data Binding 0
  %void = OpTypeVoid
  %function = OpTypeFunction %void
  %u32 = OpTypeInt 32 0
  {types}
  %words = OpTypeRuntimeArray %u32
  %block = OpTypeStruct %words
  %to_block = OpTypePointer StorageBuffer %block
  %to_word = OpTypePointer StorageBuffer %u32
  %data = OpVariable %to_block StorageBuffer
  %zero = OpConstant %u32 0
  %one = OpConstant %u32 1
  %two = OpConstant %u32 2
  %subgroup = OpConstant %u32 3
  %side = OpConstant %u32 16
  %b_start = OpConstant %u32 256
  %c_start = OpConstant %u32 512
  %factor_stride = OpConstant %u32 {factor_stride}
  %sum_stride = OpConstant %u32 {sum_stride}
  %a_type = OpTypeCooperativeMatrixKHR %{a} %subgroup %side %side %zero
  %b_type = OpTypeCooperativeMatrixKHR %{b} %subgroup %side %side %one
  %c_type = OpTypeCooperativeMatrixKHR %{c} %subgroup %side %side %two
  %main = OpFunction %void None %function
  %entry = OpLabel
  %to_a = OpAccessChain %to_word %data %zero %zero
  %to_b = OpAccessChain %to_word %data %zero %b_start
  %to_c = OpAccessChain %to_word %data %zero %c_start
  %a = OpCooperativeMatrixLoadKHR %a_type %to_a %zero %factor_stride
  %b = OpCooperativeMatrixLoadKHR %b_type %to_b %zero %factor_stride
  %c = OpCooperativeMatrixLoadKHR %c_type %to_c %zero %sum_stride
  %d = OpCooperativeMatrixMulAddKHR %c_type %a %b %c !{operands}
  OpCooperativeMatrixStoreKHR %to_c %d %zero %sum_stride
  OpReturn
  OpFunctionEnd)";

struct Element {
  const char* name;
  const char* declaration;
  unsigned bytes;
  unsigned fraction_bits = 0;  // None for an integer.
  // Every sum of these is exact, even in bf16. With negative terms, GFX11's would not be.
  int64_t lowest = 0;
  int64_t highest = 3;
  const char* capabilities = "";

  uint32_t encode(int64_t value) const {
    if (fraction_bits == 0 || value == 0) return value;
    const unsigned exponent = std::bit_width(static_cast<uint64_t>(value)) - 1;
    const unsigned bias = (1 << (8 * bytes - fraction_bits - 2)) - 1;
    return ((exponent + bias - 1) << fraction_bits) + (value << fraction_bits >> exponent);
  }
};

constexpr const char* kBf16 = "OpCapability !5116\nOpCapability !5118\n";
constexpr const char* kFloat8 = "OpCapability !4212\nOpCapability !4213\n";

const std::map<VkComponentTypeKHR, Element> kElementTypes = {
    {VK_COMPONENT_TYPE_FLOAT32_KHR, {"f32", "%f32 = OpTypeFloat 32", 4, 23}},
    {VK_COMPONENT_TYPE_FLOAT16_KHR, {"f16", "%f16 = OpTypeFloat 16", 2, 10}},
    {VK_COMPONENT_TYPE_BFLOAT16_KHR, {"bf16", "!0x40016 %bf16 !16 !0", 2, 7, 0, 3, kBf16}},
    {VK_COMPONENT_TYPE_FLOAT8_E4M3_EXT, {"e4m3", "!0x40016 %e4m3 !8 !4214", 1, 3, 0, 15, kFloat8}},
    {VK_COMPONENT_TYPE_FLOAT8_E5M2_EXT, {"e5m2", "!0x40016 %e5m2 !8 !4215", 1, 2, 0, 7, kFloat8}},
    {VK_COMPONENT_TYPE_SINT8_KHR, {"i8", "%i8 = OpTypeInt 8 1", 1, 0, INT8_MIN, INT8_MAX}},
    {VK_COMPONENT_TYPE_UINT8_KHR, {"u8", "%u8 = OpTypeInt 8 0", 1, 0, 0, UINT8_MAX}},
    {VK_COMPONENT_TYPE_SINT32_KHR, {"i32", "%i32 = OpTypeInt 32 1", 4, 0, INT32_MAX - 400'000, INT32_MAX}},
    {VK_COMPONENT_TYPE_UINT32_KHR, {"u32", "", 4, 0, 0, 1000}}};

Spirv shader_for(const VkCooperativeMatrixPropertiesKHR& type, uint32_t lanes) {
  const Element &a = kElementTypes.at(type.AType), &b = kElementTypes.at(type.BType), &c = kElementTypes.at(type.CType);
  const std::set<std::string_view> types = {a.declaration, b.declaration, c.declaration};
  const unsigned operands =
      (type.AType == VK_COMPONENT_TYPE_SINT8_KHR ? 1 : 0) | (type.BType == VK_COMPONENT_TYPE_SINT8_KHR ? 2 : 0) |
      (type.CType == VK_COMPONENT_TYPE_SINT32_KHR ? 12 : 0) | (type.saturatingAccumulation ? 16 : 0);
  return assemble_spirv(fmt::format(kShader, fmt::arg("capabilities", a.capabilities), fmt::arg("lanes", lanes),
                                    fmt::arg("types", fmt::join(types, "\n")), fmt::arg("factor_stride", 4 * a.bytes),
                                    fmt::arg("sum_stride", 4 * c.bytes), fmt::arg("a", a.name), fmt::arg("b", b.name),
                                    fmt::arg("c", c.name), fmt::arg("operands", operands)));
}

void expect_product(const Device& device, const VkCooperativeMatrixPropertiesKHR& type, uint32_t lanes) {
  const std::array elements = {kElementTypes.at(type.AType), kElementTypes.at(type.BType),
                               kElementTypes.at(type.CType)};
  SCOPED_TRACE(fmt::format("wave{}: {} * {} + {}", lanes, elements[0].name, elements[1].name, elements[2].name));
  const Buffer buffer(device, 3 * kElements * sizeof(uint32_t));
  const auto place = [&](size_t matrix, size_t i) {
    return &buffer.bytes()[matrix * kElements * sizeof(uint32_t) + i * elements[matrix].bytes];
  };
  std::mt19937 random(lanes);
  std::array<std::array<int64_t, kElements>, 3> values{};
  for (size_t matrix = 0; matrix < 3; ++matrix) {
    const Element& element = elements[matrix];
    // The order of a saturating sum is free, so its terms must have one sign.
    const int64_t lowest = type.saturatingAccumulation ? std::max<int64_t>(element.lowest, 0) : element.lowest;
    for (size_t i = 0; i < kElements; ++i) {
      values[matrix][i] = std::uniform_int_distribution(lowest, element.highest)(random);
      const uint32_t bits = element.encode(values[matrix][i]);
      std::memcpy(place(matrix, i), &bits, element.bytes);
    }
  }

  dispatch(Pipeline(device, make_shader(shader_for(type, lanes)), {.wave_size = lanes}), {.buffers = {&buffer}});
  for (size_t i = 0; i < kElements; ++i) {
    int64_t sum = values[2][i];
    for (size_t k = 0; k < kSide; ++k) sum += values[0][i / kSide * kSide + k] * values[1][k * kSide + i % kSide];
    uint32_t bits = 0;
    std::memcpy(&bits, place(2, i), elements[2].bytes);
    ASSERT_EQ(bits, elements[2].encode(type.saturatingAccumulation ? std::min<int64_t>(sum, INT32_MAX) : sum)) << i;
  }
}

TEST(CooperativeMatrices, EachAdvertisedTypeInEachWaveSize) {
  const Device device;
  const auto query = reinterpret_cast<PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR>(
      vkGetInstanceProcAddr(device.instance(), "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
  const auto types =
      enumerate(VkCooperativeMatrixPropertiesKHR{.sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR,
                                                 .scope = VK_SCOPE_SUBGROUP_KHR},
                query, device.physical());
  EXPECT_GE(types.size(), 10U);
  for (const VkCooperativeMatrixPropertiesKHR& type : types) {
    for (const uint32_t lanes : {32, 64}) expect_product(device, type, lanes);
  }
}

}  // namespace
}  // namespace halfwave::vulkan
