// SPDX-License-Identifier: MIT
// Times matrix multiplications on the virtual GPU and on lavapipe, in one process. tests/vgpu/benchmark runs it.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <random>

#include "tools/vulkan/dispatch.h"
#include "tools/vulkan/spirv.h"

namespace halfwave::vulkan {
namespace {

// C = A * B, where C is 256 by 256 and `depth` is the length of each sum.
constexpr uint32_t kSide = 256;
constexpr uint32_t kDepth = 256;
constexpr int kRuns = 5;

constexpr std::string_view kDeclarations = R"(
  #extension GL_EXT_shader_explicit_arithmetic_types : require
  #extension GL_EXT_shader_16bit_storage : require
  layout(local_size_x = 16, local_size_y = 16) in;
  layout(binding = 0) readonly buffer A { T a[]; };
  layout(binding = 1) readonly buffer B { T b[]; };
  layout(binding = 2) writeonly buffer C { T c[]; };
  layout(push_constant) uniform Size { uint side, depth; };
)";

struct Kernel {
  const char* name;
  uint32_t tile;  // The side of the block of C that one workgroup computes.
  const char* source;
};

constexpr Kernel kNaive = {"naive", 16, R"(
  void main() {
    uvec2 at = gl_GlobalInvocationID.xy;
    T sum = T(0);
    for (uint k = 0; k < depth; k++) sum = fma(a[at.y * depth + k], b[k * side + at.x], sum);
    c[at.y * side + at.x] = sum;
  })"};

// Tiles in shared memory, and 4 by 4 sums in registers.
constexpr Kernel kTiled = {"tiled", 64, R"(
  shared T tile_a[16][64], tile_b[16][64];
  void main() {
    uvec2 local = gl_LocalInvocationID.xy, corner = gl_WorkGroupID.xy * 64;
    T sums[4][4];
    for (uint i = 0; i < 16; i++) sums[i / 4][i % 4] = T(0);
    for (uint first = 0; first < depth; first += 16) {
      for (uint i = 0; i < 4; i++) {
        tile_a[local.x][local.y * 4 + i] = a[(corner.y + local.y * 4 + i) * depth + first + local.x];
        tile_b[local.y][local.x * 4 + i] = b[(first + local.y) * side + corner.x + local.x * 4 + i];
      }
      barrier();
      for (uint k = 0; k < 16; k++)
        for (uint i = 0; i < 16; i++)
          sums[i / 4][i % 4] = fma(tile_a[k][local.y * 4 + i / 4], tile_b[k][local.x * 4 + i % 4], sums[i / 4][i % 4]);
      barrier();
    }
    for (uint i = 0; i < 16; i++)
      c[(corner.y + local.y * 4 + i / 4) * side + corner.x + local.x * 4 + i % 4] = sums[i / 4][i % 4];
  })"};

template <typename Bits>
struct Format {
  const char* name;
  const char* glsl;
  std::array<Bits, 3> values;  // -1, 0 and 1, whose sums are exact on any GPU.
};

constexpr Format<uint16_t> kF16 = {"f16", "float16_t", {0xbc00, 0, 0x3c00}};
constexpr Format<uint32_t> kF32 = {"f32", "float", {0xbf800000, 0, 0x3f800000}};

struct Measurement {
  double milliseconds;
  std::vector<std::byte> product;
};

template <typename Bits>
Measurement measure(const Device& device, const Kernel& kernel, const Format<Bits>& format, uint32_t depth) {
  std::mt19937 random(depth);
  const auto random_matrix = [&] {
    std::vector<Bits> elements(size_t{kSide} * depth);
    std::ranges::generate(elements, [&] { return format.values[random() % 3]; });
    return Buffer::holding(device, elements);
  };
  const Buffer a = random_matrix();
  const Buffer b = random_matrix();
  const Buffer c(device, sizeof(Bits) * kSide * kSide);
  const std::string source = fmt::format("#version 450\n#define T {}\n{}{}", format.glsl, kDeclarations, kernel.source);
  const Pipeline pipeline(device, make_shader(compile_glsl(source, "matmul.comp")));

  const std::array size = {kSide, depth};
  const Dispatch work = {.buffers = {&a, &b, &c},
                         .workgroups = {kSide / kernel.tile, kSide / kernel.tile, 1},
                         .push_constants = std::as_bytes(std::span(size))};
  // The best run leaves out lavapipe's compilation and our decoding, which happen in the first.
  std::chrono::duration<double, std::milli> best = std::chrono::hours(1);
  for (int run = 0; run < kRuns; ++run) {
    const auto start = std::chrono::steady_clock::now();
    dispatch(pipeline, work);
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  return {best.count(), {c.bytes().begin(), c.bytes().end()}};
}

template <typename Bits>
void print_row(const Device& virtual_gpu, const Device& lavapipe, const Kernel& kernel, const Format<Bits>& format) {
  const Measurement small = measure(virtual_gpu, kernel, format, kDepth);
  const Measurement large = measure(virtual_gpu, kernel, format, 10 * kDepth);
  const Measurement baseline = measure(lavapipe, kernel, format, 10 * kDepth);
  if (large.product != baseline.product) throw std::runtime_error("the two GPUs disagree about the product");
  fmt::print("| {} {} | {:.1f} | {:.1f} | {:.1f} | {:.1f} | {:.2f} |\n", format.name, kernel.name, small.milliseconds,
             large.milliseconds, large.milliseconds / small.milliseconds, baseline.milliseconds,
             large.milliseconds / baseline.milliseconds);
}

void run_benchmark() {
  const Device virtual_gpu("RADV");
  const Device lavapipe("llvmpipe");
  fmt::print("{} beside {}, {}\n\n", virtual_gpu.name(), lavapipe.name(), lavapipe.driver_info());
  fmt::print("| Kernel | K = {0} (ms) | K = {1} (ms) | Growth | lavapipe, K = {1} (ms) | Time over lavapipe's |\n",
             kDepth, 10 * kDepth);
  fmt::print("|---|---|---|---|---|---|\n");
  for (const Kernel& kernel : {kNaive, kTiled}) {
    print_row(virtual_gpu, lavapipe, kernel, kF16);
    print_row(virtual_gpu, lavapipe, kernel, kF32);
  }
}

}  // namespace
}  // namespace halfwave::vulkan

int main() {
  try {
    halfwave::vulkan::run_benchmark();
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return EXIT_FAILURE;
  }
}
