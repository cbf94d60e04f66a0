// SPDX-License-Identifier: MIT
#include "tools/check/report/kernels.h"

#include "src/tools/check/kernel_sources.h"
#include "tools/check/program/float_format.h"
#include "tools/check/program/random.h"
#include "tools/vulkan/dispatch.h"
#include "tools/vulkan/error.h"

namespace halfwave::check {
namespace {

// Zeros would draw less power, and so run at a higher clock than real data does.
template <typename Bits>
vulkan::Buffer noise(const vulkan::Device& device, Scalar scalar, size_t count) {
  Random random(count);
  std::vector<Bits> values(count);
  for (Bits& value : values) value = to_bits(scalar, random.between(-1000, 1000) / 1000.0);
  return vulkan::Buffer::holding(device, values, vulkan::Memory::Video);
}

}  // namespace

std::chrono::nanoseconds time_kernel(const vulkan::Device& device, std::string_view kernel, uint32_t size,
                                     uint32_t repeats) {
  if (device.timestamp_bits() == 0) throw vulkan::Unsupported("the queue has no timestamps");
  const bool is_matmul = kernel == kMatmul;
  const vulkan::Shader shader =
      vulkan::make_shader(vulkan::compile_glsl(is_matmul ? kMatmulSource : kMedianSource, "kernel.comp"));
  const vulkan::Pipeline pipeline(device, shader, {.specialization = {{0, size}}});

  std::vector<vulkan::Buffer> buffers;
  const size_t bordered = size_t{size + 2} * (size + 2);
  while (buffers.size() < shader.bindings.size()) {
    buffers.push_back(is_matmul ? noise<uint16_t>(device, Scalar::F16, size_t{size} * size)
                                : noise<uint32_t>(device, Scalar::F32, bordered));
  }
  constexpr uint32_t kMatmulTile = 4;
  const uint32_t groups = size / vulkan::workgroup_of(shader, {}).size[0] / (is_matmul ? kMatmulTile : 1);
  vulkan::Dispatch work{.workgroups = {groups, groups, 1}, .repeats = repeats};
  for (const vulkan::Buffer& buffer : buffers) work.buffers.push_back(&buffer);
  return vulkan::dispatch(pipeline, work);
}

}  // namespace halfwave::check
